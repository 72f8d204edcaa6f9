import { isNamedAsMedia, isNamedAsText } from '../domain/paths.ts';
import { splitLines, visible } from '../domain/text.ts';
import { type Blob, MOST_BLOB_BYTES } from '../git/blob-reader.ts';
import type { Entry } from '../git/tree.ts';
import { holdsCode } from '../secrets/credential-files.ts';
import { findEnvSecrets } from '../secrets/env-file.ts';
import { maskSecrets, type Secret } from '../secrets/mask.ts';

export interface SourceFile extends Entry {
  size: number;
  /** Only `text` has content. `unreadable` is binary, but named or marked as text or as a program. */
  form: 'text' | 'binary' | 'unreadable' | 'oversized' | 'withheld';
  /** Masked. */
  text: string;
  /** Masked, without line endings, and with invisible characters spelled out. What models see and quotes must match. */
  lines: string[];
  secrets: Secret[];
  hasByteOrderMark: boolean;
  /** Set for a withheld file, where commands stand among or in place of its credentials. */
  holdsCode?: boolean;
}

/** Git calls a file binary at its first NUL, but one NUL in a comment must not take a program out of review. */
function formOf(path: string, { size, bytes }: Blob): SourceFile['form'] {
  const sample = bytes.toString('utf8', 0, 8000);
  const oddShare = (sample.match(/(?!\s)\p{Cc}|\ufffd/gu)?.length ?? 0) / sample.length;
  const isMedia = isNamedAsMedia(path) && !sample.startsWith('#!');
  const isBinary = isMedia ? oddShare > 0 : sample.includes('\0') && oddShare > 0.15;
  if (!isBinary) return size > MOST_BLOB_BYTES ? 'oversized' : 'text';
  const isUtf16OrScript = /^(\xff\xfe|\xfe\xff|#!)/.test(bytes.toString('latin1', 0, 2));
  return isNamedAsText(path) || (isUtf16OrScript && !isMedia) ? 'unreadable' : 'binary';
}

export async function toSourceFile(entry: Entry, blob: Blob, isWithheld: boolean): Promise<SourceFile> {
  const { size, bytes } = blob;
  const form = isWithheld ? 'withheld' : formOf(entry.path, blob);
  const file = {
    ...entry,
    size,
    form,
    text: '',
    lines: [],
    secrets: [],
    hasByteOrderMark: bytes.toString('utf8', 0, 3) === '\ufeff',
  };
  if (form !== 'text' && form !== 'withheld') return file;

  const original = new TextDecoder().decode(bytes);
  const { text, secrets } = await maskSecrets(original, entry.path);
  return isWithheld
    ? {
        ...file,
        secrets: [...findEnvSecrets(original, entry.path), ...secrets],
        holdsCode: holdsCode(original, entry.path),
      }
    : withText({ ...file, secrets }, text);
}

export const withText = (file: SourceFile, text: string): SourceFile =>
  text === file.text ? file : { ...file, text, lines: splitLines(visible(text)) };
