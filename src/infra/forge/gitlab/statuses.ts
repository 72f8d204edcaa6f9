// A commit status is a job in one pipeline, and only a merge request's head pipeline decides whether it may merge.
import * as z from 'zod';
import { clip, oneLine } from '../../../util/text.ts';
import type { Api } from '../api.ts';
import { byId, Text } from '../fields.ts';
import { type Check, type CheckResult, type Forge, Refused, Unsure } from '../forge.ts';
import { ifDenied, statusOf } from '../replies.ts';
import { readMergeRequest } from './merge-requests.ts';
import { isFork, type MergeRequest, refOf, User } from './shapes.ts';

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
  created_at?: string;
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
 * merge request merge on our verdict alone, whatever its tests say.
 */
function wouldDisplace(request: MergeRequest, head: StatusTarget | undefined, { ref, id }: StatusTarget): boolean {
  if (ref !== request.source_branch) return false;
  return head ? id !== head.id : Boolean(request.head_pipeline?.ref.startsWith('refs/merge-requests/'));
}

/** For a commit with no pipeline to write to. A fork's branch may have the name of one of ours. */
function refFor(request: MergeRequest, sha: string): string {
  const ref = request.source_branch;
  const isOnBranch = request.sha === sha && !isFork(request) && !wouldDisplace(request, undefined, { sha, ref });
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

/** A new target branch gets a new pipeline on the same head, and a pass on the old one must not go into it. */
function unlessRetargeted(check: Check, request?: MergeRequest): Check {
  const isRetargeted = request && check.baseBranch && check.baseBranch !== request.target_branch;
  if (!isRetargeted || check.outcome !== 'passed') return check;
  return { ...check, outcome: 'undecided', title: 'Not reviewed: the base changed during the review' };
}

const resultOf = ({ name, status, description, allow_failure, author }: Status): CheckResult => ({
  name,
  outcome: (!(allow_failure && status === 'failed') && OUTCOMES.get(status)) || 'undecided',
  text: description,
  author: author?.username,
});

export function statuses(api: Api): Pick<Forge, 'setCheck' | 'checks' | 'losesChecks'> {
  /** By commit. A pipeline that stops being the head would otherwise run for ever. */
  const leftRunning = new Map<string, StatusTarget[]>();
  const requestOf = (pull?: number) => (pull === undefined ? undefined : readMergeRequest(api, pull));

  return {
    losesChecks: true,
    async setCheck(check) {
      const { commit: sha, name } = check;
      const [request, onCommit] = await Promise.all([requestOf(check.pull), statusesIn(api, { sha })]);
      const head = request && (await headPipelineFor(api, request, sha));
      const holders = onCommit.filter((one) => one.name === name).map(({ ref, pipeline_id: id }) => ({ sha, ref, id }));
      const known = [...(head ? [head] : []), ...(leftRunning.get(sha) ?? []), ...holders].filter(
        (target) => !(request && wouldDisplace(request, head, target)),
      );
      const targets = known.filter(({ id }, at) => known.findIndex((one) => one.id === id) === at);
      leftRunning.set(sha, check.outcome === 'running' ? targets : []);
      for (const target of targets.length > 0 ? targets : [{ sha, ref: request && refFor(request, sha) }])
        await post(api, target, unlessRetargeted(check, request));
    },
    async checks(sha, pull) {
      const request = await requestOf(pull);
      const target = (request && (await headPipelineFor(api, request, sha))) ?? { sha };
      return [...new Map((await statusesIn(api, target)).map((one) => [one.name, resultOf(one)])).values()];
    },
  };
}
