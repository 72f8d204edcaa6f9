// What we hide in our own comments. Only a body's last line counts, which no quoted text can be.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type * as z from 'zod';

export type MarkerKind = 'summary' | 'superseded' | 'finding' | 'answer';

/** `scope` names the pull request, so that a marker is worth nothing on another. */
export interface Seal {
  secret?: string;
  scope: string;
}

const MOST_UNPACKED_BYTES = 20_000_000;
const MARKER = /(?:^|\n)<!-- counterproof:(\w+) ?([^\s>]*) ?([^\s>]*) ?-->\s*$/;

const signatureOf = (data: string, { secret, scope }: Seal) =>
  secret ? createHmac('sha256', secret).update(`${scope}\n${data}`).digest('hex') : '';

export function marker(kind: MarkerKind, value?: unknown, seal?: Seal): string {
  const packed = (json: string) => brotliCompressSync(json, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } });
  const data = value === undefined ? '' : packed(JSON.stringify(value)).toString('base64');
  return `<!-- ${[`counterproof:${kind}`, data, seal && signatureOf(data, seal)].filter(Boolean).join(' ')} -->`;
}

export const markerKind = (body: string): string | undefined => MARKER.exec(body)?.[1];

/** `undefined` where there is none of that kind, or it is damaged. */
export function readMarker<T>(body: string, kind: MarkerKind, schema: z.ZodType<T>): T | undefined {
  const [, found, data = ''] = MARKER.exec(body) ?? [];
  if (found !== kind) return undefined;
  try {
    const json = brotliDecompressSync(Buffer.from(data, 'base64'), { maxOutputLength: MOST_UNPACKED_BYTES });
    return schema.parse(JSON.parse(json.toString()));
  } catch {
    return undefined;
  }
}

export function isSigned(body: string, seal: Seal): boolean {
  const [, , data = '', signature = ''] = MARKER.exec(body) ?? [];
  const [given, right] = [Buffer.from(signature), Buffer.from(signatureOf(data, seal))];
  return right.length > 0 && given.length === right.length && timingSafeEqual(given, right);
}
