// The check that carries the verdict. It passes for an approval, an override or a policy, and for nothing else.
import { ADVISORY_TITLE, CHECK_NAME, type HeadVerdict, type Override, outcomeOf } from '../../domain/pull.ts';
import { type Check, Forbidden } from '../../infra/forge/forge.ts';
import { inline } from '../../report/markdown-text.ts';
import { ADVISORY_NOTE, headline, overrideNote, renderSummary } from '../../report/pulls/summary.ts';
import { short } from '../../report/wording.ts';
import { checksOn, type PullRequestView } from '../read/view.ts';
import { unpassedWithSameHead } from '../same-head.ts';
import { unpostedMarker } from '../state/records.ts';
import { releaseWaitingJob } from './awaited.ts';
import { persist } from './sending.ts';

const hiddenOn = (commit: string, { pull, unposted }: PullRequestView) =>
  commit === pull.head && unposted?.findings.length ? `\n\n${unpostedMarker(unposted)}` : '';

async function heldForOthers(view: PullRequestView, check: Omit<Check, 'name'>): Promise<Omit<Check, 'name'>> {
  const isPass = check.outcome === 'passed' && check.commit === view.pull.head;
  const other = isPass && (await unpassedWithSameHead(view));
  if (!other) return check;
  const title = `${view.host.forge.referenceTo(other.number)} has the same head on another base, and has not passed`;
  const summary = `${title}. The two share this check. It passes once both do, or once you close one and comment \`/counterproof review\` on the other.`;
  return { ...check, outcome: 'undecided', title, summary };
}

const asAdvice = (check: Omit<Check, 'name'>): Omit<Check, 'name'> =>
  check.outcome === 'running'
    ? check
    : { ...check, outcome: 'passed', isAdvisory: true, title: `${ADVISORY_TITLE}. ${check.title}` };

async function set(view: PullRequestView, wanted: Omit<Check, 'name'>): Promise<void> {
  const { host } = view;
  const check = view.isAdvisory ? asAdvice(wanted) : await heldForOthers(view, wanted);
  const summary = check.summary + hiddenOn(check.commit, view);
  try {
    await persist(() =>
      host.forge.setCheck({
        name: CHECK_NAME,
        pull: view.pull.number,
        baseBranch: view.pull.baseBranch,
        ...check,
        summary,
        url: check.url ?? host.runUrl,
      }),
    );
  } catch (error) {
    if (!(error instanceof Forbidden)) throw error;
    throw new Forbidden(
      `${error.message}. Posting needs ${host.forge.scopes.check}; on a token that only reads, run event --keyless`,
    );
  }
  await releaseWaitingJob(view);
}

export const setRunning = (view: PullRequestView, commit: string): Promise<void> =>
  set(view, { commit, outcome: 'running', title: 'Reviewing', summary: 'The review is under way.' });

export async function setVerdict(view: PullRequestView, judgement: HeadVerdict): Promise<void> {
  const { forge, runUrl, pageOf } = view.host;
  const capacity = forge.longestCheckSummary - hiddenOn(judgement.head, view).length;
  const page = { threaded: new Set<string>(), capacity, runUrl, pageOf, linkTo: forge.linkTo };
  const words = { title: headline(judgement), summary: renderSummary(judgement, page) };
  await set(view, { commit: judgement.head, outcome: outcomeOf(judgement), ...words, url: view.pull.url });
  view.hasSetVerdict = true;
}

export async function isLeftUndecided({ host, pull, checks }: PullRequestView, commit: string): Promise<boolean> {
  // If it cannot be told, the check is still taken down.
  const ours = commit === pull.head ? checks : await checksOn(host, commit, pull.number).catch(() => []);
  return ours.length > 0 && ours.every(({ outcome }) => outcome === 'undecided' || outcome === 'advisory');
}

/** For a head that has no verdict. `why` is plain text. */
export function setUnreviewed(view: PullRequestView, commit: string, why: string, override?: Override): Promise<void> {
  const next = override
    ? overrideNote(override)
    : `A maintainer can comment \`/counterproof review\`, or pass this head with \`/counterproof override ${short(view.pull.head)} why\`.`;
  return set(view, {
    commit,
    outcome: override ? 'passed' : 'undecided',
    title: override ? `Passed by ${override.by}, without a review` : `Not reviewed: ${why}`,
    summary: `Not reviewed: ${inline(why)}.\n\n${view.isAdvisory ? ADVISORY_NOTE : next}`,
  });
}
