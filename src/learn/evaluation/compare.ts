// Two configurations on the same cases.
import type { Case } from '../../domain/case.ts';
import type { CaseDifference, Comparison, PairedScores } from '../../domain/evaluation.ts';
import { groupBy, sum } from '../../util/collections.ts';
import { count } from '../../util/text.ts';
import type { OpenRepository } from '../open-repository.ts';
import type { Configuration } from './configuration.ts';
import { caveatsFor, describe, selectCases } from './evaluate.ts';
import { Replayer, type ReplayPolicy } from './replay.ts';
import { scoresOf, worthOf } from './score.ts';

const MAX_CHANCE = 0.05;
/** With so many held-out changes and no gain, more would hardly show one worth having. */
const ENOUGH_CHANGES = 30;

/** Each case under both, one right after the other, so that a budget that runs out leaves whole pairs. */
export async function replayPairs(
  replayer: Replayer,
  cases: readonly Case[],
  sides: [baseline: Configuration, candidate: Configuration],
): Promise<CaseDifference[]> {
  const results = await replayer.replay(cases.flatMap((one) => sides.map((side) => [one, side] as const)));
  return results.flatMap((baseline, index) => {
    const candidate = results[index + 1];
    return index % 2 === 0 && candidate ? { baseline, candidate } : [];
  });
}

export async function compare(
  opened: OpenRepository,
  baseline: Configuration,
  candidate: Configuration,
  options: ReplayPolicy & { limit?: number },
): Promise<Comparison> {
  const { all, cases, unscored } = await selectCases(opened, { split: 'all', limit: options.limit }, [
    baseline,
    candidate,
  ]);
  const replayer = new Replayer(opened, all, options);
  const pairsOf = (wanted: Case['split']) =>
    replayPairs(
      replayer,
      cases.filter(({ split }) => split === wanted),
      [baseline, candidate],
    );
  const [seen, unseen] = [await pairsOf('learning'), await pairsOf('held_out')];
  const [learning, heldOut] = [pairedScoresOf(seen), pairedScoresOf(unseen)];
  return {
    configurations: { baseline: describe(baseline), candidate: describe(candidate) },
    ...recommend(learning, heldOut),
    learning,
    differences: seen.filter(
      (pair) => isRun(pair) && (pair.baseline.outcome !== pair.candidate.outcome || gainOf(pair) !== 0),
    ),
    heldOut,
    spent: replayer.spent,
    unscored,
    judge: options.judge?.model.name,
    caveats: caveatsFor(baseline, cases, options),
  };
}

const isRun = ({ baseline, candidate }: CaseDifference) =>
  baseline.outcome !== 'not_run' && candidate.outcome !== 'not_run';

/** An outage on the baseline's side is no merit of the candidate. */
const gainOf = ({ baseline, candidate }: CaseDifference) =>
  baseline.outcome === 'failed' ? 0 : worthOf(candidate) - worthOf(baseline);

export function pairedScoresOf(pairs: readonly CaseDifference[]): PairedScores {
  const gains = [...groupBy(pairs.filter(isRun), ({ baseline }) => baseline.head).values()].map((same) =>
    sum(same.map(gainOf)),
  );
  const [better, worse] = [gains.filter((gain) => gain > 0).length, gains.filter((gain) => gain < 0).length];
  const scores = (side: keyof CaseDifference) =>
    scoresOf(pairs.map((pair) => (isRun(pair) ? pair[side] : { ...pair[side], outcome: 'not_run' })));
  return {
    baseline: scores('baseline'),
    candidate: scores('candidate'),
    ...{ better, worse, changes: gains.length },
    chance: signTest(better, worse),
  };
}

/** The chance of at least so many heads from a fair coin. In logarithms, since 2 to the -1100 is 0. */
function signTest(heads: number, tails: number): number {
  const tosses = heads + tails;
  let [logTerm, chance] = [-tosses * Math.LN2, 0];
  for (let fewer = 0; fewer <= tails; fewer++) {
    chance += Math.exp(logTerm);
    logTerm += Math.log((tosses - fewer) / (fewer + 1));
  }
  return Math.min(1, chance);
}

export function recommend(
  learning: PairedScores,
  heldOut: PairedScores,
): Pick<Comparison, 'recommendation' | 'reason'> {
  const say = (recommendation: Comparison['recommendation'], reason: string) => ({ recommendation, reason });
  const lead = ({ baseline, candidate }: PairedScores) => (candidate.score ?? 0) - (baseline.score ?? 0);
  const tally = `better on ${heldOut.better} and worse on ${heldOut.worse} of ${count(heldOut.changes, 'held-out change')}`;
  const notRun = learning.baseline.notRun + heldOut.baseline.notRun;
  if (notRun > 0)
    return say(
      'gather_more',
      `the budget, or the judge, left ${count(notRun, 'case')} with no result; run it again to go on`,
    );
  if (heldOut.worse > heldOut.better || lead(heldOut) < 0)
    return say('keep', `the candidate falls behind, and is ${tally}`);
  const isProven = heldOut.chance <= MAX_CHANCE && lead(heldOut) > 0;
  if (lead(learning) < 0)
    return say(isProven ? 'gather_more' : 'keep', `the candidate scores lower on the learning set, and is ${tally}`);
  if (isProven && heldOut.baseline.controls + heldOut.baseline.falsePositives === 0)
    return say('gather_more', `the candidate is ${tally}, but no held-out case could show a false alarm`);
  if (isProven) return say('promote', `the candidate is ${tally}, which luck hardly explains`);
  if (heldOut.changes >= ENOUGH_CHANGES && heldOut.better === heldOut.worse)
    return say('keep', `the candidate gains nothing: it is ${tally}`);
  return say('gather_more', `the candidate is ${tally}, which luck could explain`);
}
