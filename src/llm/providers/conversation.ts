import { jsonSchema, type ModelMessage, type ToolSet } from 'ai';
import {
  addUsage,
  BYTES_PER_TOKEN,
  NO_USAGE,
  type PassFailure,
  type Question,
  type ToolResult,
  type TranscriptEntry,
} from '../../domain/pass.ts';
import type { ToolShape } from '../../domain/tool.ts';
import { sum } from '../../util/collections.ts';
import { byteLength } from '../../util/text.ts';
import type { Budget, Share } from '../budget.ts';
import type { ApiModel } from '../model.ts';
import { type ToolCall, type Turn, tokensIn, wireSchema } from '../tool-calls.ts';
import { type Caching, cachingFor } from './cache.ts';
import { exchange, type ModelReply } from './request.ts';

/** Messages only grow and replies go back verbatim: caches and providers' signed reasoning both depend on that. */
export class ModelConversation {
  readonly transcript: TranscriptEntry[];
  usage = NO_USAGE;
  /** An estimate of the next request. */
  tokens = 0;
  private readonly messages: ModelMessage[];
  private readonly tools: ToolSet;
  private readonly caching: Caching;
  private readonly sent: string[] = [];

  constructor(
    private readonly model: ApiModel,
    private readonly question: Question,
    shapes: readonly ToolShape<unknown>[],
  ) {
    const { system, evidence, ask } = question;
    const schemas = shapes.map(({ name, description, schema }) => ({
      name,
      description,
      parameters: wireSchema(schema),
    }));
    // OpenAI's strict mode would make every optional argument required.
    this.tools = Object.fromEntries(
      schemas.map(({ name, description, parameters }) => [
        name,
        { description, inputSchema: jsonSchema(parameters), strict: model.provider === 'openai' ? false : undefined },
      ]),
    );

    this.caching = cachingFor(model, question);
    const content = this.caching.shared
      ? [
          { type: 'text', text: evidence, providerOptions: this.caching.shared } as const,
          { type: 'text', text: ask } as const,
        ]
      : `${evidence}\n\n${ask}`;
    this.messages = [{ role: 'user', content }];
    this.transcript = [
      { role: 'system', text: system },
      { role: 'user', text: `${evidence}\n\n${ask}` },
    ];
    this.tokens = tokensIn(JSON.stringify(schemas));
    this.account(system + evidence + ask);
  }

  /** What can still be added while leaving the model room to answer. */
  get capacityBytes(): number {
    return (this.model.contextTokens - this.model.maxOutputTokens - this.tokens) * BYTES_PER_TOKEN;
  }

  async next(budget: Budget, budgetShare: Share): Promise<Turn | PassFailure> {
    const { model, question, tools } = this;
    if (this.tokens + model.maxOutputTokens / 4 > model.contextTokens) {
      return this.fail({
        kind: 'overflow',
        reason: `the conversation outgrew the ${model.contextTokens}-token context of ${model.name}`,
      });
    }
    const fitted = { ...model, maxOutputTokens: Math.min(model.maxOutputTokens, model.contextTokens - this.tokens) };
    const { pass, system } = question;
    const messages = this.messages.map((message, index, all) =>
      index > 0 && index === all.length - 1 ? { ...message, providerOptions: this.caching.latest } : message,
    );
    const outcome = await exchange(fitted, budget, {
      pass,
      system,
      messages,
      tools,
      inputTokens: this.tokens,
      budgetShare,
      cacheKey: this.caching.key,
    });
    this.usage = addUsage(this.usage, outcome.usage);
    if ('failure' in outcome) return this.fail(outcome.failure);

    const { reply, usage } = outcome;
    const calls = reply.toolCalls.map(({ toolCallId, toolName, input }) => ({ id: toolCallId, tool: toolName, input }));
    this.transcript.push({
      role: 'assistant',
      text: reply.text,
      calls: calls.map(({ tool, input }) => ({ tool, input })),
      usage,
    });
    const failure = this.faultIn(reply);
    if (failure) return this.fail(failure);

    // The SDK answers malformed calls itself. The pass gives its own answers.
    this.messages.push(...reply.responseMessages.filter(({ role }) => role === 'assistant'));
    this.tokens = Math.max(this.tokens, usage.inputTokens) + usage.outputTokens;
    return { calls, wasCut: reply.finishReason === 'length' };
  }

  say(text: string): void {
    this.messages.push({ role: 'user', content: text });
    this.transcript.push({ role: 'user', text });
    this.account(text);
  }

  answer(results: readonly (ToolCall & ToolResult)[]): void {
    const content = results.map(({ id, tool, ok, text }) => {
      this.transcript.push({ role: 'tool', tool, ok, text });
      this.account(text);
      const output = ok
        ? ({ type: 'text', value: text } as const)
        : ({ type: 'error-text', value: `Error: ${text}` } as const);
      return { type: 'tool-result', toolCallId: id, toolName: tool, output } as const;
    });
    this.messages.push({ role: 'tool', content });
  }

  fail(failure: PassFailure): PassFailure {
    this.transcript.push({ role: 'error', text: failure.reason });
    return failure;
  }

  private account(text: string): void {
    this.tokens += tokensIn(text);
    this.sent.push(text);
  }

  private faultIn({ finishReason, rawFinishReason, usage }: ModelReply): PassFailure | undefined {
    const { name, isSelfHosted } = this.model;
    if (finishReason === 'content-filter')
      return { kind: 'other', reason: `${name} refused to answer (${rawFinishReason})` };
    if (rawFinishReason === 'model_context_window_exceeded')
      return { kind: 'overflow', reason: `${name} ran out of context` };

    // Some self-hosted servers drop what does not fit. Their own count is then too low for the bytes, and for the words, that were sent.
    const counted = usage.inputTokens ?? 0;
    if (!isSelfHosted || counted < SMALLEST_SERVER_CONTEXT) return undefined;
    const isEnough = (least: (text: string) => number) => counted >= sum(this.sent.map(least));
    if (isEnough((text) => byteLength(text) / 5) || isEnough((text) => (text.match(PIECE)?.length ?? 0) * 0.7))
      return undefined;
    return {
      kind: 'overflow',
      reason: `${name} read only ${counted} tokens of a longer prompt: raise the server's context size`,
    };
  }
}

const SMALLEST_SERVER_CONTEXT = 2000;

const PIECE = /[A-Za-z]+|\d+|[^\w\s]\s/g;
