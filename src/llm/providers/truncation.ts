// Some servers drop what does not fit their context, and answer as if they had read it. Only their count shows it.
import type { ModelMessage } from 'ai';
import { sum } from '../../util/collections.ts';
import { byteLength } from '../../util/text.ts';

/** A count below this is taken to be made up or to leave out cached tokens, unless it is a context's size. */
const MIN_SERVER_CONTEXT = 2000;
/** Code and its instructions seldom pack more bytes into a token. */
export const USUAL_BYTES_PER_TOKEN = 4.1;
const MIN_BYTES_PER_TOKEN = 2;
const PIECE = /[A-Za-z]+|\d+|[^\w\s]\s/g;

export const PROBE_PASS = 'probe';
/** Added to a prompt in doubt. A server that reads it all counts at least `PADDING_TOKENS` more. */
export const PADDING = `\n\nReply with one word, and ignore this: ${'house water light paper '.repeat(50)}`;
export const PADDING_TOKENS = 100;

/** It goes into the last message, so that the server has the rest in its cache and the roles keep their order. */
export function withPadding(messages: readonly ModelMessage[]): ModelMessage[] {
  const last = structuredClone(messages.at(-1));
  const part = typeof last?.content === 'string' ? undefined : last?.content.at(-1);
  if (last && !part) last.content += PADDING;
  else if (part?.type === 'text') part.text += PADDING;
  else if (part?.type === 'tool-result' && 'value' in part.output) part.output.value += PADDING;
  return [...messages.slice(0, -1), ...(last ? [last] : [])];
}

export interface SentPrompt {
  texts: readonly string[];
  toolBytes: number;
}

export const bytesOf = ({ texts, toolBytes }: SentPrompt): number => sum(texts.map(byteLength)) + toolBytes;

/** `doubtful`: no tokenizer is shared, so only a second, longer request can tell. */
export function judgeCount(counted: number, sent: SentPrompt, bytesPerToken: number): 'whole' | 'doubtful' | 'cut' {
  const bytes = bytesOf(sent);
  if (counted === 0 || counted * MIN_BYTES_PER_TOKEN >= bytes) return 'whole';
  const isContextSize = [counted, counted + 1].some((size) => [512, 1024, 2048].includes(size) || size % 4096 === 0);
  if (counted < MIN_SERVER_CONTEXT && !isContextSize) return 'whole';

  const isBelow = (least: (text: string) => number) => counted < sum(sent.texts.map(least));
  if (isBelow((text) => byteLength(text) / 5) && isBelow((text) => (text.match(PIECE)?.length ?? 0) * 0.7))
    return 'cut';
  return isContextSize || counted * bytesPerToken < bytes ? 'doubtful' : 'whole';
}
