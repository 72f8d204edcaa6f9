import { generateText, type ModelMessage, type ToolSet, wrapLanguageModel } from 'ai';
import type { ApiModel } from '../model.ts';
import { effortOf } from './limits.ts';
import { type QuirkName, withQuirks } from './quirks.ts';
import { reasoningOptions } from './reasoning.ts';
import { collect, type StreamListener } from './stream.ts';
import { Silence, Transport } from './transport.ts';

// The SDK would print them on standard output, which may be a JSON document.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface Prompt {
  pass: string;
  system: string;
  messages: ModelMessage[];
  tools: ToolSet;
  cacheKey?: string;
}

export interface SendOptions extends StreamListener {
  outputTokens: number;
  quirks: ReadonlySet<QuirkName>;
  stop: AbortSignal;
}

export type ModelReply = Awaited<ReturnType<typeof generateText<ToolSet>>>;

/** One request. It sends no temperature and forces no tool, since several current models answer 400 to either. */
export async function send(model: ApiModel, prompt: Prompt, attempt: SendOptions): Promise<ModelReply> {
  const { pass, system, messages, tools, cacheKey } = prompt;
  const { quirks } = attempt;
  const { query, headers } = model.endpoint;
  const transport = new Transport(model.silence, attempt.stop, (url, body) => ({
    url: query ? `${url}${url.includes('?') ? '&' : '?'}${query}` : url,
    body: withQuirks(body, quirks),
  }));
  const effort = quirks.has('refusesReasoning') ? undefined : effortOf(model, pass);
  const limit = quirks.has('refusesOutputLimit') ? undefined : attempt.outputTokens;
  const { providerOptions, ...options } = reasoningOptions(model, effort, limit, !quirks.has('refusesSummaries'));

  try {
    const client = wrapLanguageModel({
      model: await model.client(transport.fetch, effort),
      middleware: {
        async wrapGenerate({ doGenerate, doStream, params }) {
          if (quirks.has('refusesStreaming')) return doGenerate();
          try {
            const streamed = await doStream();
            if (!transport.wholeReply) return await collect(streamed, attempt);
          } catch (error) {
            if (!transport.wholeReply) throw error;
          }
          // The server ignored the wish for a stream. Its reply is read again as a whole one, and nothing is sent.
          const { wholeReply } = transport;
          const reader = await model.client(async () => wholeReply(), effort);
          return wrapLanguageModel({ model: reader, middleware: [] }).doGenerate(params);
        },
      },
    });
    return await generateText({
      ...{ model: client, instructions: system, messages, tools, ...options },
      maxRetries: 0,
      abortSignal: transport.signal,
      headers: { ...headers, 'x-counterproof-pass': pass },
      // OpenAI keeps responses unless told not to.
      providerOptions: {
        ...providerOptions,
        openai: { ...providerOptions?.openai, store: false, promptCacheKey: cacheKey },
      },
    });
  } catch (error) {
    throw transport.signal.reason instanceof Silence ? transport.signal.reason : error;
  } finally {
    transport.close();
  }
}
