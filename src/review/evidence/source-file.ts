import { isNamedAsMedia, isNamedAsText } from '../../domain/paths.ts';
import { type Blob, MAX_BLOB_BYTES } from '../../infra/git/blob-reader.ts';
import type { Entry } from '../../infra/git/tree.ts';
import { holdsCode } from '../../secrets/credential-files.ts';
import { findEnvSecrets } from '../../secrets/env-file.ts';
import { maskSecrets, type Secret } from '../../secrets/mask.ts';
import { groupBy } from '../../util/collections.ts';
import { decodeText, type Encoding, encodingOf } from '../../util/encoding.ts';
import { spelledOut, splitLines } from '../../util/text.ts';
import { isNotebook, type Notebook, readNotebook } from './notebook.ts';
import { pointerKind } from './pointers.ts';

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
  encoding: Encoding;
  /** Set where the text only stands for content that is kept elsewhere: the name of the tool. */
  pointer?: string;
  /** Masked, and shown in place of the JSON. Each of `lines` is then the rows that come from that line. */
  notebook?: Notebook;
  /** Set for a withheld file, where commands stand among or in place of its credentials. */
  holdsCode?: boolean;
}

/** Git calls a file binary at its first NUL, but one NUL in a comment must not take a program out of review. */
function formOf(path: string, { size, bytes }: Blob): SourceFile['form'] {
  const sample = new TextDecoder(encodingOf(bytes)).decode(bytes.subarray(0, 8000));
  const oddShare = (sample.match(/(?!\s)\p{Cc}|\ufffd/gu)?.length ?? 0) / sample.length;
  const isMedia = isNamedAsMedia(path) && !sample.startsWith('#!');
  const isBinary = isMedia ? oddShare > 0 : sample.includes('\0') && oddShare > 0.15;
  if (!isBinary) return size > MAX_BLOB_BYTES ? 'oversized' : 'text';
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
    hasByteOrderMark: /^(efbbbf|fffe|feff)/.test(bytes.toString('hex', 0, 3)),
    encoding: encodingOf(bytes),
  };
  if (form !== 'text' && form !== 'withheld') return file;

  const original = decodeText(bytes);
  const { text, secrets } = await maskSecrets(original, entry.path);
  if (isWithheld) {
    return {
      ...file,
      secrets: [...findEnvSecrets(original, entry.path), ...secrets],
      holdsCode: holdsCode(original, entry.path),
    };
  }
  const pointer = pointerKind(entry, original);
  const shown = withText({ ...file, secrets, pointer }, text);
  return isNotebook(entry.path) && !pointer ? asNotebook(shown, readNotebook(original)) : shown;
}

/** JSON's escapes can hide a secret from the search of the file, so the rows are searched too. */
async function asNotebook(file: SourceFile, notebook: Notebook): Promise<SourceFile> {
  const { text, secrets } = await maskSecrets(rowsAsText(notebook), file.path);
  const known = new Set(file.secrets.map(({ value }) => value));
  const further = secrets
    .filter(({ value }) => !known.has(value))
    .map((secret) => ({ ...secret, line: notebook.rows[secret.line - 1]?.line ?? 1 }));
  return withRows({ ...file, secrets: [...file.secrets, ...further] }, notebook, spelledOut(text));
}

export const rowsAsText = ({ rows }: Notebook): string => rows.map(({ text }) => `${text}\n`).join('');

function withRows(file: SourceFile, notebook: Notebook, text: string): SourceFile {
  const texts = splitLines(text);
  const rows = notebook.rows.map((row, index) => ({ ...row, text: texts[index] ?? '' }));
  const byLine = groupBy(rows, ({ line }) => line);
  const lines = file.lines.map((_, index) => (byLine.get(index + 1) ?? []).map(({ text }) => text).join(' '));
  return { ...file, lines, notebook: { ...notebook, rows } };
}

const withText = (file: SourceFile, text: string): SourceFile =>
  text === file.text ? file : { ...file, text, lines: splitLines(spelledOut(text)) };

/** Puts all of a file that can be shown through a further mask, which has to keep its line breaks. */
export function withMask(file: SourceFile, mask: (text: string) => string): SourceFile {
  const masked = withText(file, mask(file.text));
  return file.notebook ? withRows(masked, file.notebook, mask(rowsAsText(file.notebook))) : masked;
}

/** What is shown of a file, row by row. In a notebook, a line may have no row or many. */
export const shownRows = ({ notebook, lines }: SourceFile): Notebook['rows'] =>
  notebook?.rows ?? lines.map((text, index) => ({ line: index + 1, text }));
