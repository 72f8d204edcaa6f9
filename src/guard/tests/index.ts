import type { GuardFindings, Signal, Unjudged } from '../../domain/signal.ts';
import { isCommentType } from '../../infra/syntax/tree.ts';
import { groupBy, surplus, unique } from '../../util/collections.ts';
import { holdsTypeTests, isSharedFixtures, isTestCode, testsTypes } from '../roles.ts';
import { inputsHardCoded } from '../special-casing.ts';
import { definedBy, everyTerm, keyOf, part, type Term } from '../terms/term.ts';
import { literalsIn } from '../terms/values.ts';
import { isSnapshot } from '../test-data.ts';
import type { CodeUnderTest } from '../under-test.ts';
import { type Code, type FileVersions, placeOf, type RevisionReader, type RevisionReaders } from '../versions.ts';
import { Collector, definitionsIn, holdsTests } from './collect.ts';
import { compareTests } from './compare.ts';
import { groupsOf } from './groups.ts';
import { type ChangeContext, lineage, type TestCase, type TestFile, termsOf } from './model.ts';
import { untouchedTests } from './untouched.ts';
import { quote } from './wording.ts';

const MAX_UNCHANGED_TESTS = 40;

/** Compares the tests in the changed files, and those that take a limit from a changed constant. */
export async function checkTests(
  files: FileVersions[],
  sides: RevisionReaders,
  underTest: CodeUnderTest,
  unread: FileVersions[],
): Promise<GuardFindings> {
  const { users, constants } = await usersOfChangedConstants(files, sides.after);
  const changed = new Set(files.map(({ path }) => path));
  const unchanged = await Promise.all(
    users
      .filter((path) => !changed.has(path))
      .map(async (path) => ({
        path,
        code: { before: await sides.before.codeAt(path), after: await sides.after.codeAt(path) },
      })),
  );

  const byOldPath = new Map(files.map((file) => [file.before?.path, file.path]));
  const byPath = new Map(files.map((file) => [file.path, file]));
  const around: ChangeContext = {
    snapshotsChanged: [...files, ...unread].some(({ path, after }) => after && isSnapshot(path)),
    pathNow: (path) => byOldPath.get(path) ?? path,
    codeChanged: async (test) =>
      (underTest.typesMayDiffer &&
        test.assertions.every(({ node }) => testsTypes(node?.text ?? '') || holdsTypeTests(test.path))) ||
      underTest.changedFor(test.path, () => sourceAround(test)),
    anyCodeChanged: () => underTest.anyChanged,
    commentsIn: (path) => byPath.get(path)?.code.after?.root.copy().findAll(isCommentType) ?? [],
  };
  // A constant that changed can reach any test.
  const untouched = constants.length > 0 ? undefined : untouchedTests([...files, ...unread]);
  const withTests = [...files, ...unchanged].filter(({ code }) => holdsTests(code.before) || holdsTests(code.after));
  const compared: GuardFindings[] = [];
  for (const group of groupsOf(withTests)) {
    const { before, after, unknown } = await collectAll(group, sides, constants, untouched);
    compared.push(await compareTests(before, after, around), { signals: [], unknown });
  }

  const production = files.filter(({ path }) => !isTestCode(path));
  const hardCoded = await inputsHardCoded(production, sides.before, async (paths) => {
    const codes = await Promise.all(paths.slice(0, MAX_UNCHANGED_TESTS).map((path) => sides.before.codeAt(path)));
    const whole = new Collector(sides.before, constants);
    return Promise.all(codes.flatMap((code) => (code ? whole.collect(code) : [])));
  });
  return {
    signals: [
      ...compared.flatMap(({ signals }) => signals),
      ...hardCoded,
      ...(underTest.anyChanged ? [] : files.flatMap((file) => unitsRedefined(file, untouched))),
    ],
    unknown: compared.flatMap(({ unknown }) => unknown),
  };
}

async function collectAll(
  files: FileVersions[],
  sides: RevisionReaders,
  constants: string[],
  untouched?: Map<Code, number[]>,
) {
  const collectors = {
    before: new Collector(sides.before, constants, untouched),
    after: new Collector(sides.after, constants, untouched),
  };
  const isAllNew = !files.some(({ code }) => holdsTests(code.before));
  const unknown: Unjudged[] = [];
  const [before, after]: [TestFile[], TestFile[]] = [[], []];
  for (const { path, code } of files) {
    // With no old test to compare, a new one matters only if it stops others.
    if (isAllNew && code.after?.framework.mayOverride?.test(code.after.version.text) === false) continue;
    // A test file that was renamed out of the tests still holds them.
    const wasTestFile = code.before && isTestCode(code.before.version.path);
    try {
      const [old, now] = [
        code.before && (await collectors.before.collect(code.before)),
        code.after && (await collectors.after.collect(code.after, wasTestFile)),
      ];
      if (old) before.push(old);
      if (now) after.push(now);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      unknown.push({ path, reason: 'its tests are too many or too deeply nested to follow' });
    }
  }
  return { before, after, unknown };
}

/** The names that a test, its helpers and the hooks beside it use. */
function sourceAround(test: TestCase): string {
  const cases = lineage(test).flatMap((one) => [one, ...one.children.filter(({ role }) => role === 'hook')]);
  const terms = cases.flatMap(termsOf).flatMap(everyTerm);
  return [test.node?.text, ...terms.map(({ text }) => text)].join(' ');
}

const constantsIn = ({ term }: Code): Term[] => definitionsIn(term().parts).filter(({ kind }) => kind === 'assign');

/** A constant that changed is a check if only tests use it, wherever it is defined. A new shared mock reaches them alike. */
async function usersOfChangedConstants(
  files: FileVersions[],
  head: RevisionReader,
): Promise<{ users: string[]; constants: string[] }> {
  const changed = files.flatMap(({ path, code: { before, after } }) => {
    const mocksIn = (code?: Code) =>
      (code && isSharedFixtures(path) && code.framework.mocksForAll?.(code.term())) || [];
    const mocked = surplus(mocksIn(after), mocksIn(before), String).filter((name) => /^\w+$/.test(name));
    if (mocked.length > 0) return mocked.map((name) => ({ path, name }));
    if (!before || !after || (isTestCode(path) && after.framework.collects(path) && !/\.(go|rs)$|conftest/.test(path)))
      return [];
    const olds = constantsIn(before);
    const names = new Set(olds.map((one) => part(one, 0).text));
    const isValue = (value: Term) =>
      literalsIn(value).length > 0 && !everyTerm(value).some(({ kind }) => kind === 'function');
    const edited = surplus(constantsIn(after), olds, keyOf).filter(
      (one) => names.has(part(one, 0).text) && isValue(part(one, 1)),
    );
    return edited
      .map((one) => ({ path, name: part(one, 0).text }))
      .filter(({ name }) => /^\w{3,}$/.test(name) && name !== 'default');
  });
  const hits = (
    await head.search(
      changed.map(({ name }) => name),
      true,
    )
  ).filter(({ text, path }) => !path.endsWith('.md') && !/^\s*(\/\/|#|\*|export \{|module\.exports)/.test(text));
  // A line that several searches found counts once.
  const lines = new Map(hits.map((hit) => [`${hit.line} ${hit.path}`, hit]));
  const uses = [...lines.values()].flatMap(({ path, text }) =>
    unique(text.split(/\W+/)).map((word) => ({ word, path })),
  );
  const byWord = groupBy(uses, ({ word }) => word);
  const used = changed.flatMap(({ path, name }) => {
    const mentions = byWord.get(name) ?? [];
    const isOnlyForTests = isTestCode(path) || mentions.filter((hit) => !isTestCode(hit.path)).length === 1;
    return isOnlyForTests ? [{ path, users: mentions.map((hit) => hit.path).filter(isTestCode) }] : [];
  });
  return {
    users: unique(used.flatMap(({ users }) => users)).slice(0, MAX_UNCHANGED_TESTS),
    constants: unique(used.map(({ path }) => path)),
  };
}

function definesAUnit(of: Term): boolean {
  if (of.kind !== 'assign') return /^(function|class)$/.test(of.kind) && of.node?.type !== 'method_definition';
  return part(of, 0).kind === 'name' && (part(of, 1).kind === 'function' || /mock|fn/i.test(part(part(of, 1), 0).text));
}

/** A test file that defines for itself what it used to import from the code. */
function unitsRedefined({ path, code }: FileVersions, untouched?: Map<Code, number[]>): Signal[] {
  const [before, after] = [code.before, code.after].map((side) => side?.held(untouched?.get(side)));
  if (!before || !after || !isTestCode(path)) return [];
  const isFromTheCode = ({ text }: Term) =>
    !/test|helper|util|fixture|support|mock|common/i.test(text) && (text.startsWith('.') || path.endsWith('.py'));
  const imported = new Set(
    before
      .term()
      .parts.flatMap((one) => (one.kind === 'import' && isFromTheCode(one) ? one.parts.map(({ text }) => text) : [])),
  );
  const nameOf = (one: Term) => definedBy(one).name;
  const definitions = (code: Code) => everyTerm(code.term()).filter(definesAUnit);
  return surplus(definitions(after), definitions(before), nameOf)
    .filter((one) => imported.has(nameOf(one)))
    .map((one) => ({
      kind: 'test-special-cased',
      ...placeOf(one.node, 'head', path),
      title: `The tests define their own \`${nameOf(one)}\``,
      before: 'they imported it from the code',
      now: quote(one.node),
    }));
}
