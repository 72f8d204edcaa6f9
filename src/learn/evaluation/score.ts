import type { CaseOutcome, CaseResult, Rate, Scores } from '../../domain/evaluation.ts';
import { isSerious, type Severity } from '../../domain/finding.ts';
import { addUsage, NO_USAGE } from '../../domain/pass.ts';
import { groupBy, sum } from '../../util/collections.ts';
import { wilsonInterval } from '../../util/interval.ts';

/** Above 1, so that flagging every change scores below saying nothing. */
const ALARM_WEIGHT = 1.5;
/** For each finding that is beside every known bug, so that covering a change in findings is no way to catch it. */
const STRAY_WEIGHT = 0.05;

/** A remark on a presumed-clean change is often true, and costs less than a block. It catches less of a bug, too. */
const GRAVITY: Record<Severity, number> = { P0: 1, P1: 1, P2: 0.5, P3: 0.25 };

const gravityOf = ({ findings }: CaseResult) =>
  Math.max(0, ...findings.filter(({ isMatch }) => isMatch).map(({ severity }) => GRAVITY[severity]));

/** From 1 for a grave catch to -1 for a grave alarm. A failed review is a miss where there is a bug, and else a full alarm. */
export function worthOf(result: CaseResult): number {
  if (result.kind === 'regression') return result.outcome === 'caught' ? gravityOf(result) : 0;
  return result.outcome === 'failed' ? -1 : -gravityOf(result);
}

/** With no verifier, as in the baseline, a reviewer's own word blocks. */
const isBlocked = ({ findings }: CaseResult) => findings.some((one) => isSerious(one) && one.status !== 'unresolved');

const mean = (numbers: number[]) => sum(numbers) / Math.max(1, numbers.length);

const ended =
  (wanted: CaseOutcome) =>
  ({ outcome }: CaseResult) =>
    outcome === wanted;

function rateOf(results: CaseResult[], test: (one: CaseResult) => boolean): Rate {
  const [count, of] = [results.filter(test).length, results.length];
  return { count, of, interval: of > 0 ? wilsonInterval(count, of) : null };
}

export function scoresOf(all: readonly CaseResult[]): Scores {
  const results = all.filter(({ outcome }) => outcome !== 'not_run');
  const ofKind = (wanted: CaseResult['kind']) => results.filter(({ kind }) => kind === wanted);
  const regressions = ofKind('regression');
  // A failed review raised no alarm, but would make that rate look better.
  const finished = (kind: CaseResult['kind']) => ofKind(kind).filter(({ outcome }) => outcome !== 'failed');
  const rates = {
    caught: rateOf(regressions, ended('caught')),
    flaggedControls: rateOf(finished('control'), ended('flagged')),
    blockedControls: rateOf(finished('control'), isBlocked),
    recurring: rateOf(finished('false_positive'), ended('recurred')),
    failures: rateOf(results, ended('failed')),
  };
  // Each kind has its own mean, so that many marked findings cannot hide that every control is flagged.
  const worths = [...groupBy(results, ({ kind }) => kind)].map(
    ([kind, some]) => mean(some.map(worthOf)) * (kind === 'regression' ? 1 : ALARM_WEIGHT),
  );
  const strays = regressions.map(
    ({ findings }) => findings.filter(({ isMatch, isKnownBug }) => !isMatch && !isKnownBug).length,
  );
  const score = sum(worths) - STRAY_WEIGHT * mean(strays);

  const reviews = [...new Map(results.map((one) => [one.receiptId, one])).values()];
  const usages = reviews.flatMap(({ usage }) => usage ?? []);
  const times = usages.map(({ wallMs }) => wallMs).sort((a, b) => a - b);
  const timeAt = (share: number) => times[Math.ceil(share * times.length) - 1] ?? 0;
  return {
    regressions: regressions.length,
    caught: rates.caught.count,
    controls: ofKind('control').length,
    flaggedControls: rates.flaggedControls.count,
    falsePositives: ofKind('false_positive').length,
    recurring: rates.recurring.count,
    failures: rates.failures.count,
    notRun: all.length - results.length,
    findings: sum(reviews.map(({ findings }) => findings.length)),
    score: results.length > 0 ? Math.round(score * 1000) / 1000 : null,
    rates,
    caughtByLink: {
      declared: rateOf(
        regressions.filter(({ isInferred }) => !isInferred),
        ended('caught'),
      ),
      inferred: rateOf(
        regressions.filter(({ isInferred }) => isInferred),
        ended('caught'),
      ),
    },
    latencyMs: times.length > 0 ? { median: timeAt(0.5), p90: timeAt(0.9) } : null,
    usage: usages.reduce(addUsage, NO_USAGE),
  };
}
