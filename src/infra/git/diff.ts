import { decodePath, type Entry } from './tree.ts';

/** An added file has no `before`, a deleted one no `after`. */
export interface FileChange {
  path: string;
  before?: Entry;
  after?: Entry;
}

/** A run of removed and added lines. Starts count from 1; an empty run starts at the line that follows it. */
export interface Edit {
  oldStart: number;
  oldCount: number;
  newStart: number;
  newCount: number;
}

/** Reads `git diff-tree --raw -z`. */
export function parseRawDiff(output: Buffer): FileChange[] {
  const fields = output.toString('latin1').split('\0').values();
  const nextPath = () => decodePath(fields.next().value ?? '');
  const changes: FileChange[] = [];
  for (const header of fields) {
    if (!header) break;
    const [oldMode = '', newMode = '', oldId = '', newId = '', status = ''] = header.slice(1).split(' ');
    const oldPath = nextPath();
    const path = status.startsWith('R') ? nextPath() : oldPath;
    changes.push({
      path,
      ...(status !== 'A' && { before: { path: oldPath, mode: oldMode, id: oldId } }),
      ...(status !== 'D' && { after: { path, mode: newMode, id: newId } }),
    });
  }
  return changes;
}

export const blobPair = (before: Entry, after: Entry): string => `${before.id}..${after.id}`;

/**
 * Reads a `-U0 --full-index` patch into edits by `blobPair`, which spares parsing quoted file names. With no context
 * every line of content starts with `+`, `-` or `\`, so none can pose as a header.
 */
export function parseEdits(patch: Buffer): Map<string, Edit[]> {
  const byPair = new Map<string, Edit[]>();
  let edits: Edit[] = [];
  const headers = /\n(?:index (\w+\.\.\w+)|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)/g;
  for (const [, pair, oldAt, removed = '1', newAt, added = '1'] of patch.toString('latin1').matchAll(headers)) {
    if (pair) {
      edits = [];
      byPair.set(pair, edits);
      continue;
    }
    const [oldCount, newCount] = [Number(removed), Number(added)];
    edits.push({
      oldStart: Number(oldAt) + Number(oldCount === 0),
      oldCount,
      newStart: Number(newAt) + Number(newCount === 0),
      newCount,
    });
  }
  return byPair;
}

/** Where an old line is after the edits. One that was removed is where its replacement starts. */
export function followLine(edits: readonly Edit[], line: number): { line: number; isKept: boolean } {
  const edit = edits.findLast(({ oldStart }) => oldStart <= line);
  if (!edit) return { line, isKept: true };
  const past = line - edit.oldStart - edit.oldCount;
  if (past >= 0) return { line: edit.newStart + edit.newCount + past, isKept: true };
  return { line: edit.newStart + Math.max(0, Math.min(line - edit.oldStart, edit.newCount - 1)), isKept: false };
}
