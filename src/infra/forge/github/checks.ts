import * as z from 'zod';
import type { Api } from '../api.ts';
import { byId, Text } from '../fields.ts';
import { type Check, type CheckResult, Forbidden, type Forge, isTurnedDown, Missing, Unsure } from '../forge.ts';
import { listUnder } from '../github-like/shapes.ts';
import { readStatuses, setStatus } from '../github-like/statuses.ts';
import { ifDenied } from '../replies.ts';

// `neutral` would be the natural word for `undecided`, but it satisfies a required check.
const CONCLUSIONS = { running: undefined, passed: 'success', failed: 'failure', undecided: 'action_required' };
const OUTCOMES = new Map<string, Check['outcome']>([
  ['success', 'passed'],
  ['neutral', 'passed'],
  ['failure', 'failed'],
  ['timed_out', 'failed'],
]);
/** Tells our runs from a workflow job of the same name, which the same App owns. */
const EXTERNAL_ID = 'counterproof';
const MAX_SUMMARY_BYTES = 65_535;
const CUT_NOTE = '\n\n… The rest is cut: GitHub shows no more.';

const Run = z.object({
  id: z.number(),
  name: Text,
  status: Text,
  conclusion: Text,
  external_id: Text,
  output: z.object({ title: Text, summary: Text, text: Text }).prefault({}),
});
const Runs = listUnder('check_runs', Run);

export function checks(api: Api): Pick<Forge, 'setCheck' | 'checks'> {
  const runsOf = (commit: string, filter = {}) =>
    api.list(`commits/${commit}/check-runs`, Runs, filter).catch(ifDenied([]));

  // The list may lag behind a run that was just made.
  const running = new Map<string, number>();

  async function setRun(check: Check): Promise<void> {
    const { name, commit, outcome } = check;
    const run = runOf(check);
    const [key, id] = [`${commit} ${name}`, running.get(`${commit} ${name}`)];
    if (outcome !== 'running') running.delete(key);
    const listed = async () =>
      (await runsOf(commit, { check_name: name })).filter((other) => other.name === name && mayBeOurs(other));
    const ours = id ? { id, status: 'in_progress' } : (await listed()).sort(byId).at(-1);
    // A completed run cannot be reopened: it would keep its conclusion. A newer run takes its place.
    if (ours && !(outcome === 'running' && ours.status === 'completed')) {
      try {
        return await api.set('PATCH', `check-runs/${ours.id}`, run);
      } catch (error) {
        // Another App made it.
        if (!isTurnedDown(error)) throw error;
      }
    }
    const made = await api.add('check-runs', { ...run, head_sha: commit }, z.object({ id: z.number() }).partial());
    if (outcome === 'running' && made.id) running.set(key, made.id);
  }

  return {
    async setCheck(check) {
      // Actions files a check run under any suite of the commit, and a rerun or a reopening can leave it out of sight.
      // A status stays where it is.
      const hasStatus = api.site.isOwnJob && (await setStatus(api, check).then(() => true, ifDenied(false)));
      try {
        // It looks before it adds, so a second go makes no twin.
        await setRun(check).catch((error) => (error instanceof Unsure ? setRun(check) : Promise.reject(error)));
      } catch (error) {
        if (!(error instanceof Forbidden || error instanceof Missing)) throw error;
        if (!hasStatus) await setStatus(api, check);
      }
    },
    async checks(commit) {
      const [runs, statuses] = await Promise.all([runsOf(commit), readStatuses(api, commit)]);
      // Two workflows may each have a job of one name, and neither result replaces the other.
      const latest = new Map(runs.toSorted(byId).map((run) => [mayBeOurs(run) ? run.name : run.id, resultOf(run)]));
      const isNews = ({ name, outcome }: CheckResult) => latest.get(name)?.outcome !== outcome;
      return [...latest.values(), ...statuses.filter(isNews)];
    },
  };
}

const mayBeOurs = (run: z.infer<typeof Run>) => [EXTERNAL_ID, ''].includes(run.external_id);

function runOf({ name, outcome, isAdvisory, title, summary, url }: Check) {
  return {
    name,
    external_id: EXTERNAL_ID,
    status: outcome === 'running' ? 'in_progress' : 'completed',
    conclusion: isAdvisory ? 'neutral' : CONCLUSIONS[outcome],
    details_url: url,
    output: { title, summary: fitted(summary) },
  };
}

/** The documented limit is in characters, but GitHub counts bytes. */
function fitted(summary: string): string {
  if (Buffer.byteLength(summary) <= MAX_SUMMARY_BYTES) return summary;
  const capacity = new Uint8Array(MAX_SUMMARY_BYTES - Buffer.byteLength(CUT_NOTE));
  return summary.slice(0, new TextEncoder().encodeInto(summary, capacity).read) + CUT_NOTE;
}

function resultOf({ name, status, conclusion, output }: z.infer<typeof Run>): CheckResult {
  const isOver = status ? status === 'completed' : Boolean(conclusion);
  return {
    name,
    outcome: isOver ? (OUTCOMES.get(conclusion) ?? 'undecided') : 'running',
    text: [output.title, output.summary, output.text].filter(Boolean).join('\n\n'),
  };
}
