// Results as an agent needs them, since each lands in its context. Fields keep the names that `--json` gives them.

import type { Finding } from '../../domain/finding.ts';
import { isRead, type Receipt } from '../../domain/receipt.ts';
import type { RecheckResult } from '../../domain/recheck.ts';
import type { GuardResult } from '../../domain/signal.ts';
import { findingsNamed } from '../../report/named-findings.ts';
import { CannotRun } from '../../util/errors.ts';
import { clip } from '../../util/text.ts';

const MAX = { findings: 15, rows: 30, text: 1000, output: 3000 };

const pick = <T extends object, Key extends keyof T>(value: T, ...keys: Key[]) =>
  Object.fromEntries(keys.map((key) => [key, value[key]])) as Pick<T, Key>;

/** The first of a list, and beside it how many are left out. */
const some = <T>(name: string, items: readonly T[], max = MAX.rows) => ({
  [name]: items.slice(0, max),
  [`${name}LeftOut`]: items.length > max ? items.length - max : undefined,
});

const compactFinding = (finding: Finding) => ({
  ...pick(finding, 'key', 'pass', 'severity', 'status', 'title', 'path', 'startLine', 'endLine', 'side'),
  quote: clip(finding.quote, MAX.text),
  explanation: clip(finding.explanation, MAX.text),
  suggestion: finding.suggestion && clip(finding.suggestion, MAX.text),
  proof: finding.proof && pick(finding.proof, 'outcome'),
});

export function compactReceipt(receipt: Receipt, skip = 0): object {
  const { coverage, findings, dismissed, passes } = receipt;
  const unread = coverage.files.filter((file) => !isRead(file)).map((file) => pick(file, 'path', 'status', 'reason'));
  const unfinished = passes.filter(({ status }) => status !== 'completed');
  return {
    ...pick(receipt, 'id', 'verdict', 'summary', 'states', 'mode', 'model', 'base', 'mergeBase', 'head', 'usage'),
    ...pick(receipt, 'expiringLessons'),
    ...some('findings', findings.slice(skip).map(compactFinding), MAX.findings),
    ...some(
      'dismissed',
      dismissed.map((one) => pick(one, 'key', 'title', 'reason')),
    ),
    ...some(
      'unfinishedPasses',
      unfinished.map((one) => pick(one, 'name', 'status', 'reason')),
    ),
    coverage: {
      ...pick(coverage, 'changedBytes', 'reviewedBytes'),
      readFiles: coverage.files.length - unread.length,
      ...some('unread', unread),
    },
  };
}

export const compactGuard = ({
  verdict,
  signals,
  unknown,
}: Pick<GuardResult, 'verdict' | 'signals' | 'unknown'>): object => ({
  verdict,
  ...some(
    'signals',
    signals.map((signal) => pick(signal, 'kind', 'path', 'line', 'side', 'message')),
  ),
  ...some('unknown', unknown),
});

export function compactRecheck(round: RecheckResult, skip = 0): object {
  const { gate, guard, findings, review } = round;
  return {
    ...pick(round, 'id', 'route', 'by', 'reason', 'head', 'votes', 'packet'),
    gate: gate && { ...pick(gate, 'outcome', 'exitCode', 'reason'), output: gate.output.slice(-MAX.output) },
    guard: guard && compactGuard(guard),
    ...(findings && some('findings', findings.slice(skip).map(compactFinding), MAX.findings)),
    review: review && compactReceipt(review, skip),
  };
}

export function findingIn(stored: Receipt | RecheckResult, typed: string): Finding {
  const receipt = 'route' in stored ? stored.review : stored;
  const all = receipt ? [...receipt.findings, ...receipt.dismissed] : (stored.findings ?? []);
  const [found, other] = findingsNamed(all, typed);
  if (found && !other) return found;
  throw new CannotRun(`${stored.id} has ${found ? 'more than one' : 'no'} finding "${typed}"`);
}
