import * as z from 'zod';
import { NO_USAGE, type Usage } from '../../domain/pass.ts';
import type { ApiModel } from '../model.ts';
import type { ModelReply } from './send.ts';

const dollars = z.number().min(0).optional().catch(undefined);
const bill = z.object({
  cost: dollars,
  is_byok: z.boolean().optional().catch(undefined),
  cost_details: z.object({ upstream_inference_cost: dollars }).optional().catch(undefined),
});

/** OpenRouter and other gateways report it in `usage.cost`, and LiteLLM also in a header. */
function billed({ provider }: ApiModel, { finalStep: { usage, response } }: ModelReply): number | undefined {
  const { cost, is_byok, cost_details } = bill.safeParse(usage.raw).data ?? {};
  // With the user's own key behind OpenRouter, `cost` is only its fee.
  const upstream = (is_byok && cost_details?.upstream_inference_cost) || 0;
  const total = cost === undefined ? Number(response.headers?.['x-litellm-response-cost']) : cost + upstream;
  // Other gateways report 0 for a model whose price they do not know.
  return (total > 0 && Number.isFinite(total)) || (total === 0 && provider === 'openrouter') ? total : undefined;
}

export function usageOf(model: ApiModel, estimatedInput: number, reply: ModelReply): Usage {
  const { usage, responseMessages } = reply;
  // A server that reports nothing must not get an endless budget.
  const input = usage.inputTokens || estimatedInput;
  const output = usage.outputTokens || Math.ceil(JSON.stringify(responseMessages).length / 4);
  const { cacheReadTokens: cacheRead = 0, cacheWriteTokens: cacheWrite = 0 } = usage.inputTokenDetails;
  const listed = model.price({ input, output, cacheRead, cacheWrite });
  const costUsd = billed(model, reply) ?? listed;
  if (listed && costUsd) model.learned.markup = Math.max(model.learned.markup, costUsd / listed);
  return { modelCalls: 1, inputTokens: input, cachedInputTokens: cacheRead, outputTokens: output, costUsd };
}

/** A reply that broke off is billed, and the provider does not say for how much. */
export function usageOfFailure(model: ApiModel, input: number, outputBytes: number): Usage {
  if (outputBytes === 0) return { ...NO_USAGE, modelCalls: 1 };
  const output = Math.ceil(outputBytes / 4);
  const costUsd = asBilled(model).price({ input, output });
  return { modelCalls: 1, inputTokens: input, cachedInputTokens: 0, outputTokens: output, costUsd };
}

/** With its prices raised to what this provider has been billing, so that a budget sets enough aside. */
export const asBilled = (model: ApiModel): ApiModel => ({
  ...model,
  price(tokens) {
    const listed = model.price(tokens);
    return listed && listed * model.learned.markup;
  },
});
