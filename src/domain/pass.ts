import type { ZodType } from 'zod';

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

export interface ToolResult {
  ok: boolean;
  text: string;
}

export interface ToolShape<Input> {
  name: string;
  description: string;
  schema: ZodType<Input>;
}

export interface Tool<Input = unknown> extends ToolShape<Input> {
  /** Keeps its text near `mostBytes`, and says how to get the rest. A mistaken call is a result, not an exception. */
  run(input: Input, mostBytes: number): Promise<ToolResult>;
}

export type Judgement<Result> = { accept: Result } | { reject: string };

/** The tool that ends a pass. */
export interface Submission<Input, Result> extends ToolShape<Input> {
  /** `toolsRead` names the tools whose successful results the model had seen when it submitted. */
  judge(input: Input, toolsRead: ReadonlySet<string>): Promise<Judgement<Result>>;
  /** Sees the arguments of a call that was refused as malformed, to keep what is sound in them. */
  salvage?(input: unknown): Promise<void>;
  /** Judges a reply that calls no tool. Without it, the model is told to submit. */
  judgeProse?(): Judgement<Result>;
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
  /** What an installed agent said last, where it ended by itself, with no error and no submission. */
  lastWords?: string;
}

export type PassOutcome<Result> = { usage: Usage; transcript: TranscriptEntry[] } & (
  | { result: Result; failure?: undefined }
  | { result?: undefined; failure: PassFailure }
);

export const statusOfFailure = ({ kind }: PassFailure): PassStatus =>
  kind === 'budget' ? 'budget_exhausted' : 'failed';
