// Gathers a streamed reply into the shape of a whole one, so that nothing after it knows which it was.
import type { Client } from './client.ts';

type Streamed = Awaited<ReturnType<Client['doStream']>>;
type Generated = Awaited<ReturnType<Client['doGenerate']>>;
type Passage = Extract<Generated['content'][number], { type: 'text' | 'reasoning' }>;

/** An error that a server sent inside a reply that began with 200. */
export class StreamError extends Error {
  constructor(readonly event: unknown) {
    super('the stream held an error');
  }
}

export interface StreamListener {
  onActivity(activity: string): void;
  onOutput(text: string): void;
}

export async function collect({ stream, response }: Streamed, listener: StreamListener): Promise<Generated> {
  const content: Generated['content'] = [];
  const passages = new Map<string, Passage>();
  let ending: Pick<Generated, 'finishReason' | 'usage' | 'providerMetadata'> | undefined;

  for await (const part of stream) {
    if ('delta' in part) listener.onOutput(part.delta);
    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = part.type.startsWith('text') ? 'text' : 'reasoning';
        let passage = part.type.endsWith('start') ? undefined : passages.get(type + part.id);
        if (!passage) {
          passage = { type, text: '' } as Passage;
          passages.set(type + part.id, passage);
          content.push(passage);
          listener.onActivity(type === 'text' ? 'writing' : 'thinking');
        }
        if ('delta' in part) passage.text += part.delta;
        // A signature comes last.
        passage.providerMetadata = part.providerMetadata ?? passage.providerMetadata;
        break;
      }
      case 'tool-input-start':
        listener.onActivity('writing');
        break;
      case 'tool-call':
        content.push(part);
        break;
      case 'finish':
        ending = part;
        break;
      case 'error':
        throw part.error instanceof Error ? part.error : new StreamError(part.error);
    }
  }
  // What came before a break may parse, and still lack findings.
  if (!ending || (ending.finishReason.raw === undefined && /error|other/.test(ending.finishReason.unified)))
    throw new Error('the stream ended without a finish reason');
  const { finishReason, usage, providerMetadata } = ending;
  return { content, finishReason, usage, providerMetadata, response, warnings: [] };
}
