// The product's code that commits remove and add, in a form that ignores layout and comments.
import type { Location } from '../../domain/case.ts';
import { extensionOf, isNamedAsSource, isSample, isTestSide } from '../../domain/paths.ts';
import { changesOfEach, type Ends, editsOfEach } from '../../infra/git/bulk-diff.ts';
import type { FileChange } from '../../infra/git/diff.ts';
import { objectsHeld } from '../../infra/git/keep.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import { type Entry, MODES } from '../../infra/git/tree.ts';
import { COMMENT_OR_IMPORT } from '../../review/evidence/names.ts';

export interface CodeLine {
  path: string;
  line: number;
  tokens: string[];
  /** For an added line, the lines of the base that its edit removed. */
  replaces?: Location;
}

export interface CodeChange {
  removed: CodeLine[];
  added: CodeLine[];
}

export interface CommittedCode extends CodeChange {
  changesTests: boolean;
  /** The code beside the edits, by the base's numbers. */
  around: CodeLine[];
  /** By path, the lines of the changed files. */
  before: Map<string, string[]>;
  after: Map<string, string[]>;
}

/** Longer lines are generated. */
const MAX_LINE_LENGTH = 500;
const LINES_AROUND = 2;
const BESIDE_THE_PRODUCT =
  /(^|\/)((docs?|website|bench(es|marks?)?|ci|vendor|third_party|node_modules|\.\w+)\/|(setup\.py|build\.rs)$)|\.(d\.ts|pyi|gemspec|gradle(\.kts)?)$/i;
/** As in `test.c` and `Shop.Tests/`. Wider than a review's rule, since a mistake here only loses a case. */
const NAMED_FOR_TESTS = /(^|[/._ -])tests?[/._ -]/i;
const SETS_A_WARNING = /^\s*(#!?\[(allow|warn|deny|forbid|expect)\(|#\s*pragma\b.*\b(warning|diagnostic)|[@[]Suppress)/;
const SETS_A_VERSION = /version_*['"]?\s*[=: ]\s*['"]v?\d+\.\d[\w.+-]*['"]\W*$/i;
const GO_IMPORT = /^\s*((?!return )[\w.]+ )?"[\w./-]+"\s*$/;
const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
const SENTENCE = /\p{Ll}{2} \p{Ll}+ \p{Ll}{2}/u;
const WORDING = /[\p{L}\s.,:;?'"-]+/gu;
const TRAILING_COMMENT = /\s(\/\/|#|\/\*)\s.*/;
/** Without what formatters add, drop and swap: quotes, commas and semicolons. */
const TOKEN = /[\p{L}\p{N}_]+|[^\s'"`,;]/gu;

export const isTestCode = (path: string): boolean => isTestSide(path) || NAMED_FOR_TESTS.test(path);

const isProductCode = ({ path, before, after }: FileChange) =>
  isNamedAsSource(path) &&
  !(isTestCode(path) || isSample(path) || BESIDE_THE_PRODUCT.test(path)) &&
  ![before, after].some((entry) => entry?.mode === MODES.submodule);

/** `undefined` for a change of more than `maxFiles` such files, and for one whose files this clone lacks. */
export async function codeChangesOf(
  objects: ObjectStore,
  pairs: readonly Ends[],
  maxFiles: number,
): Promise<(CommittedCode | undefined)[]> {
  const everything = await changesOfEach(objects, pairs);
  const small = everything
    .map((files) => files?.filter(isProductCode))
    .map((files) => (files && files.length <= maxFiles ? files : undefined));
  const idsIn = (files: FileChange[] = []) =>
    files.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat());
  const held = await objectsHeld(objects, small.flatMap(idsIn));
  const changes = small.map((files) => (idsIn(files).every((id) => held.has(id)) ? files : undefined));
  const editsOf = await editsOfEach(
    objects,
    changes.flatMap((files = []) =>
      files.flatMap(({ before, after }) => (before && after ? [[before, after] as const] : [])),
    ),
  );

  const codeOf = async (files: FileChange[]) => {
    const change: Omit<CommittedCode, 'changesTests'> = {
      removed: [],
      added: [],
      around: [],
      before: new Map(),
      after: new Map(),
    };
    for (const { before, after } of files) {
      const [old, now] = [await linesOf(objects, before), await linesOf(objects, after)];
      if (before) change.before.set(before.path, old);
      if (after) change.after.set(after.path, now);
      const whole = { oldStart: 1, oldCount: old.length, newStart: 1, newCount: now.length };
      for (const { oldStart, oldCount, newStart, newCount } of before && after ? editsOf(before, after) : [whole]) {
        const [was, is] = [linesAt(old, oldStart, oldCount), linesAt(now, newStart, newCount)];
        if (before && after && (isRewrapped(was, is) || isReworded(was, is))) continue;
        const removed = before ? codeIn(before.path, was, oldStart) : [];
        const added = after ? codeIn(after.path, is, newStart) : [];
        change.removed = change.removed.concat(removed);
        if (before && removed.length + added.length > 0)
          change.around.push(...codeAround(before.path, old, oldStart, oldCount));
        const replaces =
          before && oldCount > 0
            ? { path: before.path, startLine: oldStart, endLine: oldStart + oldCount - 1 }
            : undefined;
        for (const line of added) change.added.push({ ...line, replaces });
      }
    }
    return change;
  };
  const all: (CommittedCode | undefined)[] = [];
  for (const [at, files] of changes.entries()) {
    const changesTests = everything[at]?.some(({ path }) => isTestCode(path)) ?? false;
    all.push(files && { ...(await codeOf(files)), changesTests });
  }
  return all;
}

async function linesOf(objects: ObjectStore, entry?: Entry): Promise<string[]> {
  if (!entry) return [];
  const text = (await objects.blob(entry.id)).bytes.toString();
  const blockComment = extensionOf(entry.path) === 'py' ? /""".*?"""|'''.*?'''/gs : /^[ \t]*\/\*.*?\*\//gms;
  return text.replace(blockComment, (comment) => comment.replace(/[^\n]+/g, '')).split('\n');
}

const linesAt = (lines: string[], start: number, count: number) => lines.slice(start - 1, start - 1 + count);
const tokensIn = (text: string): string[] => text.replace(TRAILING_COMMENT, '').match(TOKEN) ?? [];

/** Judged with the lines that hold only a bracket, which a formatter makes and `codeIn` drops. */
const isRewrapped = (was: string[], is: string[]) =>
  was.length !== is.length && was.flatMap(tokensIn).join(' ') === is.flatMap(tokensIn).join(' ');

const withoutWording = (text: string) =>
  text.replace(STRING, (string) => (SENTENCE.test(string) ? `…${string.replace(WORDING, '')}` : string));

/** Only the wording of messages differs. */
const isReworded = (was: string[], is: string[]) =>
  was.length === is.length &&
  was.every((text, at) => {
    const other = is[at] ?? '';
    const isShort = Math.max(text.length, other.length) <= MAX_LINE_LENGTH;
    return isShort && text !== other && withoutWording(text) === withoutWording(other);
  });

const codeIn = (path: string, lines: string[], start: number): CodeLine[] =>
  lines.flatMap((text, index) => {
    if (text.length > MAX_LINE_LENGTH || COMMENT_OR_IMPORT.test(text) || !/[\p{L}\p{N}]/u.test(text)) return [];
    const isSetting =
      SETS_A_WARNING.test(text) || SETS_A_VERSION.test(text) || (path.endsWith('.go') && GO_IMPORT.test(text));
    return isSetting ? [] : { path, line: start + index, tokens: tokensIn(text) };
  });

function codeAround(path: string, lines: string[], start: number, count: number): CodeLine[] {
  const [first, end] = [Math.max(1, start - LINES_AROUND), start + count];
  return [
    ...codeIn(path, linesAt(lines, first, start - first), first),
    ...codeIn(path, linesAt(lines, end, LINES_AROUND), end),
  ];
}
