import { groupBy, sum } from '../domain/collections.ts';
import type { Coverage, FileCoverage } from '../domain/receipt.ts';
import { byteLength } from '../domain/text.ts';
import { MODES } from '../git/tree.ts';
import type { ChangedFile } from './change.ts';
import type { Part, Unit } from './units.ts';

export interface Reading {
  unit: Unit;
  /** Why the unit does not count as read. */
  failure?: string;
}

const bytesChangedIn = (parts: Part[]) =>
  sum(
    parts
      .flatMap(({ rows }) => rows)
      .map(({ mark, text }) => (mark === '+' || mark === '-' ? byteLength(text) + 1 : 0)),
  );

export function measureCoverage(files: readonly ChangedFile[], readings: readonly Reading[]): Coverage {
  const parts = readings.flatMap(({ unit, failure }) => unit.map((part) => ({ ...part, failure })));
  const partsByFile = groupBy(parts, ({ file }) => file);
  let reviewedBytes = 0;

  const statusOf = (file: ChangedFile): Pick<FileCoverage, 'status' | 'reason'> => {
    if (file.skipped) return file.skipped;
    const all = partsByFile.get(file) ?? [];
    const read = all.filter(({ failure }) => failure === undefined);
    if (read.length === 0 || read.length < all.length) {
      reviewedBytes += Math.min(file.changedBytes, bytesChangedIn(read));
      return {
        status: read.length > 0 ? 'partial' : 'unreviewed',
        reason: all.find(({ failure }) => failure)?.failure,
      };
    }
    reviewedBytes += file.changedBytes;
    return { status: 'reviewed', reason: limitOfReading(file) };
  };

  const listed = files.map((file) => ({
    path: file.path,
    ...(file.kind === 'renamed' && { oldPath: file.before?.path }),
    change: file.kind,
    addedLines: sum(file.edits.map(({ newCount }) => newCount)),
    removedLines: sum(file.edits.map(({ oldCount }) => oldCount)),
    ...statusOf(file),
  }));
  const counted = files.filter(({ skipped }) => skipped?.status !== 'excluded');
  return { changedBytes: sum(counted.map(({ changedBytes }) => changedBytes)), reviewedBytes, files: listed };
}

const limitOfReading = ({ after }: ChangedFile) =>
  after?.mode === MODES.submodule ? 'submodule: the commit id was read, not the code behind it' : undefined;
