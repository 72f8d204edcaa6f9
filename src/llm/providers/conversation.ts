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
import { byteLength } from '../../util/text.ts';
import type { Budget } from '../budget.ts';
import { mendToolName } from '../mend-call.ts';
import type { ApiModel } from '../model.ts';
import { describeTools, type ToolCall, type Turn, tokensIn } from '../tool-calls.ts';
import { type Caching, cachingFor } from './cache.ts';
import { refusalIn } from './errors.ts';
import { contextOf, growOutputLimit, reserveOf } from './limits.ts';
import { Exchange, type ModelRequest } from './request.ts';
import type { ModelReply } from './send.ts';
import { bytesOf, judgeCount, PADDING, PADDING_TOKENS, PROBE_PASS, withPadding } from './truncation.ts';

export type TurnOptions = Pick<ModelRequest, 'budgetShare' | 'hasFallback' | 'onEvent'>;

/** Of our estimate of a prompt's tokens, which errs on the high side. */
const LIKELY_SHARE = 0.75;
/** The least that OpenAI accepts. */
const MIN_OUTPUT_TOKENS = 16;

/** Messages only grow and replies go back verbatim: caches and providers' signed reasoning both depend on that. */
export class ModelConversation {
  readonly transcript: TranscriptEntry[];
  usage = NO_USAGE;
  /** An estimate of the next request. */
  tokens = 0;
  /** The output limit at which its thinking was last cut. The budget may keep the next from being higher. */
  private cutAt = 0;
  private readonly messages: ModelMessage[];
  private readonly tools: ToolSet;
  private readonly caching: Caching;
  private readonly sent: { texts: string[]; toolBytes: number };

  constructor(
    private readonly model: ApiModel,
    private readonly question: Question,
    shapes: readonly ToolShape<unknown>[],
  ) {
    const { system, evidence, ask } = question;
    const schemas = describeTools(shapes);
    // OpenAI's strict mode would make every optional argument required.
    const strict = model.provider === 'openai' || model.provider === 'azure' ? false : undefined;
    this.tools = Object.fromEntries(
      schemas.map(({ name, ...tool }) => [name, { ...tool, inputSchema: jsonSchema(tool.inputSchema), strict }]),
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
    this.sent = { texts: [], toolBytes: byteLength(JSON.stringify(schemas)) };
    this.tokens = tokensIn(JSON.stringify(schemas));
    this.account(system + evidence + ask);
  }

  /** What can still be added while leaving the model room to answer. */
  get capacityBytes(): number {
    return (contextOf(this.model) - reserveOf(this.model, this.question.pass) - this.tokens) * BYTES_PER_TOKEN;
  }

  async next(budget: Budget, options: TurnOptions): Promise<Turn | PassFailure> {
    const { model, tools } = this;
    const { pass, system } = this.question;
    const cacheKey = this.caching.key;
    for (;;) {
      const context = contextOf(model);
      if (this.tokens + reserveOf(model, pass) / 4 > model.contextTokens || this.tokens * LIKELY_SHARE > context)
        return this.fail({
          kind: 'overflow',
          reason: `the conversation outgrew the ${context}-token ${context < model.contextTokens ? 'limit' : 'context'} of ${model.name}`,
        });
      const messages = this.messages.map((message, index, all) =>
        index > 0 && index === all.length - 1 ? { ...message, providerOptions: this.caching.latest } : message,
      );
      const request = { ...options, pass, system, messages, tools, inputTokens: this.tokens, cacheKey };
      const answer = await this.exchange(budget, request);
      if ('reason' in answer) return this.fail(answer);

      const { reply, lastUsage: usage, outputLimit } = answer;
      const calls = reply.toolCalls.map(({ toolCallId, toolName, input }) => ({
        id: toolCallId,
        tool: mendToolName(toolName),
        input,
      }));
      this.transcript.push({
        role: 'assistant',
        text: reply.text,
        calls: calls.map(({ tool, input }) => ({ tool, input })),
        usage,
      });
      const failure = this.faultIn(reply) ?? (await this.requireWholePrompt(budget, request, reply));
      if (failure) return this.fail(failure);

      const wasCut = reply.finishReason === 'length';
      const hasGrown = wasCut && growOutputLimit(model, pass, this.tokens, outputLimit);
      if (wasCut && calls.length === 0 && !reply.text.trim()) {
        // It was still thinking. Providers refuse unfinished reasoning in a history, so it starts over.
        if (!hasGrown || outputLimit <= this.cutAt) return { calls, wasCut };
        this.cutAt = outputLimit;
        const text = `${model.name} was still thinking after ${outputLimit} tokens; asking again with a higher limit`;
        options.onEvent?.({ type: 'pass-notice', text });
        continue;
      }
      // The SDK answers malformed calls itself. The pass gives its own answers.
      this.messages.push(...reply.responseMessages.filter(({ role }) => role === 'assistant'));
      this.tokens = Math.max(this.tokens, usage.inputTokens) + usage.outputTokens;
      return { calls, wasCut };
    }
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
    this.sent.texts.push(text);
  }

  private async exchange(budget: Budget, request: ModelRequest) {
    const exchange = new Exchange(this.model, budget, request);
    const answer = await exchange.run();
    this.usage = addUsage(this.usage, exchange.usage);
    return answer;
  }

  private faultIn(reply: ModelReply): PassFailure | undefined {
    const { name } = this.model;
    return reply.rawFinishReason === 'model_context_window_exceeded'
      ? { kind: 'overflow', reason: `${name} ran out of context` }
      : refusalIn(reply, name);
  }

  private async requireWholePrompt(
    budget: Budget,
    request: ModelRequest,
    reply: ModelReply,
  ): Promise<PassFailure | undefined> {
    const { name, provider, mayCutPrompts, learned } = this.model;
    const counted = reply.usage.inputTokens ?? 0;
    const verdict = mayCutPrompts ? judgeCount(counted, this.sent, learned.bytesPerToken) : 'whole';
    // Ollama is told not to cut, and may leave cached tokens out of its count.
    if (verdict === 'whole' || (verdict === 'doubtful' && provider === 'ollama')) return undefined;

    if (verdict === 'doubtful') {
      const padded = await this.exchange(budget, {
        ...request,
        pass: PROBE_PASS,
        messages: withPadding(request.messages),
        inputTokens: request.inputTokens + tokensIn(PADDING),
        outputTokens: MIN_OUTPUT_TOKENS,
      });
      // A server that refuses a prompt for its length does not cut them.
      if ('reason' in padded) return padded.kind === 'overflow' ? undefined : padded;
      if ((padded.reply.usage.inputTokens ?? 0) >= counted + PADDING_TOKENS) {
        learned.bytesPerToken = Math.max(learned.bytesPerToken, (1.05 * bytesOf(this.sent)) / counted);
        return undefined;
      }
    }
    return {
      kind: 'overflow',
      reason: `${name} read only ${counted} tokens of a longer prompt: raise the server's context size`,
    };
  }
}
