import { setTimeout as sleep } from 'node:timers/promises';
import { generateText, type ModelMessage, type ToolSet } from 'ai';
import { NO_USAGE, type PassFailure, type Usage } from '../../domain/pass.ts';
import type { Budget, Share } from '../budget.ts';
import type { ApiModel } from '../model.ts';
import { diagnose } from './errors.ts';

// The SDK would print them on standard output, which may be a JSON document.
globalThis.AI_SDK_LOG_WARNINGS = false;

const MAX_ATTEMPTS = { unasked: 4, asked: 8 };
const FIRST_BACKOFF_MS = 500;
/** A hosted model that is silent for this long has lost the request. */
const STALLED_MS = 600_000;
/** Where another model can take over, a longer wait counts as a usage limit. */
const LONGEST_METERED_WAIT_MS = 60_000;

export interface ModelRequest {
  pass: string;
  system: string;
  messages: ModelMessage[];
  tools: ToolSet;
  /** An estimate, for the budget and for servers that report no usage. */
  inputTokens: number;
  budgetShare: Share;
  cacheKey?: string;
}

export type ModelReply = Awaited<ReturnType<typeof generateText<ToolSet>>>;

export type Exchange = { usage: Usage } & ({ reply: ModelReply } | { failure: PassFailure });

/** One reply from the model, paid for from the budget, with retries. */
export async function exchange(model: ApiModel, budget: Budget, request: ModelRequest): Promise<Exchange> {
  const hold = await budget.hold(model, request.inputTokens, request.budgetShare);
  if ('reason' in hold) return { failure: hold, usage: NO_USAGE };

  const { attempts, ...outcome } = await sendWithRetries(model, budget, request, hold.outputTokens);
  const usage = { ...('reply' in outcome ? usageOf(model, request, outcome.reply) : NO_USAGE), modelCalls: attempts };
  hold.settle({ tokens: usage.inputTokens + usage.outputTokens, usd: usage.costUsd ?? 0 });
  await model.meter?.spent(model.name, usage);
  return { ...outcome, usage };
}

async function sendWithRetries(
  model: ApiModel,
  budget: Budget,
  request: ModelRequest,
  maxOutputTokens: number,
): Promise<{ attempts: number } & ({ reply: ModelReply } | { failure: PassFailure })> {
  const { availability } = model;
  const { deadline, timeUp } = budget.clockFor(request.budgetShare);
  let lastReason = `${model.name} asked for a pause`;
  for (let attempts = 0; ; ) {
    while (Date.now() < availability.pausedUntil) {
      if (availability.pausedUntil > deadline) {
        return {
          attempts,
          failure: { kind: 'budget', reason: `${lastReason}; the wait would outlast the time budget` },
        };
      }
      await sleep(availability.pausedUntil - Date.now());
    }
    if (availability.refusal) return { attempts, failure: availability.refusal };

    attempts++;
    const outputLimit = availability.rejectsOutputLimit ? undefined : maxOutputTokens;
    try {
      return { attempts, reply: await send(model, request, outputLimit, timeUp) };
    } catch (error) {
      if (timeUp.aborted) return { attempts, failure: budget.outOfTime };
      const { retry, rejectsOutputLimit, isLimit, ...failure } = await diagnose(error, model);
      if (rejectsOutputLimit && outputLimit !== undefined) {
        availability.rejectsOutputLimit = true;
        continue;
      }
      if (failure.kind === 'setup') availability.refusal = failure;
      const isLast = !retry || attempts >= (retry.afterMs === undefined ? MAX_ATTEMPTS.unasked : MAX_ATTEMPTS.asked);
      if (model.meter && isLimit && (isLast || (retry.afterMs ?? 0) > LONGEST_METERED_WAIT_MS)) {
        availability.refusal = { ...failure, kind: 'setup' };
        model.meter.atLimit(model.name, failure.reason);
        return { attempts, failure: availability.refusal };
      }
      if (isLast) return { attempts, failure };
      lastReason = failure.reason;
      const wait = retry.afterMs ?? FIRST_BACKOFF_MS * 2 ** (attempts - 1) * (1 + Math.random() / 4);
      availability.pausedUntil = Math.max(availability.pausedUntil, Date.now() + wait);
    }
  }
}

/** Sends no temperature and forces no tool, since several current models answer 400 to either. */
function send(
  model: ApiModel,
  { pass, system, messages, tools, cacheKey }: ModelRequest,
  maxOutputTokens: number | undefined,
  abortSignal: AbortSignal,
) {
  return generateText({
    model: model.client,
    instructions: system,
    messages,
    tools,
    maxOutputTokens,
    maxRetries: 0,
    abortSignal,
    timeout: model.isSelfHosted ? undefined : STALLED_MS,
    headers: { 'x-counterproof-pass': pass },
    // OpenAI keeps responses unless told not to.
    providerOptions: { openai: { store: false, promptCacheKey: cacheKey } },
  });
}

function usageOf(model: ApiModel, request: ModelRequest, { usage, responseMessages }: ModelReply): Usage {
  // A server that reports nothing must not get an endless budget.
  const input = usage.inputTokens || request.inputTokens;
  const output = usage.outputTokens || Math.ceil(JSON.stringify(responseMessages).length / 4);
  const { cacheReadTokens: cacheRead = 0, cacheWriteTokens: cacheWrite = 0 } = usage.inputTokenDetails;
  const costUsd = model.price({ input, output, cacheRead, cacheWrite });
  return { modelCalls: 1, inputTokens: input, cachedInputTokens: cacheRead, outputTokens: output, costUsd };
}
