// A shortcut must stand on a review.
import { unique } from '../domain/collections.ts';
import { type Finding, isFromModel, isSerious } from '../domain/finding.ts';
import { dismisses, type Mark, type Miss } from '../domain/mark.ts';
import type { Receipt } from '../domain/receipt.ts';
import type { Recheck } from '../domain/recheck.ts';
import type { Revisions } from '../domain/state.ts';
import { count, showPath } from '../domain/text.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Bar } from './ladder.ts';
import { pathsChanged } from './repair.ts';

export interface Footing {
  approved: Revisions;
  /** The review whose findings the repair answers. */
  review?: Receipt;
  findings: Finding[];
  bar?: Bar;
  /** The earlier rounds that the head builds on. */
  follows: string[];
  /** A gate failed on this very head when it was last run. */
  wasRed: boolean;
  /** What a person has said that no reviewer has seen. */
  note?: string;
}

/** The blocking findings that nobody has dismissed since. `marks` are oldest first. */
export function openFindingsOf({ findings }: Receipt, marks: readonly Mark[]): Finding[] {
  const latestMarkOn = ({ key, frame }: Finding) =>
    marks.findLast(({ finding }) => finding.key === key && finding.frame?.digest === frame?.digest);
  return findings.filter((finding) => isSerious(finding) && !dismisses(latestMarkOn(finding)?.outcome));
}

function incompleteness({ id, verdict, states, passes }: Receipt): Bar | undefined {
  const isWhole =
    verdict !== 'incomplete' && states.includes('reviewed') && passes.every(({ status }) => status === 'completed');
  return isWhole ? undefined : { cause: 'incomplete_review', reason: `review ${id} was incomplete` };
}

/** After requested changes. `rounds` are the change's, oldest first. */
export function barAfterFindings(review: Receipt, open: Finding[], rounds: readonly Recheck[]): Bar | undefined {
  const { id, model } = review;
  if (model === null)
    return { cause: 'first_review', reason: `no model took part in review ${id}, so this is a first review` };
  const incomplete = incompleteness(review);
  if (incomplete) return incomplete;
  if (open.length === 0)
    return { cause: 'no_open_findings', reason: `review ${id} has no open finding for a repair to answer` };
  // The bar holds until a review has really run, and then the rounds stand on that one.
  const lastTwo = rounds.filter(({ standsOn, cause }) => standsOn === id && cause !== 'two_returns').slice(-2);
  if (lastTwo.filter(({ cause }) => cause === 'classifier_rejected').length === 2)
    return { cause: 'two_returns', reason: 'the classifier returned the last two rounds' };
  return open.every(isFromModel)
    ? undefined
    : {
        cause: 'static_findings',
        reason: `a finding of review ${id} came from an automatic check, which the review runs again`,
      };
}

/** After a failed gate the caller vouches for the approved head, but cannot vouch away what a review found. */
export function barAfterGate(
  approved: string,
  latest: Receipt | undefined,
  marks: readonly Mark[],
  rounds: readonly Recheck[],
): Bar | undefined {
  if (
    !latest ||
    rounds.some(({ standsOn, head, route }) => standsOn === latest.id && head === approved && route === 'cleared')
  )
    return undefined;
  const open = openFindingsOf(latest, marks);
  return open.length > 0
    ? { cause: 'open_findings', reason: `review ${latest.id} has ${count(open.length, 'open finding')}` }
    : incompleteness(latest);
}

/** What a person has said since the latest review waits for the reviewer, however often the round is run. */
export function unheardNote(
  latest: Receipt | undefined,
  rounds: readonly Recheck[],
  misses: readonly Miss[],
): string | undefined {
  const since = latest?.createdAt ?? '';
  const notes = rounds.flatMap(({ note, createdAt }) => (note && createdAt > since ? note : []));
  const reports = misses.flatMap(({ at, path, startLine, text }) =>
    at > since ? `${showPath(path)}:${startLine}: ${text}` : [],
  );
  return unique([...notes, ...reports]).join('\n') || undefined;
}

export async function barOfAnotherChange(
  objects: ObjectStore,
  approved: Revisions,
  now: Revisions,
): Promise<Bar | undefined> {
  if (await objects.isAncestor(approved.head, now.head)) return undefined;
  const [before, after] = await Promise.all(
    [approved, now].map(({ mergeBase, head }) => pathsChanged(objects, mergeBase, head)),
  );
  const isRelated = [...(after ?? [])].some((path) => before?.has(path));
  return isRelated
    ? undefined
    : {
        cause: 'first_review',
        reason: 'the head shares no commit and no changed file with what was reviewed, so this is a first review',
      };
}
