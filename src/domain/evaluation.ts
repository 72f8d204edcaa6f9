// What replaying frozen cases gives.
import type { Case, Split } from './case.ts';
import type { Finding } from './finding.ts';
import type { Lesson } from './lesson.ts';
import type { Usage } from './pass.ts';

export type CaseOutcome = 'caught' | 'missed' | 'clean' | 'flagged' | 'recurred' | 'completed' | 'failed' | 'not_run';

export const isPass = (outcome: CaseOutcome): boolean => ['caught', 'clean', 'completed'].includes(outcome);

type CitedFinding = Pick<
  Finding,
  'severity' | 'status' | 'title' | 'explanation' | 'path' | 'startLine' | 'endLine' | 'side'
>;

export interface CaseResult
  extends Pick<Case, 'id' | 'kind' | 'split' | 'title' | 'base' | 'head' | 'fix' | 'locations'> {
  outcome: CaseOutcome;
  /** Why it failed or was not run. */
  reason?: string;
  /** `isMatch`: it is the finding that the case is about. `isKnownBug`: some regression is about it. */
  findings: (CitedFinding & { isMatch: boolean; isKnownBug: boolean })[];
  receiptId?: string;
  usage?: Usage & { wallMs: number };
  /** An earlier run made the review. */
  isReused?: boolean;
}

export interface Rate {
  count: number;
  of: number;
  /** 95%. `null` with no trial. */
  interval: [number, number] | null;
}

export const RATE_NAMES = {
  caught: 'Regressions caught',
  flaggedControls: 'Controls flagged',
  blockedControls: 'Controls blocked',
  recurring: 'False positives that recur',
  failures: 'Reviews failed',
} as const;

export interface Scores {
  regressions: number;
  caught: number;
  controls: number;
  flaggedControls: number;
  falsePositives: number;
  recurring: number;
  failures: number;
  notRun: number;
  findings: number;
  /** `null` where no case was replayed. */
  score: number | null;
  rates: Record<keyof typeof RATE_NAMES, Rate>;
  latencyMs: { median: number; p90: number } | null;
  /** Of the reviews behind these scores, whenever they were made. */
  usage: Usage;
}

export interface Described {
  model: string;
  prompts: string[];
  lessons: string[];
}

interface ReplayReport {
  /** Cases that a lesson was drawn from, and regressions with no location. */
  unscored: { id: string; reason: string }[];
  /** By this run. */
  spent: Usage;
  caveats: readonly string[];
}

export interface Evaluation extends Scores, ReplayReport {
  configuration: Described;
  split: Split | 'all';
  cases: CaseResult[];
}

export interface CaseDifference {
  baseline: CaseResult;
  candidate: CaseResult;
}

export interface PairedScores {
  baseline: Scores;
  candidate: Scores;
  /** Counted in changes, since the cases of one change rest on one review. */
  better: number;
  worse: number;
  changes: number;
  /** Of being at least so much better, between equals. */
  chance: number;
}

export interface Comparison extends ReplayReport {
  configurations: { baseline: Described; candidate: Described };
  learning: PairedScores;
  /** Of the learning set only. Whoever reads the held-out cases starts to fit them. */
  differences: CaseDifference[];
  heldOut: PairedScores;
  recommendation: 'promote' | 'keep' | 'gather_more';
  reason: string;
}

export interface LessonTrial {
  decision: 'promoted' | 'rejected' | 'undecided';
  reason: string;
  lesson: Lesson;
  /** Without the lesson and with it. The source case is first. */
  cases: CaseDifference[];
  spent: Usage;
}

export const CAVEATS = [
  'A finding on the expected lines does not prove that the reviewer understood the bug.',
  'Neither a small corpus nor reported misses establish recall: these are only the bugs that someone noticed and wrote down.',
  'Some bugs need production context that no review of the code has.',
  'Controls are only presumed clean, and a model may have been trained on a public fix.',
] as const;
