import { posix } from 'node:path';
import { foldersAbove, nearestFirst } from '../../domain/paths.ts';
import { languageOf } from '../../infra/syntax/parser.ts';
import { cached, groupBy, memoize, unique } from '../../util/collections.ts';
import { isSharedFixtures, isTestCode } from '../roles.ts';
import { block, definedBy, everyTerm, part, statementsOf, type Term } from '../terms/term.ts';
import type { Code, RevisionReader } from '../versions.ts';
import { applyConfiguredTimeout } from './configured-timeout.ts';
import { addCase, declare } from './declarations.ts';
import { newCase, onCondition, type TestFile } from './model.ts';
import { Scope } from './scope.ts';
import { Walker } from './walk.ts';
import type { WalkContext } from './walk-context.ts';

const MAX_HELPER_FILES = 12;

/** The part of a file that is test code: all of it, or the tests that stand beside the code. */
export function testCodeIn({ version, framework, term }: Code): Term[] {
  if (isTestCode(version.path)) return term().parts;
  return framework.isTestItem && /test/.test(version.text) ? term().parts.filter(framework.isTestItem) : [];
}

export function productionCodeIn(code: Code | undefined): Term[] {
  const tests = new Set(code ? testCodeIn(code) : []);
  return code?.term().parts.filter((item) => !tests.has(item)) ?? [];
}

export const holdsTests = (code: Code | undefined): boolean =>
  code !== undefined && (isTestCode(code.version.path) || testCodeIn(code).length + code.doctests().length > 0);

/** The statements that stand outside any function, those of classes among them. */
export const definitionsIn = (items: Term[]): Term[] =>
  items.flatMap((one) => {
    if (one.kind === 'class') return definitionsIn(statementsOf(part(one, 1)));
    return one.kind === 'block' ? definitionsIn(one.parts) : one;
  });

function defineAll(items: Term[], scope: Scope, withValues: boolean): void {
  for (const one of definitionsIn(items)) {
    const { name, value } = definedBy(one);
    if (value.kind === 'function') scope.set(name, { value, home: scope });
    else if (one.kind === 'assign' && withValues) scope.bind(part(one, 0), scope.resolve(value));
  }
}

const testsAmong = cached((entries: ReadonlyMap<string, unknown>) => {
  const tests = [...entries.keys()].filter((path) => languageOf(path) && isTestCode(path));
  const stemOf = (path: string) => posix.basename(path.replace(/\/(index|mod|__init__)\.\w+$/, '')).replace(/\..*/, '');
  return {
    byFolder: groupBy(tests, posix.dirname),
    byStem: groupBy(tests, stemOf),
    byPackage: groupBy(tests, (path) => posix.basename(posix.dirname(path))),
  };
});

const mayNameAModule = (of: Term) => of.kind === 'import' || of.kind === 'class' || part(of, 0).text === 'require';

/** The parts of an import, a `require` or a class that may name another file. */
function modulesNamedBy(of: Term): Term[] {
  if (of.kind === 'import') return [of, ...of.parts];
  if (of.kind === 'class') return [of, ...part(of, 0).parts];
  return [part(of, 1)];
}

/** Reads the tests of one revision. */
export class Collector {
  /** `constants` are files outside the tests whose values only tests use. */
  constructor(
    private readonly side: RevisionReader,
    private readonly constants: readonly string[],
    private readonly untouched: ReadonlyMap<Code, number[]> = new Map(),
  ) {}

  /** A helper is known by its node, so each file is lowered once. */
  private readonly held = memoize((code: Code) => code.held(this.untouched.get(code)));

  /** `isAllTests` where the file's name does not say so. */
  async collect(file: Code, isAllTests = false): Promise<TestFile> {
    const code = this.held(file);
    const items = isAllTests ? code.term().parts : testCodeIn(code);
    const { framework, version } = code;
    const shared = new Scope();
    for (const helperFile of items.length > 0 ? await this.helperFilesOf(code) : []) {
      const home = new Scope(shared);
      defineAll(helperFile.term().parts, home, true);
      home.copyTo(shared, isTestCode(helperFile.version.path));
    }
    const scope = new Scope(shared);
    // Methods are called on objects that the walk does not follow, so they are known by name alone.
    defineAll(items, scope, false);

    const root = newCase('file', '', version.path, code.root);
    const walk = new Walker(framework, code.term());
    const context: WalkContext = { scope, test: root, blockers: [], exits: [], helpers: [] };
    if (!framework.collects(version.path))
      root.blockers.push(onCondition('is in a file whose name the runner does not collect', undefined, code.root));
    walk.apply(framework.file?.(code.term(), version.path) ?? {}, root);
    for (const fixtures of await this.codeAt(await this.fixturesAbove(version.path)))
      root.mocks.push(...(framework.mocksForAll?.(fixtures.term()) ?? []));
    walk.visit(
      block(items.flatMap((one) => (one.kind === 'if' && framework.isTestItem?.(one) ? part(one, 1).parts : one))),
      context,
    );
    for (const doctest of code.doctests()) declare(walk, doctest, context);
    walk.runDeferred();

    const helpersUsed = new Set(walk.helpersUsed);
    for (const one of definitionsIn(items)) {
      const { name, value } = definedBy(one);
      if (value.kind !== 'function' || helpersUsed.has(value.node)) continue;
      const test = addCase(root, 'helper', name, one.node);
      test.helper = value.node;
      walk.inline({ value, home: scope }, [], { ...context, test });
      walk.runDeferred();
    }
    await applyConfiguredTimeout(root, this.side);
    return { root, overrides: walk.overrides, helpersUsed };
  }

  private readonly definedNames = memoize(async (path: string) => {
    const text = (await this.side.at(path))?.text ?? '';
    const definitions =
      /\b(?:func(?:tion)?|def|fn|void|const|var|let|static(?= \w+:)|macro_rules!)\s+(?:\(.*?\)\s*)?(\w+)|^[\t ]?(?:(?:module\.)?exports\.)?(\w+)\s*(?::.*)?=|\b(?:final|static|async) [^=(\n]*?(\w+)\s*[=(]/gm;
    return [...text.matchAll(definitions)].map((found) => found[1] ?? found[2] ?? found[3] ?? '');
  });

  /** Other test code that defines a name which this file uses and does not define. */
  private async helperFilesOf({ version: { path }, term, framework }: Code): Promise<Code[]> {
    const { byFolder, byStem, byPackage } = await this.side.entries().then(testsAmong);
    const terms = everyTerm(term());
    const isDefinition = (one: Term) =>
      one.kind === 'function' || (one.kind === 'assign' && part(one, 1).kind !== 'call');
    const own = new Set(terms.filter(isDefinition).map((one) => definedBy(one).name));
    const names = unique(terms.filter(({ kind }) => kind === 'name' || kind === 'member').map(({ text }) => text));
    const used = new Set(names.filter((name) => !own.has(name)).map((name) => name.replace(/!$/, '')));
    const specifiers = terms
      .filter(mayNameAModule)
      .flatMap(modulesNamedBy)
      .map(({ text }) => text);
    const named = unique([
      ...specifiers.flatMap((text) => text.split(/[/.:]+/)),
      ...(path.endsWith('.java') ? used : []),
    ]);
    const isGo = path.endsWith('.go');
    const candidates = [
      ...(isGo ? (byFolder.get(posix.dirname(path)) ?? []) : []),
      ...named.flatMap(
        (word) => (isGo ? byPackage.get(word)?.filter((one) => !one.endsWith('_test.go')) : byStem.get(word)) ?? [],
      ),
      ...(await this.fixturesAbove(path)),
      ...this.constants,
    ];
    // `./cart` is the code under test, and not `cart.test.ts`.
    const isOtherSuite = (other: string) =>
      framework.collects(other) &&
      /\.\w+\./.test(posix.basename(other)) &&
      !this.constants.includes(other) &&
      !specifiers.some((text) => text.includes(posix.parse(other).name));
    const kin = unique(candidates).filter(
      (other) => other !== path && languageOf(other)?.family === languageOf(path)?.family && !isOtherSuite(other),
    );
    const useful = await Promise.all(
      kin.map(async (other) => ((await this.definedNames(other)).some((name) => used.has(name)) ? [other] : [])),
    );
    // The nearest comes last, so that its definitions win.
    return this.codeAt(nearestFirst(useful.flat(), path).slice(0, MAX_HELPER_FILES).reverse());
  }

  private async fixturesAbove(path: string): Promise<string[]> {
    const { byFolder } = await this.side.entries().then(testsAmong);
    return path.endsWith('.py')
      ? foldersAbove(path).flatMap((folder) => byFolder.get(folder)?.filter(isSharedFixtures) ?? [])
      : [];
  }

  private async codeAt(paths: string[]): Promise<Code[]> {
    return (await Promise.all(paths.map((path) => this.side.codeAt(path))))
      .filter((code) => code !== undefined)
      .map(this.held);
  }
}
