// What the pages call things, and how they write numbers.
import type { Outcome } from '../src/domain/outcome.ts';
import type { PassStatus } from '../src/domain/pass.ts';
import type { Proof } from '../src/domain/proof.ts';
import type { FileCoverage, Mode, State, Verdict } from '../src/domain/receipt.ts';
import type { Route } from '../src/domain/recheck.ts';
import type { TaskState } from '../src/domain/task.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'accent' | 'plain';
export type Label = readonly [text: string, tone: Tone];

export const VERDICTS: Record<Verdict, Label> = {
  approve: ['Approved', 'good'],
  request_changes: ['Changes requested', 'bad'],
  incomplete: ['Incomplete', 'warn'],
};

export const STATES: Record<State, Label> = {
  reviewed: ['All read', 'good'],
  partially_reviewed: ['Not all read', 'warn'],
  finding_verified: ['Finding verified', 'bad'],
  finding_unresolved: ['Finding unresolved', 'warn'],
  specialist_failed: ['Specialist failed', 'warn'],
  evidence_invalid: ['Evidence invalid', 'warn'],
  budget_exhausted: ['Budget exhausted', 'warn'],
};

export const MODES: Record<Mode, Label> = {
  full: ['Full', 'accent'],
  incremental: ['Incremental', 'info'],
  integration: ['Integration', 'warn'],
  reused: ['Reused', 'plain'],
};

export const FILE_STATUSES: Record<FileCoverage['status'], Label> = {
  unreviewed: ['Not read', 'bad'],
  partial: ['Partly read', 'warn'],
  reviewed: ['Read', 'good'],
  carried: ['Read earlier', 'info'],
  excluded: ['Excluded', 'plain'],
};

export const PASS_STATUSES: Record<PassStatus, Label> = {
  completed: ['Completed', 'good'],
  failed: ['Failed', 'bad'],
  evidence_invalid: STATES.evidence_invalid,
  budget_exhausted: STATES.budget_exhausted,
};

export const PROOFS: Record<Proof['outcome'], Label> = {
  reproduced: ['Reproduced', 'bad'],
  not_reproduced: ['Not reproduced', 'plain'],
  error: ['Program broke', 'warn'],
  unavailable: ['Not run', 'plain'],
};

export const MARKS: Record<Outcome, string> = {
  confirmed: 'Confirmed',
  'false-positive': 'False positive',
  duplicate: 'Duplicate',
  'accepted-risk': 'Accepted risk',
  unresolved: 'Unresolved',
};

export const ROUTES: Record<Route, Label> = {
  cleared: ['Cleared', 'good'],
  returned: ['Returned', 'warn'],
  general_review: ['General review', 'accent'],
};

export const TASK_STATES: Record<TaskState, Label> = {
  implementing: ['Implementing', 'info'],
  checking: ['Checking', 'info'],
  reviewing: ['Reviewing', 'info'],
  integrating: ['Integrating', 'info'],
  awaiting_human: ['Waits for you', 'accent'],
  stopped: ['Stopped', 'warn'],
  landed: ['Landed', 'good'],
  cancelled: ['Cancelled', 'plain'],
};

export const entriesOf = <Key extends string, Value>(record: Record<Key, Value>) =>
  Object.entries(record) as [Key, Value][];

export const short = (sha: string) => sha.slice(0, 10);
export const sentence = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function whatIsNext({ waitsFor }: { waitsFor: string | null }): string {
  if (!waitsFor) return '';
  const [, yours] = /^a person(?:, to|:) (.*)/s.exec(waitsFor) ?? [];
  return `${yours ? sentence(yours).replace(/\.$/, '') : `It waits for ${waitsFor}`}.`;
}

export const whole = (amount: number) => amount.toLocaleString('en-US');
export const compact = (amount: number) => amount.toLocaleString('en-US', { notation: 'compact' });

/** Neither "all" nor "none" is ever the result of rounding. */
export function percent(part: number, all = 1): string {
  const share = (100 * part) / all;
  if (share > 0 && share < 1) return '<1%';
  return `${share < 100 ? Math.min(99, Math.round(share)) : 100}%`;
}

export function money(usd: number | null): string {
  if (usd === null) return 'unpriced';
  // In whole cents, the axis of a small spend would name one amount twice.
  const maximumFractionDigits = Math.abs(usd) < 0.1 ? 4 : 2;
  return usd.toLocaleString('en-US', { style: 'currency', currency: 'USD', maximumFractionDigits });
}

export function duration(ms: number): string {
  if (Math.abs(ms) < 90_000) return `${(ms / 1000).toFixed(1)} s`;
  return Math.abs(ms) < 5_400_000 ? `${Math.round(ms / 60_000)} min` : `${(ms / 3_600_000).toFixed(1)} h`;
}

export const dayName = (day: string) =>
  new Date(day).toLocaleDateString('en-US', { month: 'short', day: 'numeric', timeZone: 'UTC' });
