import type { LineRange, Side } from '../domain/citation.ts';
import { sum } from '../domain/collections.ts';
import { globMatcher } from '../domain/paths.ts';
import type { ChangeKind } from '../domain/receipt.ts';
import { byteLength } from '../domain/text.ts';
import type { Edit } from '../git/diff.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Pin } from '../git/pin.ts';
import { MODES } from '../git/tree.ts';
import { isCredentialFile } from '../secrets/credential-files.ts';
import { KnownSecrets } from '../secrets/known-secrets.ts';
import { maskText } from '../secrets/mask.ts';
import { Revision } from './revision.ts';
import { type Skipped, wasUnread, whySkipped } from './skipping.ts';
import type { SourceFile } from './source-file.ts';

export interface ChangedFile {
  path: string;
  kind: ChangeKind;
  before?: SourceFile;
  after?: SourceFile;
  edits: Edit[];
  changedBytes: number;
  skipped?: Skipped;
}

/** `base` is the merge base: the side that the diff starts from. */
export interface Change extends Record<Side, Revision> {
  /** Where guidance comes from. */
  baseTip: Revision;
  objects: ObjectStore;
  files: ChangedFile[];
  /** Masks text that does not come from a file: a commit message, or what a model wrote. */
  mask(text: string): Promise<string>;
}

export async function loadChange(objects: ObjectStore, pin: Pin, exclude: readonly string[]): Promise<Change> {
  const hidden = { secrets: new KnownSecrets(), paths: new Set<string>() };
  const open = (id: string) => Revision.open(objects, id, hidden);
  const [changes, editsBetween, base, head, baseTip] = await Promise.all([
    objects.changes(pin.mergeBase, pin.head),
    objects.edits(pin.mergeBase, pin.head),
    open(pin.mergeBase),
    open(pin.head),
    open(pin.base),
  ]);

  for (const { path, before } of changes) {
    const names = [path, before?.path ?? path];
    if (names.some(isCredentialFile)) for (const name of names) hidden.paths.add(name);
  }
  await Promise.all(
    changes.flatMap(({ before, after }) => [
      before && base.learnSecrets(before.path),
      after && head.learnSecrets(after.path),
    ]),
  );

  const isExcluded = globMatcher(exclude);
  const files = changes.map(async (change): Promise<ChangedFile> => {
    const [before, after] = await Promise.all([
      change.before && base.read(change.before.path),
      change.after && head.read(change.path),
    ]);
    const skipped = whySkipped(before, after, isExcluded);
    const start = !skipped && after && wasUnread(before, isExcluded) ? undefined : before;
    const edits =
      start && after && [start, after].every(isDiffable) ? await editsBetween(start, after) : replacement(start, after);
    const kind = !before ? 'added' : !after ? 'deleted' : before.path === after.path ? 'modified' : 'renamed';
    const changedBytes =
      skipped?.status === 'unreviewed' ? ((after ?? before)?.size ?? 0) : bytesOf(edits, before, after);
    return { path: change.path, kind, before, after, edits, changedBytes, skipped };
  });
  const mask = async (text: string) => hidden.secrets.mask(await maskText(text));
  return { objects, base, head, baseTip, files: await Promise.all(files), mask };
}

const isDiffable = ({ form, mode }: SourceFile) => form === 'text' && mode !== MODES.submodule;

function replacement(before?: SourceFile, after?: SourceFile): Edit[] {
  const [oldCount, newCount] = [before?.lines.length ?? 0, after?.lines.length ?? 0];
  return oldCount + newCount === 0 || before?.id === after?.id
    ? []
    : [{ oldStart: 1, oldCount, newStart: 1, newCount }];
}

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
