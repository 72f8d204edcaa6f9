// The check that carries the verdict. It passes for an approval or an override, and for nothing else.
import { CHECK_NAME, type Judgement, type Override, outcomeOf } from '../domain/pull.ts';
import { type Check, Forbidden } from '../forge/forge.ts';
import { inline } from '../report/markdown-text.ts';
import { headline, overrideNote, renderSummary } from '../report/pull-summary.ts';
import { short } from '../report/wording.ts';
import { asideMarker } from './records.ts';
import { unpassedWithSameHead } from './same-head.ts';
import { persist } from './sending.ts';
import { checksOn, type Visit } from './visit.ts';

const LONGEST_SUMMARY = 60_000;

const hiddenOn = (commit: string, { pull, aside }: Visit) =>
  commit === pull.head && aside?.findings.length ? `\n\n${asideMarker(aside)}` : '';

async function heldForOthers(visit: Visit, check: Omit<Check, 'name'>): Promise<Omit<Check, 'name'>> {
  const isPass = check.outcome === 'passed' && check.commit === visit.pull.head;
  const other = isPass && (await unpassedWithSameHead(visit));
  if (!other) return check;
  const title = `#${other.number} has the same head on another base, and has not passed`;
  const summary = `${title}. The two share this check. It passes once both do, or once you close one and comment \`/counterproof review\` on the other.`;
  return { ...check, outcome: 'undecided', title, summary };
}

async function set(visit: Visit, wanted: Omit<Check, 'name'>): Promise<void> {
  const { host } = visit;
  const check = await heldForOthers(visit, wanted);
  const summary = check.summary + hiddenOn(check.commit, visit);
  try {
    await persist(() => host.forge.setCheck({ name: CHECK_NAME, ...check, summary, url: check.url ?? host.runUrl }));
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
  const room = LONGEST_SUMMARY - hiddenOn(judgement.head, visit).length;
  const page = { threaded: new Set<string>(), room, runUrl, linkTo: forge.linkTo };
  const words = { title: headline(judgement), summary: renderSummary(judgement, page) };
  await set(visit, { commit: judgement.head, outcome: outcomeOf(judgement), ...words, url: visit.pull.url });
  visit.hasSetVerdict = true;
}

export async function isLeftUndecided({ host, pull, checks }: Visit, commit: string): Promise<boolean> {
  // If it cannot be told, the check is still taken down.
  const ours = commit === pull.head ? checks : await checksOn(host, commit).catch(() => []);
  return ours.length > 0 && ours.every(({ outcome }) => outcome === 'undecided');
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
