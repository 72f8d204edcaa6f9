// What a model may call in a pass.
import type { ZodType } from 'zod';
import type { ToolResult } from './pass.ts';

export interface ToolShape<Input> {
  name: string;
  description: string;
  schema: ZodType<Input>;
}

export interface Tool<Input = unknown> extends ToolShape<Input> {
  /** Keeps its text near `mostBytes`, and says how to get the rest. A mistaken call is a result, not an exception. */
  run(input: Input, maxBytes: number): Promise<ToolResult>;
}

export type SubmissionResult<Result> = { accept: Result } | { reject: string };

/** The tool that ends a pass. */
export interface Submission<Input, Result> extends ToolShape<Input> {
  /** `toolsRead` names the tools whose successful results the model had seen when it submitted. */
  check(input: Input, toolsRead: ReadonlySet<string>): Promise<SubmissionResult<Result>>;
  /** Sees the arguments of a call that was refused as malformed, to keep what is sound in them. */
  salvage?(input: unknown): Promise<void>;
  /** Judges a reply that calls no tool. Without it, the model is told to submit. */
  checkProse?(): SubmissionResult<Result>;
}
