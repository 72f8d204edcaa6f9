// Writes down the change for people to read, from the very files that the review masked.
import {
  type CommitNote,
  type DiffEntry,
  type DiffIndex,
  type FileText,
  MAX_COMMITS_NOTED,
  type UnreadLines,
} from '../domain/diff.ts';
import type { FileRecord } from '../domain/state.ts';
import { readLog } from '../infra/git/log.ts';
import type { Entry } from '../infra/git/tree.ts';
import { cached } from '../util/collections.ts';
import { digest } from '../util/digest.ts';
import { clip, formatBytes } from '../util/text.ts';
import type { Change, ChangedFile } from './evidence/change.ts';
import { describeFile, diffRows } from './evidence/diff-rows.ts';
import type { SourceFile } from './evidence/source-file.ts';
import type { Plan } from './plan/plan.ts';

const MAX_SKIPPED_BYTES = 1_000_000;

export interface DiffSink {
  index(receiptId: string): Promise<DiffIndex | undefined>;
  saveIndex(receiptId: string, index: DiffIndex): Promise<void>;
  /** Those of the ids that have no text yet. */
  missing(textIds: string[]): Promise<Set<string>>;
  saveTexts(texts: [id: string, text: FileText][]): Promise<void>;
}

/** Opens only the files whose text is not stored yet, so a push to a huge change costs what the push does. */
export async function recordDiff(sink: DiffSink, receiptId: string, plan: Plan, records: FileRecord[]): Promise<void> {
  const { change, mode, ledger } = plan;
  const earlier = mode === 'reused' && ledger ? await sink.index(ledger.receiptId) : undefined;
  const isNoted = earlier && ledger?.head === change.head.id && ledger.mergeBase === change.base.id;
  const commits = isNoted ? earlier.commits : await commitsOf(change);
  if (earlier) return sink.saveIndex(receiptId, { ...earlier, commits });

  const index = await indexOf(change, records);
  // First, so that the upkeep drops no text that is found to be there.
  await sink.saveIndex(receiptId, { ...index, commits });
  const missing = await sink.missing(index.files.map(({ textId }) => textId));
  const wanted = change.listed.filter(({ version }) => missing.has(textIdOf(version, index.masking)));
  const texts = (await change.load(wanted)).map(
    async (file): Promise<[string, FileText]> => [textIdOf(file.version, index.masking), await textOf(change, file)],
  );
  await sink.saveTexts(await Promise.all(texts));
}

const textIdOf = (version: string, masking: string) => digest(version, masking).slice(0, 24);
const nameOf = (side?: Entry) => side && digest(side.path, side.mode, side.id).slice(0, 12);

/** `records` say what is left to read of each listed file. */
export async function indexOf(change: Change, records: FileRecord[]): Promise<Omit<DiffIndex, 'commits'>> {
  const masking = await change.head.maskingId();
  const byPath = new Map(records.map((record) => [record.path, record]));
  const files = change.listed.map(async (listed): Promise<DiffEntry[]> => {
    const record = byPath.get(listed.path);
    if (!record) return [];
    const { path, oldPath, addedLines, removedLines, owed, skipped } = record;
    const [file] = owed && !skipped ? await change.load([listed]) : [];
    return [
      {
        ...{ path, oldPath, change: record.change, addedLines, removedLines },
        ...{ textId: textIdOf(listed.version, masking), before: nameOf(listed.before), after: nameOf(listed.after) },
        unread: file && unreadIn(file, owed),
      },
    ];
  });
  return { files: (await Promise.all(files)).flat(), masking };
}

/** A line counts as unread where any of it is. */
function unreadIn(file: ChangedFile, owed: FileRecord['owed'] = {}): UnreadLines[] {
  const rows = diffRows(file).filter(({ mark }) => mark === '+' || mark === '-');
  const stretches: UnreadLines[] = [];
  for (const [pass, spans] of Object.entries(owed)) {
    for (const { mark, line, from, until } of rows) {
      if (!spans.some(([start, end]) => from < end && start < until)) continue;
      const [side, last] = [mark === '-' ? ('base' as const) : ('head' as const), stretches.at(-1)];
      if (last?.pass === pass && last.side === side && line <= last.endLine + 1) last.endLine = line;
      else stretches.push({ pass, side, startLine: line, endLine: line });
    }
  }
  return stretches;
}

export async function textOf({ head }: Change, file: ChangedFile): Promise<FileText> {
  const sides = [file.before, file.after].filter((side) => side !== undefined);
  const latest = sides.at(-1);
  const hidden = sides.find((side) => side.form === 'oversized' || (side === latest && side.form !== 'text'));
  if (hidden) return { lines: [], edits: [], description: `${file.kind}; ${hidden.form}, so not shown` };
  if (file.skipped && sides.some(({ size }) => size > MAX_SKIPPED_BYTES)) {
    const description = `${file.kind}; larger than ${formatBytes(MAX_SKIPPED_BYTES)} and not reviewed, so not kept`;
    return { lines: [], edits: [], description };
  }
  // A secret may have been learnt since the file was opened.
  const linesOf = async (side?: SourceFile) => (side ? (await head.maskFile(side)).lines : []);
  const [before, lines] = [await linesOf(file.before), await linesOf(file.after)];
  const edits = file.edits.map(({ oldStart, oldCount, newStart, newCount }) => ({
    ...{ newStart, newCount },
    removed: before.slice(oldStart - 1, oldStart - 1 + oldCount),
  }));
  return { lines, edits, description: describeFile(file) };
}

/** Asked for early, it keeps git's work from coming after the last reply. */
export const logOf = cached(({ objects: { repository }, base, head }: Change) =>
  readLog(repository, base.id === repository.emptyTree ? [head.id] : [head.id, `^${base.id}`], MAX_COMMITS_NOTED),
);

async function commitsOf(change: Change): Promise<CommitNote[]> {
  const commits = (await logOf(change)).toReversed();
  const subjects = (await change.mask(commits.map(({ subject }) => subject).join('\n'))).split('\n');
  return commits.map(({ id }, index) => ({ id, subject: clip(subjects[index] ?? '', 200) }));
}
