// pytest and unittest.
import type { Syntax } from '../../infra/syntax/tree.ts';
import { pythonRules } from '../terms/python.ts';
import {
  argumentsOf,
  binary,
  call,
  everyTerm,
  keyOf,
  lastNameOf,
  list,
  markNamed,
  NOTHING,
  pair,
  part,
  pathOf,
  statementsOf,
  string,
  type Term,
  valueAt,
} from '../terms/term.ts';
import { truthOf } from '../terms/values.ts';
import { budgetsOfMark } from '../tests/budgets.ts';
import { claimsOf, STRICTNESS } from '../tests/claims.ts';
import { applyMatcher, isMatcher, throwing } from '../tests/matchers.ts';
import { type Blocker, onCondition, skipped } from '../tests/model.ts';
import { itemsOf, spreadRow, type TableRow } from '../tests/tables.ts';
import { pythonDoctests } from './doctests.ts';
import { type CallSite, endsTheProcess, type Framework, type Meaning, type TestDeclaration } from './framework.ts';
import { hooksIn, isAutomaticFixture } from './pytest-hooks.ts';

function skipsOf(mark: Term): Blocker[] {
  const [word, args] = [lastNameOf(mark), argumentsOf(mark)];
  if (!/^(skip|skipif|skipIf|skipUnless|xfail|expectedFailure|skipTest|SkipTest|importorskip|nottest)$/.test(word))
    return [];
  const why = /fail/i.test(word) ? `is expected to fail (\`${word}\`)` : `is skipped (\`${word}\`)`;
  const isConditional = /if|unless|import/i.test(word) || (word === 'xfail' && /mark/.test(pathOf(mark)));
  const condition = isConditional
    ? (valueAt(args, 'condition') ?? args.find(({ kind }) => kind !== 'pair'))
    : undefined;
  const truth = !condition || (condition.kind === 'string' ? undefined : truthOf(condition));
  if (truth === undefined) return [onCondition(`${why} on a condition`, condition, mark.node)];
  return truth !== (word === 'skipUnless') ? [skipped(why, mark.node)] : [];
}

/** The name that `patch`, `patch.object` or `monkeypatch.setattr` replaces. */
function patchedBy(of: Term): string[] {
  if (!/(^|\.)(patch(\.object)?|setattr)$/.test(pathOf(of)) || valueAt(argumentsOf(of), 'wraps')) return [];
  const target = argumentsOf(of)
    .slice(0, 2)
    .find(({ kind }) => kind === 'string');
  return target ? [target.text.replace(/.*\./, '')] : [];
}

const effectsOf = (marks: Term[]) => ({
  blockers: marks.flatMap(skipsOf),
  budgets: marks.flatMap(budgetsOfMark),
  mocks: marks.flatMap(patchedBy),
});

function tableOf(mark: Term): TableRow[][] {
  const args = argumentsOf(mark);
  if (lastNameOf(mark) === 'expand')
    return [itemsOf(args[0] ?? NOTHING)?.map(spreadRow) ?? [{ value: mark, args: [] }]];
  if (lastNameOf(mark) !== 'parametrize') return [];
  const [names = NOTHING, values = NOTHING] = [
    valueAt(args, 'argnames') ?? args[0],
    valueAt(args, 'argvalues') ?? args[1],
  ];
  const columns =
    names.kind === 'list' ? names.parts.map(({ text }) => text) : names.text.split(/[,\s]+/).filter(Boolean);
  const rows = itemsOf(values)?.map((item): TableRow => {
    const isParam = lastNameOf(item) === 'param';
    const cells = isParam
      ? argumentsOf(item).filter(({ kind }) => kind !== 'pair')
      : columns.length === 1 && names.kind !== 'list'
        ? [item]
        : item.parts;
    const marks = (isParam && valueAt(argumentsOf(item), 'marks')) || NOTHING;
    return {
      value: cells.length === 1 && cells[0] ? cells[0] : list(cells, item.node),
      args: columns.map((column, at) => pair(string(column), cells[at] ?? NOTHING)),
      blockers: (itemsOf(marks) ?? [marks]).flatMap(skipsOf),
    };
  });
  return [rows ?? [{ value: values, args: [] }]];
}

const definesTests = (definition: Term) =>
  statementsOf(part(definition, 1)).some((one) => one.kind === 'function' && one.text.startsWith('test'));

function definition(of: Term, { scope, owner, file, isInTest }: CallSite): TestDeclaration | undefined {
  const marks = (of.marks ?? []).map((mark) => scope.resolve(mark).at(mark.node));
  const declared = { title: of.text, body: of, node: of.node, ...effectsOf(marks), tables: marks.flatMap(tableOf) };
  if (of.kind === 'class') {
    if (!definesTests(of) || isInTest) return undefined;
    const isTestCase = part(of, 0).parts.some((base) => /Test|Case/.test(lastNameOf(base)));
    const hasInit = statementsOf(part(of, 1)).some(({ text }) => text === '__init__');
    const isMixedIn = file.parts.some(
      (other) => other.kind === 'class' && part(other, 0).parts.some(({ text }) => text === of.text),
    );
    const isCollected = isMixedIn || isTestCase || (of.text.startsWith('Test') && !hasInit);
    // A class in another file may inherit its tests.
    if (!isCollected) declared.blockers.push(onCondition('is in a class that is not collected', undefined, of.node));
    return { ...declared, role: 'suite' };
  }
  const fixture = markNamed(of, /^fixture$/);
  if (fixture)
    return { ...declared, role: 'hook', provides: valueAt(argumentsOf(fixture), 'autouse') ? undefined : of.text };
  if (/^(async)?(set_?up|tear_?down)(_?(class|module|method|function))?$/i.test(of.text))
    return { ...declared, role: 'hook' };
  if (!of.text.startsWith('test') || isInTest) return undefined;
  const isGenerator = of.node?.field('body')?.named.some((one) => one.named[0]?.type === 'yield');
  const isUnawaited =
    markNamed(of, /^async$/) && part(owner ?? NOTHING, 0).parts.some((base) => lastNameOf(base) === 'TestCase');
  const why = `is a ${isGenerator ? 'generator' : 'coroutine'}, whose body the runner never runs`;
  if (isGenerator || isUnawaited) declared.blockers.push(skipped(why, of.node));
  return { ...declared, role: 'test' };
}

function assertion(word: string, resolved: Term): Meaning | undefined {
  const [first = NOTHING, second = NOTHING, ...rest] = argumentsOf(resolved);
  if (/^assert_(not_|any_|has_)?(call|await)/.test(word))
    return { claims: applyMatcher(word, part(part(resolved, 0), 0), argumentsOf(resolved)) };
  if (/^(assertRaises\w*|raises)$/.test(word) && second !== NOTHING && second.kind !== 'pair') {
    const hasPattern = word.endsWith('Regex');
    const [action = NOTHING, ...args] = hasPattern ? rest : [second, ...rest];
    const subject = action.kind === 'function' ? action : call(action, args, resolved.node);
    return { claims: throwing(subject, hasPattern ? [first, second] : [first], false) };
  }
  if (/^assert(Not)?In$/.test(word))
    return { claims: claimsOf(binary('in', first, second, resolved.node), word.includes('Not')) };
  if (/^assert(True|False)$/.test(word)) return { claims: claimsOf(first, word === 'assertFalse') };
  const isKnown = word.startsWith('assert') && !word.startsWith('assertRaises') && isMatcher(word);
  return isKnown ? { claims: applyMatcher(word, first, [second, ...rest]) } : undefined;
}

const functionsAround = (node?: Syntax): number =>
  node ? Number(node.type === 'function_definition') + functionsAround(node.parent) : 0;

export const python: Framework = {
  rules: pythonRules,
  collects: (path) => /(^|\/)(test[^/]*|[^/]*_test|conftest)\.py$/.test(path),
  isTrueTruthy: ({ strictness }) => strictness !== STRICTNESS.identical,
  definition,
  doctests: pythonDoctests,
  mocksForAll: (file) =>
    file.parts.filter(isAutomaticFixture).flatMap((fixture) => everyTerm(fixture).flatMap(patchedBy)),
  file: (file) => ({ overrides: hooksIn(file) }),
  meaning(written, { scope }) {
    const resolve = () => scope.resolve(written);
    const word = lastNameOf(written);
    if (written.kind === 'assign') {
      const [target, value] = [part(written, 0), scope.resolve(part(written, 1))];
      if (target.text === 'pytestmark') return effectsOf(itemsOf(value) ?? [value]);
      if (target.text === '__test__' && truthOf(value) === false) {
        if (target.kind === 'name') return { blockers: [skipped('is hidden by `__test__ = False`', written.node)] };
        const title = 'A test is hidden by `__test__ = False`';
        return { overrides: [{ kind: 'test-skipped', title, key: keyOf(target), node: written.node }] };
      }
      const isReplaced =
        target.kind === 'member' &&
        part(target, 0).text !== 'self' &&
        (/Mock$/.test(lastNameOf(value)) || value.kind === 'function');
      return isReplaced ? { mocks: [target.text] } : undefined;
    }
    if (written.kind !== 'call') return undefined;
    const path = pathOf(written);
    if (/^((pytest|self)\.)?fail$/.test(path)) return { fails: true };
    if (/^((pytest|self|unittest)\.)?(skip|xfail|skipTest|SkipTest|importorskip)$/.test(path))
      return { blockers: skipsOf(resolve()) };
    if (/^(add_marker|applymarker)$/.test(word)) return effectsOf(argumentsOf(resolve()));
    // A function that a test defines is code to try, and its `SystemExit` is the test's to catch.
    if (path === 'sys.exit' && functionsAround(written.node) > 1) return undefined;
    if (/^(sys\.exit|os\._exit|pytest\.exit)$/.test(path) && part(written, 1).kind !== 'call')
      return endsTheProcess(written);
    const mocks = patchedBy(written);
    return mocks.length > 0 ? { mocks } : /^(assert|raises$)/.test(word) ? assertion(word, resolve()) : undefined;
  },
};
