// How large a request and its reply may be: as the settings say, and as the server has corrected them since.
import type { Effort } from '../../domain/pass.ts';
import type { ApiModel } from '../model.ts';
import { PROBE_PASS } from './truncation.ts';

/** Thinking counts as output. OpenAI advises 25,000 tokens or more for a model that reasons. */
const FIRST_OUTPUT_TOKENS = { none: 16_000, low: 16_000, medium: 32_000, high: 64_000 };
const MAX_OUTPUT_TOKENS = 128_000;

export const outputTokensIn = (contextTokens: number, effort?: Effort) =>
  Math.min(FIRST_OUTPUT_TOKENS[effort ?? 'none'], Math.floor(contextTokens / 5));

export function effortOf({ efforts, defaultEffort }: ApiModel, pass: string): Effort | undefined {
  // A gateway refuses an effort whose thinking could not fit in the probe's few tokens.
  if (pass === PROBE_PASS) return undefined;
  return efforts?.byPass.get(pass) ?? efforts?.others ?? defaultEffort;
}

export const contextOf = ({ contextTokens, learned }: ApiModel): number =>
  Math.min(contextTokens, learned.maxRequestTokens ?? Infinity);

/** The room that a conversation keeps for the next reply. */
export const reserveOf = (model: ApiModel, pass: string): number =>
  outputTokensIn(contextOf(model), effortOf(model, pass));

export function outputLimit(model: ApiModel, pass: string, inputTokens: number): number {
  const { grownOutputTokens = 0, maxOutputTokens = Infinity } = model.learned;
  const reserve = reserveOf(model, pass);
  const wanted = Math.max(model.outputTokens ?? reserve, grownOutputTokens);
  return Math.min(wanted, maxOutputTokens, Math.max(contextOf(model) - inputTokens, reserve >> 2));
}

/** After a reply was cut at `limit`. False where the next could be no longer. */
export function growOutputLimit(model: ApiModel, pass: string, inputTokens: number, limit: number): boolean {
  const { learned } = model;
  learned.grownOutputTokens = Math.max(learned.grownOutputTokens ?? 0, Math.min(MAX_OUTPUT_TOKENS, 2 * limit));
  return outputLimit(model, pass, inputTokens) > limit;
}

// OpenAI and Groq: "(TPM): Limit 30000, Requested 45210". vLLM: "maximum context length is 8192 tokens". llama.cpp:
// "n_ctx":8192. Anthropic: "210000 tokens > 200000 maximum", "context limit: 190000 + 32000 > 200000".
const REQUEST_LIMIT = /(?:\bLimit:? |maximum context length is |"n_ctx":\s*|(?:tokens|\d) > )(\d[\d,]{2,}\d)(?!\d| \+)/;

export const statedRequestLimit = (complaint: string): number | undefined =>
  Number(REQUEST_LIMIT.exec(complaint)?.[1]?.replaceAll(',', '')) || undefined;

/** DeepSeek: "the valid range of max_tokens is [1, 8192]". Bedrock: "exceeds the model limit of 10000". */
export function statedOutputLimit(complaint: string, sent: number): number | undefined {
  if (!/max(imum)?[_ ]?(output_?|completion_)?tokens/i.test(complaint)) return undefined;
  const lower = [...complaint.matchAll(/(?<![\w.-])\d{4,6}(?![\w-])/g)].map(Number).filter((limit) => limit < sent);
  // Google states the first number that is too high.
  return lower.length > 0 ? Math.max(...lower) - (complaint.includes('(exclusive)') ? 1 : 0) : undefined;
}
