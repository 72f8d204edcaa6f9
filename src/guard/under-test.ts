// Whether the code that a test exercises has changed. In doubt it has, since that raises no signal.
import { posix } from 'node:path';
import { isTestSide, kindOf } from '../domain/paths.ts';
import { groupBy, memoize, once, surplus } from '../util/collections.ts';
import { everyTerm, keyOf, part, type Term } from './terms/term.ts';
import { holdsTests, productionCodeIn } from './tests/collect.ts';
import type { Code, FileVersions, RevisionReader } from './versions.ts';

const MAX_FILES_FOLLOWED = 150;
const EVERYTHING = '*';

const wordsOf = (text: string) => new Set(text.match(/[\w$]+(?:-\w+)*/g));

/** A file is named by its stem, or by its folder or crate where that is what gets imported. */
function handleOf(path: string): string {
  const crate = path.match(/([^/]+)\/src\/lib\.rs$/)?.[1];
  if (crate) return crate.replaceAll('-', '_');
  return /\.go$|(^|\/)(index|__init__|mod|lib|main)\.\w+$/.test(path)
    ? posix.basename(posix.dirname(path))
    : posix.basename(path).replace(/\..*/, '');
}

/** How a Rust test starts the project's own program. */
const startsAProgram = (words: Set<string>) =>
  [...words].some((word) => /^(cargo_bin|CARGO_BIN_EXE_|current_exe$|assert_cmd$|trycmd$|process$)/.test(word));

const productionIn = (code?: Code) =>
  productionCodeIn(code).filter(({ kind }) => kind !== 'import' && kind !== 'nothing');

/** The top-level names whose definitions changed, or that lean on one that did. */
export function changedNames({ code, before, after }: FileVersions): Set<string> {
  if ((before && !code.before) || (after && !code.after)) return new Set([EVERYTHING]);
  const [olds, news] = [productionIn(code.before), productionIn(code.after)];
  const fingerprint = (item: Term) =>
    everyTerm(item)
      .flatMap(({ marks = [] }) => marks.map(keyOf))
      .join() + keyOf(item);
  const nameOf = (item: Term) =>
    /^(function|class)$/.test(item.kind)
      ? item.text
      : item.kind === 'assign' && part(item, 0).kind === 'name' && part(item, 0).text !== 'default'
        ? part(item, 0).text
        : EVERYTHING;
  const changed = [...surplus(olds, news, fingerprint), ...surplus(news, olds, fingerprint)];
  // A method is reached through an interface or an operator, with no mention of its name.
  const names = new Set(
    changed.map((item) => (item.node?.field('receiver') || item.node?.field('trait') ? EVERYTHING : nameOf(item))),
  );
  const uses = news.map((item) => ({
    name: nameOf(item),
    words: wordsOf(item.node?.text ?? ''),
    isExport: /^(module\.)?exports?\b/.test(item.node?.text ?? ''),
  }));
  for (const name of names) for (const use of uses) if (use.words.has(name) && !use.isExport) names.add(use.name);
  // What changed is in the tests beside the code, or else in something that terms leave out, such as an import.
  if (names.size === 0 && !holdsTests(code.before) && !holdsTests(code.after)) names.add(EVERYTHING);
  return names;
}

export class CodeUnderTest {
  /** `changed` holds the files outside the tests whose behaviour may have changed. */
  constructor(
    private readonly head: RevisionReader,
    private readonly changed: FileVersions[],
    /** Types are what a type test exercises. */
    readonly typesMayDiffer: boolean,
  ) {}

  private readonly namesIn = memoize(changedNames);
  private readonly wordsIn = memoize(wordsOf);

  get anyChanged(): boolean {
    return this.changed.some((file) => this.namesIn(file).size > 0);
  }

  /** `source` is the test's own text, where only part of its file is of interest. */
  async changedFor(path: string, source?: () => string): Promise<boolean> {
    if (!this.anyChanged) return false;
    if (this.changed.some((file) => !file.code.after || kindOf(file.path) !== 'code')) return true;
    const reached = await this.reachedFrom(path);
    if (!reached || ![...reached.keys()].some((other) => !isTestSide(other))) return true;
    const own = source === undefined ? reached.get(path) : wordsOf(source());
    const runsAProgram = [...reached].some(([other, words]) => isTestSide(other) && startsAProgram(words));
    return this.changed.some((file) => {
      const names = reached.has(file.path) ? [...this.namesIn(file)] : [];
      const isMentioned = (name: string) =>
        own?.has(name) ||
        (name === 'main' && runsAProgram) ||
        [...reached].some(
          ([other, words]) => other !== file.path && other !== path && !isTestSide(other) && words.has(name),
        );
      return names.some((name) => name === EVERYTHING || isMentioned(name));
    });
  }

  private readonly index = once(async () => {
    const code = [...(await this.head.entries()).keys()].filter((path) => kindOf(path) === 'code');
    const programs = code.filter((path) => /(^|\/)(main|bin\/[^/]+)\.rs$/.test(path));
    return { byHandle: groupBy(code, handleOf), byFolder: groupBy(code, posix.dirname), programs };
  });

  /** Each file that the test may lead to, with its words. `undefined` where there are too many to tell. */
  private readonly reachedFrom = memoize(async (start: string) => {
    const { byHandle, byFolder, programs } = await this.index();
    const reached = new Map<string, Set<string>>();
    const queue = new Set([start]);
    for (const path of queue) {
      if (queue.size > MAX_FILES_FOLLOWED) return undefined;
      const text = (await this.head.at(path))?.text ?? '';
      const words = this.wordsIn(text);
      reached.set(path, words);
      const parent = /['"]\.\.?\/?['"]|\bsuper\b/.test(text)
        ? [posix.dirname(path), posix.dirname(posix.dirname(path))]
        : [];
      const folders = [
        ...parent,
        ...(path.endsWith('.go') ? [posix.dirname(path)] : []),
        ...(/(^|\/)tests\/.*\.rs$/.test(path) ? [path.replace(/(^|\/)tests\/.*/, '$1src')] : []),
      ];
      const next = [
        ...[...words].flatMap((word) => byHandle.get(word) ?? []),
        ...(path.endsWith('.rs') && isTestSide(path) && startsAProgram(words) ? programs : []),
        ...folders.flatMap((folder) => byFolder.get(folder) ?? []),
      ];
      for (const other of next) if (!/[._](test|spec)\.\w+$/.test(other)) queue.add(other);
    }
    return reached;
  });
}
