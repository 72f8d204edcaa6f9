import { isUtf8 } from 'node:buffer';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

const BYTE_ORDER_MARKS: Record<string, Encoding> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** UTF-8, unless a byte order mark says otherwise. Nothing is guessed. */
export const encodingOf = (bytes: Buffer): Encoding => BYTE_ORDER_MARKS[bytes.toString('hex', 0, 2)] ?? 'utf-8';

/**
 * Loses nothing but a byte order mark. A byte that does not decode becomes the lone surrogate U+DC00 plus its value,
 * which no valid text holds, and which `visible` spells out.
 */
export function decodeText(bytes: Buffer): string {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    return bytes
      .toString('latin1')
      .replace(/^\xef\xbb\xbf/, '')
      .replace(/[\x80-\xff]+/g, (run) => {
        const raw = Buffer.from(run, 'latin1');
        return isUtf8(raw)
          ? raw.toString()
          : run.replace(/./g, (byte) => String.fromCharCode(0xdc00 + byte.charCodeAt(0)));
      });
  }
}
