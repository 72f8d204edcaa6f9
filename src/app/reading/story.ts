// What happened to a change between two of its reviews.
import { type CommitNote, MAX_COMMITS_NOTED } from '../../domain/diff.ts';
import type { DismissedFinding, Finding } from '../../domain/finding.ts';
import type { Receipt } from '../../domain/receipt.ts';
import type { Store } from '../../infra/store/store.ts';

const MAX_REVIEWS_SEARCHED = 50;

export interface Interval {
  /** Missing where one of the two diffs is not stored. `isRewritten`: the later head does not hold the earlier. */
  push?: { commits: CommitNote[]; isRewritten: boolean };
  hasBaseMoved: boolean;
  findings: {
    new: Finding[];
    open: Finding[];
    /** One has no `reason` where no review says what became of it. */
    closed: (Finding & Partial<DismissedFinding>)[];
  };
}

/** `between` are the ids of the reviews in between, oldest first. */
export async function intervalOf(store: Store, earlier: Receipt, later: Receipt, between: string[]): Promise<Interval> {
  const isIn = ({ findings }: Receipt, { key }: Finding) => findings.some((one) => one.key === key);
  const gone = earlier.findings.filter((one) => !isIn(later, one));
  // A finding is listed as fixed only by the review that closed it.
  const closings = [...later.dismissed];
  const closingOf = ({ key }: Finding) => closings.find((one) => one.key === key);
  for (const id of between.slice(-MAX_REVIEWS_SEARCHED).reverse()) {
    if (gone.every(closingOf)) break;
    closings.push(...((await store.catalog.receipt(id))?.dismissed ?? []));
  }
  const [old, now] = await Promise.all([store.diffs.index(earlier.id), store.diffs.index(later.id)]);
  return {
    push: old && now && pushOf(earlier.head, later.mergeBase, old.commits, now.commits),
    hasBaseMoved: earlier.mergeBase !== later.mergeBase,
    findings: {
      new: later.findings.filter((one) => !isIn(earlier, one)),
      open: later.findings.filter((one) => isIn(earlier, one)),
      closed: gone.map((one) => closingOf(one) ?? one),
    },
  };
}

function pushOf(earlierHead: string, laterBase: string, old: CommitNote[], now: CommitNote[]): Interval['push'] {
  const known = new Set(old.map(({ id }) => id));
  const isKept = earlierHead === laterBase || now.some(({ id }) => id === earlierHead);
  return { commits: now.filter(({ id }) => !known.has(id)), isRewritten: !isKept && now.length < MAX_COMMITS_NOTED };
}
