export type PassStatus = 'completed' | 'failed' | 'evidence_invalid' | 'budget_exhausted';

export interface Usage {
  /** Every request sent, refused and retried ones included. */
  modelCalls: number;
  /** Includes `cachedInputTokens`. */
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
  /** `null` where a price is unknown. */
  costUsd: number | null;
}

export const NO_USAGE: Usage = { modelCalls: 0, inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, costUsd: 0 };

export const addUsage = (a: Usage, b: Usage): Usage => ({
  modelCalls: a.modelCalls + b.modelCalls,
  inputTokens: a.inputTokens + b.inputTokens,
  cachedInputTokens: a.cachedInputTokens + b.cachedInputTokens,
  outputTokens: a.outputTokens + b.outputTokens,
  costUsd: a.costUsd === null || b.costUsd === null ? null : a.costUsd + b.costUsd,
});

/** No tokenizer is shared between providers. Three bytes a token errs on the safe side for code. */
export const BYTES_PER_TOKEN = 3;

export const EFFORTS = ['low', 'medium', 'high'] as const;
export type Effort = (typeof EFFORTS)[number];

/** How hard a model is asked to reason. Where neither says, each model has a default. */
export interface Efforts {
  byPass: ReadonlyMap<string, Effort>;
  others?: Effort;
}

/** An activity is a word or two on what a pass is doing now. A notice is a sentence worth keeping in a log. */
export interface PassEvent {
  type: 'pass-activity' | 'pass-notice';
  text: string;
}

export interface ToolResult {
  ok: boolean;
  text: string;
}

/** In the order sent. Passes over the same files differ only in `ask`, so providers can cache the rest. */
export interface Question {
  pass: string;
  system: string;
  evidence: string;
  ask: string;
}

export type TranscriptEntry =
  | { role: 'system' | 'user'; text: string }
  | { role: 'assistant'; text: string; calls: { tool: string; input: unknown }[]; usage: Usage }
  | ({ role: 'tool'; tool: string } & ToolResult)
  | { role: 'error'; text: string };

export interface PassFailure {
  /** `overflow`: the question does not fit the model. `setup`: no retry helps until the user mends a key or a name. */
  kind: 'budget' | 'overflow' | 'setup' | 'other';
  reason: string;
  /** Set where another model may succeed: this one cannot be had, or refused on grounds of safety. */
  cause?: 'outage' | 'refusal';
  /** What an installed agent said last, where it ended by itself, with no error and no submission. */
  lastWords?: string;
}

/** A model that a fallback took over from, and why. */
export interface Handover {
  model: string;
  reason: string;
}

export type PassOutcome<Result> = {
  usage: Usage;
  transcript: TranscriptEntry[];
  /** Both are set where a fallback ended the pass. */
  model?: string;
  fallbackFrom?: Handover[];
} & ({ result: Result; failure?: undefined } | { result?: undefined; failure: PassFailure });

export const statusOfFailure = ({ kind }: PassFailure): PassStatus =>
  kind === 'budget' ? 'budget_exhausted' : 'failed';
