// The case that a mark makes.
import { type Case, type Expected, nameCase } from '../../domain/case.ts';
import type { Finding } from '../../domain/finding.ts';
import { saysTheSame } from '../../domain/likeness.ts';
import type { Mark } from '../../domain/mark.ts';
import type { Store } from '../../infra/store/store.ts';
import { oneLine } from '../../util/text.ts';

const UNFOUNDED: Expected = {
  locations: [],
  removed: [],
  rule: undefined,
  unlocated: 'its citation did not match the source',
};

const isAboutTheSame = ({ finding }: Mark, { finding: later }: Mark) =>
  later.id === finding.id || (later.key === finding.key && saysTheSame(finding, later));

/** A mark that agrees takes nothing back, so the case keeps its id. */
export const isOverruled = (mark: Mark, index: number, marks: Mark[]): boolean =>
  marks.some((later, at) => at > index && later.outcome !== mark.outcome && isAboutTheSame(mark, later));

/** A finding stays in the split of its first case, though that was taken back. `marks` are oldest first. */
export async function casesOfMark(store: Store, mark: Mark, marks: readonly Mark[]): Promise<Case[]> {
  const own = await ownCases(store, mark);
  if (own.length === 0) return own;
  for (const earlier of marks.slice(0, marks.indexOf(mark)).filter((one) => isAboutTheSame(one, mark))) {
    const [first] = await ownCases(store, earlier);
    if (first) return own.map((one) => ({ ...one, split: first.split }));
  }
  return own;
}

/** The other outcomes do not say whether a review should report the finding. */
async function ownCases(store: Store, mark: Mark): Promise<Case[]> {
  const { id, outcome, note } = mark;
  const seen = (outcome === 'confirmed' || outcome === 'false-positive') && (await whereItStood(store, mark));
  if (!seen) return [];
  const { path, startLine, endLine, side, quote, pass, severity, title, explanation, frame } = seen.finding;
  const place = [{ path, startLine, endLine }];
  return [
    {
      ...nameCase(seen.head, id),
      kind: outcome === 'confirmed' ? 'regression' : 'false_positive',
      origin: 'mark',
      base: seen.mergeBase,
      title: oneLine(title),
      ...(side === 'base' ? { locations: [], removed: place } : { locations: place }),
      rule: 'named_by_person',
      ...('problem' in seen.finding && outcome === 'confirmed' && UNFOUNDED),
      recordId: id,
      finding: {
        id: mark.finding.id,
        path,
        startLine,
        endLine,
        side,
        quote,
        pass,
        severity,
        title,
        explanation,
        frame,
      },
      note,
    },
  ];
}

/** People often mark a finding after its repair, when the head no longer has the defect. */
async function whereItStood(
  store: Store,
  mark: Mark,
): Promise<Pick<Mark, 'mergeBase' | 'head' | 'finding'> | undefined> {
  const stands = (finding: Finding) => !finding.outdated && !('fix' in finding);
  if (stands(mark.finding)) return mark;
  const { key } = mark.finding;
  for (const { mergeBase, head, findings, dismissed, createdAt } of await store.learning.receiptsWith(key)) {
    const finding = [...findings, ...dismissed].find((one) => one.key === key && stands(one));
    if (finding && createdAt <= mark.at) return { mergeBase, head, finding };
  }
  return undefined;
}
