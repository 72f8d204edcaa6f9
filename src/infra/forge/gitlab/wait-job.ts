// GitLab cannot require a status by name. So a job holds each pipeline until ours is in it: see counterproof-wait.yml.
import * as z from 'zod';
import type { Api } from '../api.ts';
import type { Forge } from '../forge.ts';
import { readMergeRequest } from './merge-requests.ts';
import { hasFixedCiFile, isFork, MergeRequest, type Project } from './shapes.ts';
import { statusesIn } from './statuses.ts';

const WAIT_JOB = 'counterproof wait';

/** Those of the head pipeline. None where that is a fork's, whose numbers no status of this project has. */
async function jobsOf(api: Api, iid: number) {
  const { head_pipeline: pipeline } = await readMergeRequest(api, iid);
  const jobs = pipeline ? await statusesIn(api, pipeline) : [];
  return jobs.filter(({ pipeline_id }) => pipeline_id !== undefined);
}

export const waitJob = (api: Api, project: () => Promise<Project>): Pick<Forge, 'awaitedFile' | 'mergeGaps'> => ({
  async awaitedFile(pull, check) {
    const jobs = await jobsOf(api, pull);
    const waiting = jobs.find(({ name, status }) => name === WAIT_JOB && status !== 'success');
    if (!waiting || !jobs.some(({ name }) => name === check)) return undefined;
    return { ref: `pipelines/${pull}`, path: 'pipeline', text: `${waiting.pipeline_id}\n` };
  },

  async mergeGaps() {
    const [settings, open] = await Promise.all([
      project(),
      api.get('merge_requests?state=opened', z.array(MergeRequest)),
    ]);
    const newest = open.find((request) => !isFork(request));
    const isUnheld = newest && !(await jobsOf(api, newest.iid)).some(({ name }) => name === WAIT_JOB);
    const pinned = `.gitlab-ci.yml@${settings.path_with_namespace}`;
    return [
      !settings.only_allow_merge_if_pipeline_succeeds &&
        'no verdict blocks a merge: under Settings > Merge requests, turn on "Pipelines must succeed"',
      settings.allow_merge_on_skipped_pipeline &&
        'a push with [skip ci] can merge unread: turn off "Skipped pipelines are considered successful"',
      !hasFixedCiFile(settings) &&
        `a branch can leave out the job "${WAIT_JOB}": set the CI/CD configuration file to ${pinned}`,
      !newest &&
        `not checked: whether pipelines have the job "${WAIT_JOB}". Open a merge request from a branch, and ask again`,
      isUnheld &&
        `!${newest.iid} has no pipeline with the job "${WAIT_JOB}": include the file that init --gitlab writes, and use merge request pipelines`,
    ].flatMap((gap) => gap || []);
  },
});
