import type { LineRange, Side } from '../domain/citation.ts';
import { sum } from '../domain/collections.ts';
import { globMatcher, isLockFile, kindOf } from '../domain/paths.ts';
import type { ChangeKind } from '../domain/receipt.ts';
import { byteLength, formatBytes } from '../domain/text.ts';
import { MOST_BLOB_BYTES } from '../git/blob-reader.ts';
import type { Edit } from '../git/diff.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Pin } from '../git/pin.ts';
import { MODES } from '../git/tree.ts';
import { isCredentialFile } from '../secrets/credential-files.ts';
import { maskText, maskValues } from '../secrets/mask.ts';
import { Revision } from './revision.ts';
import type { SourceFile } from './source-file.ts';

export interface ChangedFile {
  path: string;
  kind: ChangeKind;
  before?: SourceFile;
  after?: SourceFile;
  edits: Edit[];
  changedBytes: number;
  /** Why no model is shown it. An `unreviewed` file keeps the change from being approved. */
  skipped?: { status: 'excluded' | 'unreviewed'; reason: string };
}

/** `base` is the merge base: the side that the diff starts from. */
export interface Change extends Record<Side, Revision> {
  objects: ObjectStore;
  files: ChangedFile[];
  /** The values in the change's credential files. */
  knownSecrets: ReadonlySet<string>;
}

export async function loadChange(objects: ObjectStore, pin: Pin, exclude: readonly string[]): Promise<Change> {
  const knownSecrets = new Set<string>();
  const [changes, editsBetween, base, head] = await Promise.all([
    objects.changes(pin.mergeBase, pin.head),
    objects.edits(pin.mergeBase, pin.head),
    Revision.open(objects, pin.mergeBase, knownSecrets),
    Revision.open(objects, pin.head, knownSecrets),
  ]);

  // These come first, so that their values are masked in every file read after them.
  const credentialFiles = changes.flatMap(({ before, after }) => [
    before && isCredentialFile(before.path) ? base.read(before.path) : undefined,
    after && isCredentialFile(after.path) ? head.read(after.path) : undefined,
  ]);
  for (const file of await Promise.all(credentialFiles))
    for (const { value } of file?.secrets ?? []) knownSecrets.add(value);

  const isExcluded = globMatcher(exclude);
  const files = changes.map(async (change): Promise<ChangedFile> => {
    const [before, after] = await Promise.all([
      change.before && base.read(change.before.path),
      change.after && head.read(change.path),
    ]);
    const hasBothTexts = before?.form === 'text' && after?.form === 'text';
    const edits =
      hasBothTexts && !isPointer(before, after) ? await editsBetween(before, after) : replacement(before, after);
    const skipped = whySkipped(before, after, isExcluded);
    const kind = !before ? 'added' : !after ? 'deleted' : before.path === after.path ? 'modified' : 'renamed';
    const changedBytes =
      skipped?.status === 'unreviewed' ? ((after ?? before)?.size ?? 0) : bytesOf(edits, before, after);
    return { path: change.path, kind, before, after, edits, changedBytes, skipped };
  });
  return { objects, base, head, files: await Promise.all(files), knownSecrets };
}

const isPointer = (...files: SourceFile[]) => files.some(({ mode }) => mode === MODES.submodule);

function replacement(before?: SourceFile, after?: SourceFile): Edit[] {
  const [oldCount, newCount] = [before?.lines.length ?? 0, after?.lines.length ?? 0];
  return oldCount + newCount === 0 || before?.id === after?.id
    ? []
    : [{ oldStart: 1, oldCount, newStart: 1, newCount }];
}

function whySkipped(
  before: SourceFile | undefined,
  after: SourceFile | undefined,
  isExcluded: (path: string) => boolean,
): ChangedFile['skipped'] {
  const sides = [before, after].filter((side) => side !== undefined);
  const latest = after ?? before;
  const excluded = (reason: string) => ({ status: 'excluded', reason }) as const;
  const unreviewed = (reason: string) =>
    ({ status: 'unreviewed', reason: `${reason}, or list it under \`exclude\`` }) as const;

  // Both names must match: moving a file into an excluded folder does not hide it.
  if (sides.every(({ path }) => isExcluded(path))) return excluded('listed under `exclude`');
  if (sides.every(({ path }) => isLockFile(path))) return excluded('lock file');
  if (sides.every(({ form }) => form === 'withheld')) return excluded('credential file, withheld from models');
  if (before?.form === 'withheld' && after) {
    const reason = 'renamed from a credential file, so withheld from models';
    return kindOf(after.path) === 'code' ? unreviewed(`${reason}; split the rename from the edit`) : excluded(reason);
  }
  if (latest?.form === 'binary') {
    const isUnreadableSource = after?.looksLikeSource && before?.id !== after.id;
    return isUnreadableSource ? unreviewed('holds NUL bytes, as UTF-16 does; save it as UTF-8') : excluded('binary');
  }
  if (sides.some(({ form }) => form === 'oversized') && before?.id !== after?.id) {
    return unreviewed(`larger than ${formatBytes(MOST_BLOB_BYTES)}; make it smaller`);
  }
  return undefined;
}

/** A file that was a credential file before its rename still holds what it held. */
export const isWithheld = ({ files }: Change, path: string): boolean =>
  isCredentialFile(path) || files.some((file) => file.path === path && file.before?.form === 'withheld');

/** Masks text that does not come from a file: a commit message, or what a model wrote. */
export const maskFor = async ({ knownSecrets }: Change, text: string): Promise<string> =>
  maskValues(await maskText(text), knownSecrets);

/** The lines that the change adds (`head`) or removes (`base`). */
export function changedRanges({ edits }: Pick<ChangedFile, 'edits'>, side: Side): LineRange[] {
  return edits
    .map(
      (edit) => (side === 'head' ? [edit.newStart, edit.newCount] : [edit.oldStart, edit.oldCount]) as [number, number],
    )
    .flatMap(([startLine, lines]) => (lines > 0 ? [{ startLine, endLine: startLine + lines - 1 }] : []));
}

export function changedLines(file: Pick<ChangedFile, 'edits' | 'before' | 'after'>, side: Side): string[] {
  const lines = (side === 'head' ? file.after : file.before)?.lines ?? [];
  return changedRanges(file, side).flatMap(({ startLine, endLine }) => lines.slice(startLine - 1, endLine));
}

export const isAddedLine = ({ edits }: ChangedFile, line: number): boolean =>
  edits.some(({ newStart, newCount }) => newStart <= line && line < newStart + newCount);

function bytesOf(edits: Edit[], before?: SourceFile, after?: SourceFile): number {
  const lines = (['base', 'head'] as const).flatMap((side) => changedLines({ edits, before, after }, side));
  return sum(lines.map((line) => byteLength(line) + 1));
}
