// The account of what has been read. A stretch of a file is owed to a pass until that pass completes on it.

import { globMatcher, isLockFile } from '../../domain/paths.ts';
import { type Coverage, type FileCoverage, GENERAL_PASS } from '../../domain/receipt.ts';
import type { FileRecord, FinishedPass } from '../../domain/state.ts';
import type { Omission } from '../../infra/git/unsnapshotted.ts';
import { groupBy, sum } from '../../util/collections.ts';
import { joined, lengthOf, type Span, without } from '../../util/spans.ts';
import type { ChangedFile } from './change.ts';
import { namesChanged } from './contact.ts';
import { LISTED } from './listing.ts';
import type { FileSymbols } from './symbols.ts';
import { type Part, spanIn, type Unit } from './units.ts';

/** One pass over one unit. */
export interface Reading {
  pass: string;
  stretches: FinishedPass['stretches'];
  /** Why the unit does not count as read. */
  failure?: string;
}

/** A file that nobody has read. `part` is missing where there is nothing to show a model. */
export function unreadRecord(file: ChangedFile, part?: Part, found?: FileSymbols): FileRecord {
  const { path, kind, before, after, edits, version, changedBytes, skipped } = file;
  return {
    path,
    ...(kind === 'renamed' && { oldPath: before?.path }),
    change: kind,
    addedLines: sum(edits.map(({ newCount }) => newCount)),
    removedLines: sum(edits.map(({ oldCount }) => oldCount)),
    version,
    changedBytes,
    skipped,
    caveat: caveatOf(file, part),
    length: part ? spanIn(part)[1] : 0,
    owed: part && { [GENERAL_PASS]: [spanIn(part)] },
    ...namesChanged(file, found),
    ...([before, after].some((side) => side?.secrets.length) && { holdsSecrets: true }),
  };
}

function caveatOf({ path, after, skipped }: ChangedFile, part?: Part): string | undefined {
  if (skipped && part) return 'a model is given a summary';
  if (skipped && isLockFile(path) && after?.form === 'oversized') return 'too large to summarise';
  return !skipped && after?.notebook ? 'notebook: its outputs were summed up' : undefined;
}

export const stretchesOf = (unit: Unit): Reading['stretches'] =>
  unit.map((part) => ({ path: part.file.path, span: spanIn(part) }));

const byPath = (readings: readonly Reading[]) =>
  groupBy(
    readings.flatMap(({ stretches, pass, failure }) => stretches.map((stretch) => ({ ...stretch, pass, failure }))),
    ({ path }) => path,
  );

/** Strikes off what was read, and enters what a pass failed on. */
export function settle(records: readonly FileRecord[], readings: readonly Reading[]): FileRecord[] {
  const tried = byPath(readings);
  return records.map((record) => {
    const owed = new Map(Object.entries(record.owed ?? {}));
    for (const [pass, all] of groupBy(tried.get(record.path) ?? [], ({ pass }) => pass)) {
      const spans = (hasFailed: boolean): Span[] =>
        all.filter(({ failure }) => (failure !== undefined) === hasFailed).map(({ span }) => span);
      owed.set(pass, joined([...without(owed.get(pass) ?? [], spans(false)), ...spans(true)]));
    }
    const left = [...owed].filter(([, spans]) => spans.length > 0);
    return { ...record, owed: left.length > 0 ? Object.fromEntries(left) : undefined };
  });
}

/** Work that the head does not hold is unread, whatever became of the version that it does hold. */
export function withOmissions(
  coverage: Coverage,
  omissions: readonly Omission[] = [],
  exclude: readonly string[],
): Coverage {
  const isListed = globMatcher(exclude);
  const files = new Map(coverage.files.map((file) => [file.path, file]));
  for (const { path, reason, change } of omissions) {
    const file = files.get(path) ?? { path, change, addedLines: 0, removedLines: 0 };
    const isExcluded = isListed(path) || isListed(`${path}/*`);
    files.set(path, { ...file, status: isExcluded ? 'excluded' : 'unreviewed', reason: isExcluded ? LISTED : reason });
  }
  return { ...coverage, files: [...files.values()] };
}

/** `records` are settled, and `readings` are this run's. */
export function measureCoverage(
  records: readonly FileRecord[],
  readings: readonly Reading[],
  whyUntried?: string,
): Coverage {
  const tried = byPath(readings.filter(({ pass }) => pass === GENERAL_PASS));
  const shareRead = ({ owed, length, skipped }: FileRecord) =>
    skipped ? 0 : 1 - lengthOf(owed?.[GENERAL_PASS] ?? []) / length;

  const statusOf = (record: FileRecord): Pick<FileCoverage, 'status' | 'reason'> => {
    const { path, skipped, caveat } = record;
    if (skipped) return { ...skipped, reason: caveat ? `${skipped.reason}; ${caveat}` : skipped.reason };
    const share = shareRead(record);
    if (share === 1) return { status: tried.has(path) ? 'reviewed' : 'carried', reason: caveat };
    return {
      status: share > 0 ? 'partial' : 'unreviewed',
      reason: tried.get(path)?.find(({ failure }) => failure)?.failure ?? whyUntried,
    };
  };

  const counted = records.filter(({ skipped }) => skipped?.status !== 'excluded');
  return {
    changedBytes: sum(counted.map(({ changedBytes }) => changedBytes)),
    reviewedBytes: sum(counted.map((record) => Math.floor(record.changedBytes * shareRead(record)))),
    files: records.map((record) => {
      const { path, oldPath, change, addedLines, removedLines } = record;
      return { path, ...(oldPath && { oldPath }), change, addedLines, removedLines, ...statusOf(record) };
    }),
  };
}
