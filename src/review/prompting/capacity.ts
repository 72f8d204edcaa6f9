import { BYTES_PER_TOKEN } from '../../domain/pass.ts';
import { MIN_CONTEXT_TOKENS } from '../../infra/config/schema.ts';
import type { Settings } from '../../infra/config/settings.ts';
import { affordableTokens } from '../../llm/budget.ts';
import type { Model } from '../../llm/model.ts';

/** Reviews get worse as a prompt grows, so a larger context buys room for tools and not a larger diff. */
const MAX_DIFF_TOKENS = 30_000;
/** The instructions and the tools' descriptions. */
export const FIXED_TOKENS = 2000;
export const MAX_VERIFIED_DIFF_BYTES = 24_000;
/** Below this, the instructions and not the diff are what overflows. */
const MIN_DIFF_BYTES = 3000;
const MIN_RELATED_BYTES = 1500;

/** Bytes for each part of a briefing. What they leave of the context is for tool results and the answer. */
export interface Capacity {
  diff: number;
  related: number;
  moved: number;
  guidance: number;
  findings: number;
  intent: number;
  list: number;
  map: number;
}

/** All passes read the same briefing, so it has to fit the smallest model. It has to fit the budget too, or no run would get anywhere. */
export function capacityFor(models: ReadonlyMap<string, Model>, { budget }: Settings): Capacity {
  const affordable = Math.max(MIN_CONTEXT_TOKENS, affordableTokens(budget, models.values()) * 0.75);
  const tokens = Math.min(affordable, ...[...models.values()].map(({ contextTokens }) => contextTokens));
  const bytes = (tokens - FIXED_TOKENS) * BYTES_PER_TOKEN;
  const share = (fraction: number, most: number) => Math.min(most, Math.floor(bytes * fraction));
  return {
    diff: share(0.33, MAX_DIFF_TOKENS * BYTES_PER_TOKEN),
    related: share(0.11, 20_000),
    moved: share(0.11, 20_000),
    guidance: share(0.08, 20_000),
    findings: share(0.08, 24_000),
    intent: share(0.02, 3000),
    map: share(0.03, 4000),
    list: share(0.015, 2000),
  };
}

/** The capacity to try after a diff of `diffBytes` overflowed. `undefined` where less would not help. */
export function smallerThan(capacity: Capacity, diffBytes: number): Capacity | undefined {
  const isSmallest = diffBytes <= MIN_DIFF_BYTES && capacity.related <= MIN_RELATED_BYTES;
  if (isSmallest || capacity.related === 0) return undefined;
  return {
    ...capacity,
    diff: Math.max(MIN_DIFF_BYTES, Math.ceil(diffBytes * 0.6)),
    related: capacity.related >> 1,
    map: Math.max(500, capacity.map >> 1),
    moved: Math.max(1000, capacity.moved >> 1),
    guidance: capacity.guidance >> 1,
    findings: Math.max(1000, capacity.findings >> 1),
  };
}
