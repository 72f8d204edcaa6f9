// A stored review, with what has become of it since.
import { isDeepStrictEqual } from 'node:util';
import type { Finding } from '../../domain/finding.ts';
import { latestMarkOn, shownMark } from '../../domain/mark.ts';
import type { PassRecord, Receipt } from '../../domain/receipt.ts';
import type { Store } from '../../infra/store/store.ts';
import { numberIn } from '../../pulls/read/pinning.ts';
import { stepsToComplete } from '../../report/unfinished.ts';
import { verdictReason } from '../../report/wording.ts';

export interface ReviewView {
  receipt: Receipt;
  /** Why the verdict is what it is. */
  reason: string;
  /** The latest mark on each finding, by its id. It may be newer than the receipt. */
  marks: Record<string, Finding['mark']>;
  /** What would complete an incomplete review. */
  steps: string[];
  /** How many reviews its branch or pull request has had. */
  reviews: number;
  /** Where this is not the latest of them. `caveats` say, by a finding's id, why a mark here cannot help there. */
  latest?: Pick<Receipt, 'id' | 'createdAt' | 'verdict'> & { caveats: Record<string, string | undefined> };
}

export const findingsIn = ({ findings, dismissed }: Receipt): Finding[] => [...findings, ...dismissed];

const howToReviewAgain = ({ headName }: Receipt) =>
  numberIn(headName)
    ? 'Comment `/counterproof review` on the pull request'
    : 'Run `counterproof review` on this change again';

export async function viewOfReview(store: Store, receipt: Receipt): Promise<ReviewView> {
  const stored = await store.catalog.marksOn(findingsIn(receipt).map(({ key }) => key));
  const marks = findingsIn(receipt).map((finding) => {
    const mark = latestMarkOn(finding, stored);
    return [finding.id, mark ? shownMark(mark) : finding.mark];
  });
  const steps = stepsToComplete(receipt, howToReviewAgain(receipt));
  const story = await storyOf(store, receipt);
  return { receipt, reason: verdictReason(receipt), marks: Object.fromEntries(marks), steps, ...story };
}

export async function storyOf({ catalog }: Store, receipt: Receipt): Promise<Pick<ReviewView, 'reviews' | 'latest'>> {
  const story = await catalog.story(receipt.id);
  const id = story.at(-1)?.id ?? receipt.id;
  const latest = id === receipt.id ? undefined : await catalog.receipt(id);
  if (!latest) return { reviews: story.length };
  const caveats = Object.fromEntries(findingsIn(receipt).map((one) => [one.id, caveatIn(latest, one)]));
  return { reviews: story.length, latest: { id, createdAt: latest.createdAt, verdict: latest.verdict, caveats } };
}

/** Why a mark on a finding of an earlier review cannot help the latest one. A mark covers the code that was seen. */
function caveatIn(latest: Receipt, finding: Finding): string | undefined {
  const listed = [...latest.findings, ...latest.dismissed.filter(({ reason }) => reason === 'marked')];
  const now = listed.find(({ key }) => key === finding.key);
  if (!now)
    return 'The latest review no longer has this finding, so a mark here changes no verdict. It counts for the trends.';
  if (now.frame?.digest !== finding.frame?.digest)
    return 'Its code has changed since, and a mark here covers only the old code. Mark it in the latest review.';
}

/**
 * `index` names the transcript, where one is stored. A pass that never started has none, and one whose work was done
 * again is in no receipt, though it was paid for.
 */
export async function passesOf(store: Store, { id, passes }: Receipt): Promise<(PassRecord & { index?: number })[]> {
  const logged = (await store.passLogs(id)).map(({ transcript, ...record }) => record);
  const unlogged = passes.filter((pass) => !logged.some((record) => isDeepStrictEqual(record, pass)));
  return [...logged.map((record, index) => ({ ...record, index })), ...unlogged];
}
