// Changes that nobody has complained of, each like one offender in size and age.

import { kindOf } from '../../domain/paths.ts';
import type { Size } from '../../infra/git/bulk-diff.ts';
import type { Commit } from '../../infra/git/log.ts';
import { countLeading, unique } from '../../util/collections.ts';
import type { Statement } from './accusations.ts';
import type { Graph, Proposed } from './graph.ts';
import type { History } from './pulls.ts';
import { referencesIn } from './references.ts';

const QUIET_SECONDS = 90 * 86_400;
const MAX_SIZE_RATIO = 2;
/** So that a change of one line is still like one of six. */
const SIZE_SLACK = 10;
/** How many neighbours are measured, for the offenders that nearer ones did not match. */
const REACHES = [3, 12, 48];
const MENDS =
  /\b((bug|hot)?fix(e[sd]|ing|up)?|bugs?|regress\w*|revert\w*|broken?|unbreak|repair\w*|crash\w*|leaks?|follow-?up|CVE-\d+)\b/i;

export interface Measured extends Proposed {
  size: Size;
}

/**
 * What landed long enough ago, is no fix, and is named by no other message: a follow-up or a revert casts doubt too.
 * `involved` are the commits that are known to have brought or fixed a bug.
 */
export function presumedClean(
  history: History,
  tips: readonly string[],
  statements: readonly Statement[],
  involved: readonly Commit[],
): Proposed[] {
  const { graph, landings, isOwn } = history;
  const suspect = new Set(involved);
  const citing = new Map<number, Commit[]>();
  for (const { text, fix } of statements) {
    if (MENDS.test(text)) suspect.add(fix);
    for (const reference of referencesIn(text)) {
      if (reference.type === 'commit') for (const named of graph.startingWith(reference.prefix)) suspect.add(named);
      else if (isOwn(reference.project) && !landings.numbersOf(fix).includes(reference.number))
        citing.set(reference.number, [...(citing.get(reference.number) ?? []), fix]);
    }
  }
  const isCitedLater = (commit: Commit) =>
    landings
      .numbersOf(commit)
      .some((number) => citing.get(number)?.some((other) => graph.positionOf(other) < graph.positionOf(commit)));
  const newest = graph.commits.reduce((latest, { committedAt }) => Math.max(latest, committedAt), 0);
  return unique(tips.flatMap((tip) => graph.mainline(tip)))
    .sort((a, b) => graph.positionOf(a) - graph.positionOf(b))
    .filter(({ committedAt, parents }) => parents.length > 0 && committedAt <= newest - QUIET_SECONDS)
    .map((landed) => graph.proposedBy(landed))
    .filter(({ base, members }) => base && !members.some((commit) => suspect.has(commit) || isCitedLater(commit)));
}

const hasCode = ({ paths }: Size) => paths.some((path) => kindOf(path) === 'code');

function ratioOf(a: Size, b: Size): number {
  if (b.lines === 0 || (hasCode(a) && !hasCode(b))) return Infinity;
  return (Math.max(a.lines, b.lines) + SIZE_SLACK) / (Math.min(a.lines, b.lines) + SIZE_SLACK);
}

/** At most one for each offender. The oldest choose first, so a growing history changes few choices. */
export async function chooseControls(
  graph: Graph,
  offenders: readonly Measured[],
  candidates: readonly Proposed[],
  measure: (changes: Proposed[]) => Promise<(Size | undefined)[]>,
): Promise<Measured[]> {
  const positionOf = (commit: Commit) => graph.positionOf(commit);
  const measured = new Map<Commit, Measured | undefined>();
  const chosen = new Set<Measured>();
  const positions = candidates.map(({ landed }) => positionOf(landed));
  let waiting = offenders.toSorted((a, b) => positionOf(b.landed) - positionOf(a.landed));
  for (const reach of REACHES) {
    const neighbours = ({ landed }: Proposed) => {
      const at = countLeading(positions, (position) => position < positionOf(landed));
      return candidates.slice(Math.max(0, at - reach), at + reach);
    };
    const unmeasured = unique(waiting.flatMap(neighbours)).filter(({ landed }) => !measured.has(landed));
    const sizes = await measure(unmeasured);
    for (const [at, change] of unmeasured.entries())
      measured.set(change.landed, sizes[at] && { ...change, size: sizes[at] });
    waiting = waiting.filter((offender) => {
      const [best] = neighbours(offender)
        .flatMap(({ landed }) => measured.get(landed) ?? [])
        .filter((one) => !chosen.has(one) && ratioOf(offender.size, one.size) <= MAX_SIZE_RATIO)
        .sort((a, b) => ratioOf(offender.size, a.size) - ratioOf(offender.size, b.size));
      if (best) chosen.add(best);
      return !best;
    });
  }
  return [...chosen];
}
