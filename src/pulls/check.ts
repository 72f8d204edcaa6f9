// The check that carries the verdict. It passes for an approval or an override, and for nothing else.
import { CHECK_NAME, type Judgement, type Override, outcomeOf } from '../domain/pull.ts';
import { type Check, Forbidden } from '../forge/forge.ts';
import { inline } from '../report/markdown-text.ts';
import { headline, overrideNote, renderSummary } from '../report/pull-summary.ts';
import { short } from '../report/wording.ts';
import { persist } from './sending.ts';
import type { Visit } from './visit.ts';

const LONGEST_SUMMARY = 60_000;

async function set({ host }: Visit, check: Omit<Check, 'name'>): Promise<void> {
  try {
    await persist(() => host.forge.setCheck({ name: CHECK_NAME, ...check, url: check.url ?? host.runUrl }));
  } catch (error) {
    if (!(error instanceof Forbidden)) throw error;
    throw new Forbidden(
      `${error.message}. Posting needs \`checks: write\` or \`statuses: write\`; on a token that only reads, run event --keyless`,
    );
  }
}

export const setRunning = (visit: Visit, commit: string): Promise<void> =>
  set(visit, { commit, outcome: 'running', title: 'Reviewing', summary: 'The review is under way.' });

export async function setVerdict(visit: Visit, judgement: Judgement): Promise<void> {
  const { forge, runUrl } = visit.host;
  const page = { threaded: new Set<string>(), room: LONGEST_SUMMARY, runUrl, linkTo: forge.linkTo };
  const words = { title: headline(judgement), summary: renderSummary(judgement, page) };
  await set(visit, { commit: judgement.head, outcome: outcomeOf(judgement), ...words, url: visit.pull.url });
  visit.hasSetVerdict = true;
}

const checksOn = async ({ host }: Visit, commit: string) =>
  (await host.forge.checks(commit)).filter(({ name }) => name === CHECK_NAME);

export async function isLeftUndecided(visit: Visit, commit: string): Promise<boolean> {
  // If it cannot be told, the check is still taken down.
  const ours = await checksOn(visit, commit).catch(() => []);
  return ours.length > 0 && ours.every(({ outcome }) => outcome === 'undecided');
}

/** False where a failure has left the check behind the summary. A token that cannot read checks is believed. */
export async function isCheckAsRecorded(visit: Visit): Promise<boolean> {
  const { pull, conversation } = visit;
  const ours = await checksOn(visit, pull.head);
  return ours.length === 0 || ours.some(({ outcome }) => outcome === conversation.summary?.record.outcome);
}

/** For a head that has no verdict. `why` is plain text. */
export function setUnreviewed(visit: Visit, commit: string, why: string, override?: Override): Promise<void> {
  const next = override
    ? overrideNote(override)
    : `A maintainer can comment \`/counterproof review\`, or pass this head with \`/counterproof override ${short(visit.pull.head)} why\`.`;
  return set(visit, {
    commit,
    outcome: override ? 'passed' : 'undecided',
    title: override ? `Passed by ${override.by}, without a review` : `Not reviewed: ${why}`,
    summary: `Not reviewed: ${inline(why)}.\n\n${next}`,
  });
}
