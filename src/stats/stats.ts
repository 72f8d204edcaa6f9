import type { Receipt } from '../domain/receipt.ts';
import type { Recheck } from '../domain/recheck.ts';
import type { Projection, ReviewTotals, Stats } from '../domain/stats.ts';
import { laterEvidenceOn, type Records, wasReturnedNeedlessly } from '../recheck/later-evidence.ts';
import { compareText, groupBy, sum } from '../util/collections.ts';
import { wilsonInterval } from '../util/interval.ts';
import { project } from './arithmetic.ts';

const MONTH_MS = 30 * 24 * 3600 * 1000;

const dollars = (amounts: (number | null)[]) => (amounts.includes(null) ? null : sum(amounts.map(Number)));
const scaled = (amount: number | null, factor: number) => amount && amount * factor;
const calledAModel = (receipts: Receipt[]) => receipts.filter(({ usage }) => usage.modelCalls > 0);

type Measure = Pick<ReviewTotals, 'reviews' | 'costUsd' | 'wallMs'>;

/** `monthly` defaults to the re-reviews of the last 30 days. */
export function statsOf(records: Records, now: Date, monthly?: number): Stats {
  const receipts = records.reviews.map(({ receipt }) => receipt);
  const rounds = roundsIn(records.rechecks);
  const recent = rounds.filter(({ createdAt }) => now.getTime() - Date.parse(createdAt) <= MONTH_MS).length;
  const routes = groupBy(records.rechecks, ({ route, by, cause }) => `${route} ${by} ${cause}`);
  return {
    reviews: [...groupBy(receipts, ({ mode }) => mode)].map(([mode, same]) => ({ mode, ...totalsOf(same) })),
    rechecks: [...routes]
      .sort(([a], [b]) => compareText(a, b))
      .flatMap(([, same]) =>
        same.slice(0, 1).map(({ route, by, cause }) => ({ route, by, cause, rounds: same.length })),
      ),
    ...judgeRounds(rounds, records, monthly ?? recent, totalsOf(calledAModel(receipts))),
  };
}

/** Running a round again, to the same end, is no new round. */
export function roundsIn(rechecks: Recheck[]): Recheck[] {
  const reruns = groupBy(
    rechecks.filter(({ by }) => by !== 'unchanged'),
    ({ approved, head, failedCheck, cause }) => [approved, head, failedCheck, cause].join(),
  );
  return [...reruns.values()].flatMap((same) => same.find(({ reviewId }) => reviewId) ?? same.slice(0, 1));
}

/** `records` need hold only what concerns these rounds. `usual` stands in where none of them had a review. */
export function judgeRounds(
  rounds: Recheck[],
  records: Records,
  monthly: number,
  usual: Measure,
): Omit<Stats, 'reviews' | 'rechecks'> {
  const receipts = new Map(records.reviews.map(({ receipt }) => [receipt.id, receipt]));
  const clears = rounds.filter(({ route }) => route === 'cleared');

  const judged = clears.map((round) => ({ round, ...laterEvidenceOn(round, records) }));
  const wrong = judged.filter(({ faultFoundBy }) => faultFoundBy);
  const audited = judged.filter(
    ({ round }) => round.audited && receipts.get(round.reviewId ?? '')?.states.includes('reviewed'),
  );
  const auditedWrong = audited.filter(({ faultFoundBy }) => faultFoundBy).length;
  const foundBy = (who: string) => wrong.filter(({ faultFoundBy }) => faultFoundBy === who).length;
  const needlessReturns = rounds.filter((round) => wasReturnedNeedlessly(round, records)).length;
  return {
    clearRate: { cleared: clears.length, of: rounds.length },
    misses: {
      known: wrong.length,
      foundBy: { audit: foundBy('audit'), review: foundBy('review'), gate: foundBy('gate'), person: foundBy('person') },
      audited: audited.length,
      auditedWrong,
      interval: audited.length > 0 ? wilsonInterval(auditedWrong, audited.length) : null,
    },
    needlessReturns,
    // An audit finds its miss within the same round.
    extraRounds: needlessReturns + wrong.length - foundBy('audit'),
    projection: projectionOf(rounds, receipts, monthly, usual),
  };
}

function totalsOf(receipts: Receipt[]): Omit<ReviewTotals, 'mode'> {
  const total = (figure: (receipt: Receipt) => number) => sum(receipts.map(figure));
  return {
    reviews: receipts.length,
    changedBytes: total(({ coverage }) => coverage.changedBytes),
    reviewedBytes: total(({ coverage }) => coverage.reviewedBytes),
    inputTokens: total(({ usage }) => usage.inputTokens),
    outputTokens: total(({ usage }) => usage.outputTokens),
    costUsd: dollars(receipts.map(({ usage }) => usage.costUsd)),
    wallMs: total(({ usage }) => usage.wallMs),
  };
}

function projectionOf(
  rounds: Recheck[],
  receipts: Map<string, Receipt>,
  monthly: number,
  usual: Measure,
): Projection | null {
  const reviewsOf = (some: Recheck[]) => some.flatMap(({ reviewId = '' }) => receipts.get(reviewId) ?? []);
  // A clear spares a re-review, which costs less than a first one, so those are the measure wherever there is one.
  const ofRounds = calledAModel(reviewsOf(rounds));
  const measure = ofRounds.length > 0 ? totalsOf(ofRounds) : usual;
  if (rounds.length === 0 || measure.reviews === 0) return null;

  const audits = totalsOf(reviewsOf(rounds.filter(({ audited }) => audited)));
  const calls = rounds.flatMap(({ classifier }) => classifier ?? []);
  const overheadMs =
    audits.wallMs + sum([...rounds.map(({ preparationMs }) => preparationMs), ...calls.map(({ wallMs }) => wallMs)]);
  const toAMonth = monthly / rounds.length;
  return project({
    monthly,
    clearRate: rounds.filter(({ route }) => route === 'cleared').length / rounds.length,
    reviewUsd: scaled(measure.costUsd, 1 / measure.reviews),
    reviewSeconds: measure.wallMs / 1000 / measure.reviews,
    overheadUsd: scaled(dollars([audits.costUsd, ...calls.map(({ costUsd }) => costUsd)]), toAMonth),
    overheadSeconds: (overheadMs / 1000) * toAMonth,
  });
}
