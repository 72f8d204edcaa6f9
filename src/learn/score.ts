import { sum } from '../domain/collections.ts';
import { type CaseOutcome, type CaseResult, isPass, type Rate, type Scores } from '../domain/evaluation.ts';
import { wilsonInterval } from '../domain/interval.ts';
import { addUsage, NO_USAGE } from '../domain/pass.ts';

/** Above 1, so that flagging every change scores below saying nothing. */
const ALARM_WEIGHT = 1.5;
/** For each finding that is beside a regression's lines, so that covering a change in findings is no way to catch it. */
const STRAY_WEIGHT = 0.05;

const mean = (numbers: number[]) => sum(numbers) / Math.max(1, numbers.length);

function rateOf(results: CaseResult[], outcome: CaseOutcome): Rate {
  const [count, of] = [results.filter((one) => one.outcome === outcome).length, results.length];
  return { count, of, interval: of > 0 ? wilsonInterval(count, of) : null };
}

export function scoresOf(all: readonly CaseResult[]): Scores {
  const results = all.filter(({ outcome }) => outcome !== 'not_run');
  const ofKind = (wanted: CaseResult['kind']) => results.filter(({ kind }) => kind === wanted);
  const regressions = ofKind('regression');
  const rates = {
    caught: rateOf(regressions, 'caught'),
    flaggedControls: rateOf(ofKind('control'), 'flagged'),
    recurring: rateOf(ofKind('false_positive'), 'recurred'),
    failures: rateOf(results, 'failed'),
  };
  // A failed review is a miss where there is a bug, and an alarm where there is none.
  const alarms = results.filter(({ kind }) => kind !== 'regression').map(({ outcome }) => Number(!isPass(outcome)));
  const strays = regressions.map(({ findings }) => findings.filter(({ isMatch }) => !isMatch).length);
  const score =
    mean(regressions.map(({ outcome }) => Number(isPass(outcome)))) -
    ALARM_WEIGHT * mean(alarms) -
    STRAY_WEIGHT * mean(strays);

  const reviews = [...new Map(results.map((one) => [one.receiptId, one])).values()];
  const usages = reviews.flatMap(({ usage }) => usage ?? []);
  const times = usages.map(({ wallMs }) => wallMs).sort((a, b) => a - b);
  const timeAt = (share: number) => times[Math.ceil(share * times.length) - 1] ?? 0;
  return {
    regressions: regressions.length,
    caught: rates.caught.count,
    controls: rates.flaggedControls.of,
    flaggedControls: rates.flaggedControls.count,
    falsePositives: rates.recurring.of,
    recurring: rates.recurring.count,
    failures: rates.failures.count,
    notRun: all.length - results.length,
    findings: sum(reviews.map(({ findings }) => findings.length)),
    score: results.length > 0 ? Math.round(score * 1000) / 1000 : null,
    rates,
    latencyMs: times.length > 0 ? { median: timeAt(0.5), p90: timeAt(0.9) } : null,
    usage: usages.reduce(addUsage, NO_USAGE),
  };
}
