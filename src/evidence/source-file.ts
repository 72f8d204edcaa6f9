import { isUtf8 } from 'node:buffer';
import { isNamedAsMedia, isNamedAsText } from '../domain/paths.ts';
import { splitLines, visible } from '../domain/text.ts';
import { type Blob, MOST_BLOB_BYTES } from '../git/blob-reader.ts';
import type { Entry } from '../git/tree.ts';
import { isCredentialFile } from '../secrets/credential-files.ts';
import { findEnvSecrets } from '../secrets/env-file.ts';
import { maskSecrets, maskValues, type Secret } from '../secrets/mask.ts';

export interface SourceFile extends Entry {
  size: number;
  /** Only `text` has content. */
  form: 'text' | 'binary' | 'oversized' | 'withheld';
  /** Masked. */
  text: string;
  /** Masked, without line endings, and with invisible characters spelled out. What models see and quotes must match. */
  lines: string[];
  secrets: Secret[];
  hasByteOrderMark: boolean;
  /** What a binary file starts with says that it is text or a program after all. */
  looksLikeSource?: boolean;
}

/** One NUL in a comment must not take a program out of review, so rare NULs in valid text do not make it binary. */
function isBinary(path: string, bytes: Buffer): boolean {
  const sample = bytes.subarray(0, 8000);
  const zeros = sample.filter((byte) => byte === 0).length;
  if (zeros === 0) return isNamedAsMedia(path) && !isUtf8(bytes);
  return isNamedAsMedia(path) || !isUtf8(bytes) || zeros > sample.length / (isNamedAsText(path) ? 4 : 100);
}

export async function toSourceFile(
  entry: Entry,
  { size, bytes }: Blob,
  knownSecrets: Iterable<string>,
): Promise<SourceFile> {
  const file = {
    ...entry,
    size,
    text: '',
    lines: [],
    secrets: [],
    hasByteOrderMark: bytes.toString('utf8', 0, 3) === '\ufeff',
  };
  const withheld = isCredentialFile(entry.path);
  if (!withheld && isBinary(entry.path, bytes)) {
    return {
      ...file,
      form: 'binary',
      looksLikeSource: isNamedAsText(entry.path) || bytes.toString('latin1', 0, 2) === '#!',
    };
  }
  if (size > MOST_BLOB_BYTES) return { ...file, form: withheld ? 'withheld' : 'oversized' };

  const original = new TextDecoder().decode(bytes);
  const masked = await maskSecrets(original, entry.path);
  if (withheld)
    return { ...file, form: 'withheld', secrets: [...findEnvSecrets(original, entry.path), ...masked.secrets] };
  const text = maskValues(masked.text, knownSecrets);
  return { ...file, form: 'text', text, lines: splitLines(visible(text)), secrets: masked.secrets };
}
