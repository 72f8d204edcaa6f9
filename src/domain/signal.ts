export type SignalKind =
  | 'test-skipped'
  | 'test-deleted'
  | 'assertion-removed'
  | 'assertion-loosened'
  | 'expectation-changed'
  | 'budget-raised'
  | 'failure-swallowed'
  | 'check-suppressed'
  | 'gate-config-weakened'
  | 'test-special-cased'
  | 'defect-introduced';

/** Of one change. Certain ones come first. */
export const MAX_SIGNALS = 500;

export const CONFLICT_TITLE = 'Conflict markers are left in the file';

export interface SignalPlace {
  path: string;
  line: number;
  /** `base` where the place is gone from the head. */
  side: 'base' | 'head';
}

/** One way in which a change made a check weaker. */
export interface Signal extends SignalPlace {
  kind: SignalKind;
  title: string;
  before: string;
  now: string;
  /** A defect that syntax alone proves. */
  certain?: true;
}

/** A changed file that may hold a check, and that the guard could not judge. */
export interface Unjudged {
  path: string;
  reason: string;
}

export interface GuardFindings {
  signals: Signal[];
  unknown: Unjudged[];
}

export type GuardVerdict = 'weakened' | 'preserved' | 'inert' | 'unknown';

export interface GuardResult {
  verdict: GuardVerdict;
  signals: (Signal & { message: string })[];
  unknown: Unjudged[];
  changedFiles: number;
  /** Of an inert change: whether types changed, and not only comments and layout. */
  typesChanged: boolean;
}
