// A commit status is a job in one pipeline, and only a merge request's head pipeline decides whether it may merge.
import * as z from 'zod';
import { clip, oneLine } from '../../../util/text.ts';
import type { Api } from '../api.ts';
import { byId, Text } from '../fields.ts';
import { type Check, type CheckResult, type Forge, Refused, Unsure } from '../forge.ts';
import { ifDenied, statusOf } from '../replies.ts';
import { readMergeRequest } from './merge-requests.ts';
import { hasFixedCiFile, isFork, type MergeRequest, type Project, refOf, User } from './shapes.ts';

// `skipped` would let a pipeline succeed, and `pending` would keep it from ending.
const STATES = { running: 'running', passed: 'success', failed: 'failed', undecided: 'canceled' } as const;
const OUTCOMES = new Map<string, Check['outcome']>([
  ['success', 'passed'],
  ['failed', 'failed'],
  ['pending', 'running'],
  ['running', 'running'],
]);
/** Of the description and of the link. */
const MAX_FIELD_LENGTH = 255;

const Status = z.object({
  id: z.number(),
  name: z.string(),
  status: Text,
  description: Text,
  ref: z.string().optional(),
  /** Older releases leave it out. */
  pipeline_id: z.number().optional(),
  created_at: z.string().optional(),
  author: User.optional(),
  allow_failure: z.boolean().default(false),
});
type Status = z.infer<typeof Status>;

const Merge = z.object({ parent_ids: z.array(z.string()) });

/** With no `id`, GitLab takes the commit's newest pipeline on that ref, or makes one. */
interface StatusTarget {
  sha: string;
  ref?: string;
  id?: number;
  source?: string;
  created_at?: string;
}

/** A merge request, and its head pipeline if that can take the status. */
interface RequestState {
  request: MergeRequest;
  project: Project;
  head?: StatusTarget;
}

/** The head pipeline, if it is this project's and is for that commit. A fork's own cannot be written to. */
async function headPipelineFor(api: Api, request: MergeRequest, commit: string): Promise<StatusTarget | undefined> {
  const { head_pipeline: pipeline, target_project_id: home, iid } = request;
  if (!pipeline || (pipeline.project_id ?? home) !== home) return undefined;
  if (pipeline.sha === commit) return pipeline;
  if (pipeline.ref !== refOf(iid, 'merge')) return undefined;
  // A merged-results pipeline runs on a commit of its own, which may be of an earlier or a later head.
  const merge = await api.get(`repository/commits/${pipeline.sha}`, Merge).catch(ifDenied(undefined));
  return merge?.parent_ids[1] === commit ? pipeline : undefined;
}

/**
 * A status on the source branch makes its pipeline the head pipeline. In place of the project's own, that would let a
 * merge request merge on our verdict alone, whatever its tests say. A project that names its CI file has pipelines of
 * its own, even while GitLab is still making the first, or has dropped the last with a target branch that was deleted.
 */
function wouldDisplace({ request, project, head }: RequestState, { ref, id }: StatusTarget): boolean {
  if (ref !== request.source_branch) return false;
  if (head) return id !== head.id;
  return hasFixedCiFile(project) || Boolean(request.head_pipeline?.ref.startsWith('refs/merge-requests/'));
}

/** For a commit with no pipeline to write to. A fork's branch may have the name of one of ours. */
function refFor(state: RequestState, sha: string): string {
  const { request } = state;
  const ref = request.source_branch;
  const isOnBranch = request.sha === sha && !isFork(request) && !wouldDisplace(state, { sha, ref });
  return isOnBranch ? ref : refOf(request.iid, 'head');
}

function isIn({ id, created_at: madeAt = '' }: StatusTarget, { pipeline_id, created_at = '' }: Status): boolean {
  if (id === undefined) return true;
  return pipeline_id === undefined ? !(Date.parse(created_at) < Date.parse(madeAt)) : pipeline_id === id;
}

export async function statusesIn(api: Api, target: StatusTarget): Promise<Status[]> {
  const all = await api.list(`repository/commits/${target.sha}/statuses`, z.array(Status)).catch(ifDenied([]));
  return all.filter((one) => isIn(target, one)).sort(byId);
}

async function post(api: Api, target: StatusTarget, { name, outcome, title, url }: Check): Promise<void> {
  const [state, description] = [STATES[outcome], clip(oneLine(title), MAX_FIELD_LENGTH - 1)];
  const last = (await statusesIn(api, target)).findLast((one) => one.name === name);
  // To repeat one that has ended would add a job to the pipeline.
  if (last?.status === state && last.description === description) return;
  const target_url = url && url.length <= MAX_FIELD_LENGTH ? url : undefined;
  const status = { name, state, description, target_url, ref: target.ref || undefined, pipeline_id: target.id };
  await api.set('POST', `statuses/${target.sha}`, status).catch((error) => {
    // Another status of this commit is being written.
    if (statusOf(error) === 409) throw new Unsure(error.message);
    // To repeat one that runs is an error: "Cannot transition status via :run from :running".
    const [isStuck, from] = /Cannot transition status(?: via :\w+ from :(\w+))?/.exec(error.message) ?? [];
    if (!(error instanceof Refused && isStuck && [from, last?.status ?? state].includes(state))) throw error;
  });
}

/** The title that says why a pass must not go into the head pipeline, if that is so. */
async function whyWithheld(
  api: Api,
  check: Check,
  { request, project, head }: RequestState,
): Promise<string | undefined> {
  // A new target branch gets a new pipeline on the same head.
  if (check.baseBranch && check.baseBranch !== request.target_branch)
    return 'Not reviewed: the base changed during the review';
  // `[skip ci]`, or an error in the CI file, leaves a pipeline with no job. A pass would turn it into a success.
  const needsJobs = project.only_allow_merge_if_pipeline_succeeds && !project.allow_merge_on_skipped_pipeline;
  if (!needsJobs || !head || head.source === 'external') return undefined;
  const hasJobs = (await statusesIn(api, head)).some(({ name }) => name !== check.name);
  return hasJobs ? undefined : 'The review has passed, but this pipeline ran no job. Start one that does';
}

const resultOf = ({ name, status, description, allow_failure, author }: Status): CheckResult => ({
  name,
  outcome: (!(allow_failure && status === 'failed') && OUTCOMES.get(status)) || 'undecided',
  text: description,
  author: author?.username,
});

export function statuses(
  api: Api,
  project: () => Promise<Project>,
): Pick<Forge, 'setCheck' | 'checks' | 'losesChecks'> {
  /** By commit. A pipeline that stops being the head would otherwise run for ever. */
  const leftRunning = new Map<string, StatusTarget[]>();
  const requestOf = (pull?: number) => (pull === undefined ? undefined : readMergeRequest(api, pull));

  return {
    losesChecks: true,
    async setCheck(check) {
      const { commit: sha, name } = check;
      const [request, onCommit] = await Promise.all([requestOf(check.pull), statusesIn(api, { sha })]);
      const head = request && (await headPipelineFor(api, request, sha));
      const state = request && { request, head, project: await project() };
      const holders = onCommit.filter((one) => one.name === name).map(({ ref, pipeline_id: id }) => ({ sha, ref, id }));
      const known = [...(head ? [head] : []), ...(leftRunning.get(sha) ?? []), ...holders].filter(
        (target) => !(state && wouldDisplace(state, target)),
      );
      const targets = known.filter(({ id }, at) => known.findIndex((one) => one.id === id) === at);
      leftRunning.set(sha, check.outcome === 'running' ? targets : []);
      const title = state && check.outcome === 'passed' && (await whyWithheld(api, check, state));
      for (const target of targets.length > 0 ? targets : [{ sha, ref: state && refFor(state, sha) }])
        await post(api, target, title ? { ...check, outcome: 'undecided', title } : check);
    },
    async checks(sha, pull) {
      const request = await requestOf(pull);
      const target = (request && (await headPipelineFor(api, request, sha))) ?? { sha };
      return [...new Map((await statusesIn(api, target)).map((one) => [one.name, resultOf(one)])).values()];
    },
  };
}
