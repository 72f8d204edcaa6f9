// The check that carries the verdict. It passes for an approval or an override, and for nothing else.
import { CHECK_NAME, type Judgement, type Override } from '../domain/pull.ts';
import { type Check, Forbidden } from '../forge/forge.ts';
import { inline } from '../report/markdown-text.ts';
import { headline, overrideNote, renderSummary } from '../report/pull-summary.ts';
import { short } from '../report/wording.ts';
import { persist } from './sending.ts';
import type { Visit } from './visit.ts';

const LONGEST_SUMMARY = 60_000;
const OUTCOMES = { approve: 'passed', request_changes: 'failed', incomplete: 'undecided' } as const;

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

export function setVerdict(visit: Visit, judgement: Judgement, url?: string): Promise<void> {
  const { forge, runUrl } = visit.host;
  const page = { threaded: new Set<string>(), room: LONGEST_SUMMARY, runUrl, linkTo: forge.linkTo.bind(forge) };
  return set(visit, {
    ...{ commit: judgement.head, title: headline(judgement), summary: renderSummary(judgement, page), url },
    outcome: judgement.override ? 'passed' : OUTCOMES[judgement.verdict],
  });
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
