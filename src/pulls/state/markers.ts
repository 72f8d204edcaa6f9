// What we hide in our own comments. It starts a line outside a code block, which no quoted text can do.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type * as z from 'zod';

export type MarkerKind = 'summary' | 'superseded' | 'finding' | 'answer' | 'aside';

/** `scope` names the pull request, so that a marker is worth nothing on another. */
export interface SigningKey {
  secret?: string;
  scope: string;
}

const MAX_UNPACKED_BYTES = 20_000_000;
const MARKER = /^<!-- counterproof:(\w+)(?: ([^\s>]+))?(?: ([^\s>]+))? -->/;

/** We write ours last, but a person may add a note below it. */
function markerIn(body: string): string[] {
  const lines = body.trimEnd().split(/\r?\n/);
  let [found, fence]: [string[], string] = [[], ''];
  for (const [at, line] of lines.entries()) {
    if (!fence || at === lines.length - 1) found = MARKER.exec(line) ?? found;
    if (!fence) fence = /^(`{3,})[^`]*$/.exec(line)?.[1] ?? '';
    else if (line.startsWith(fence)) fence = '';
  }
  return found;
}

export const signatureOf = (data: string, { secret, scope }: SigningKey): string =>
  secret ? createHmac('sha256', secret).update(`${scope}\n${data}`).digest('hex') : '';

export function marker(kind: MarkerKind, value?: unknown, signingKey?: SigningKey): string {
  const packed = (json: string) => brotliCompressSync(json, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } });
  const data = value === undefined ? '' : packed(JSON.stringify(value)).toString('base64');
  return `<!-- ${[`counterproof:${kind}`, data, signingKey && signatureOf(data, signingKey)].filter(Boolean).join(' ')} -->`;
}

export const markerKind = (body: string): string | undefined => markerIn(body)[1];

/** The body with `hidden` in place of its marker. */
export const withMarker = (body: string, hidden: string): string => body.replace(markerIn(body)[0] ?? /$/, hidden);

/** `undefined` where there is none of that kind, or it is damaged. */
export function readMarker<T>(body: string, kind: MarkerKind, schema: z.ZodType<T>): T | undefined {
  const [, found, data = ''] = markerIn(body);
  if (found !== kind) return undefined;
  try {
    const json = brotliDecompressSync(Buffer.from(data, 'base64'), { maxOutputLength: MAX_UNPACKED_BYTES });
    return schema.parse(JSON.parse(json.toString()));
  } catch {
    return undefined;
  }
}

export function verifies(signature: string, data: string, signingKey: SigningKey): boolean {
  const [given, right] = [Buffer.from(signature), Buffer.from(signatureOf(data, signingKey))];
  return right.length > 0 && given.length === right.length && timingSafeEqual(given, right);
}

export function isSigned(body: string, signingKey: SigningKey): boolean {
  const [, , data = '', signature = ''] = markerIn(body);
  return verifies(signature, data, signingKey);
}
