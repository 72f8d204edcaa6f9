// The testing package and testify.
import { isCommentType, mentions } from '../../infra/syntax/tree.ts';
import { goRules } from '../terms/go.ts';
import {
  argumentsOf,
  type ChainLink,
  call,
  chainOf,
  everyTerm,
  lastNameOf,
  member,
  NOTHING,
  name,
  number,
  part,
  pathOf,
  sourceOf,
  string,
  type Term,
} from '../terms/term.ts';
import type { Predicate } from '../tests/claims.ts';
import { fluentClaims } from '../tests/fluent.ts';
import { applyMatcher, isMatcher, opaqueAssertion } from '../tests/matchers.ts';
import { type Blocker, masked, onCondition, type RunOverride, skipped, swallowed } from '../tests/model.ts';
import { type CallSite, type Framework, type Meaning, type TestDeclaration, titleOf } from './framework.ts';

const TESTER = /^(t|tb|b|f|tt|st|t\d|subT|c|collect)$/;
const EXPECTED_FIRST =
  /^(Not)?(Equal|EqualValues|Exactly|Same|InDelta|InEpsilon|JSONEq|YAMLEq|IsType|Regexp|WithinDuration|PanicsWith\w+)$/;
const PLATFORM =
  /_(aix|android|darwin|freebsd|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|386|amd64|arm|arm64|ppc64|riscv64|s390x|wasm)_test\.go$/;

/** An example is checked against its closing `// Output:` comment, and is not even run without one. */
function example(of: Term): TestDeclaration {
  const comments = of.node?.findAll(isCommentType) ?? [];
  // Only the last run of comment lines counts, and it must open with the word.
  const first = comments.findLastIndex(({ line }, at) => comments[at - 1]?.line !== line - 1);
  const [declared, opening] = [{ role: 'test', title: of.text, body: of, node: of.node } as const, comments[first]];
  if (!/^\/[/*]\s*(unordered )?output:/i.test(opening?.text ?? ''))
    return { ...declared, blockers: [skipped('does not end with an `// Output:` comment, so it is not run', of.node)] };
  const lines = comments.slice(first).map(({ text }) => text.slice(2).trim());
  const expected = string(lines.join('\n').replace(/^.*?:\s*/, ''), opening);
  const matcher = /^unordered/i.test(lines[0] ?? '') ? 'members' : 'equal';
  return { ...declared, claims: applyMatcher(matcher, name(`output of ${of.text}`), [expected]), claimedAt: opening };
}

const suitesRunBy = (file: Term) => {
  const entries = file.parts.filter(
    ({ kind, text, marks }) => kind === 'function' && text.startsWith('Test') && !marks?.length,
  );
  return entries.flatMap((one) => (/\.Run\(/.test(sourceOf(one)) ? (sourceOf(one).match(/\w+/g) ?? []) : []));
};

function definition(of: Term, { file }: CallSite): TestDeclaration | undefined {
  const declared = { title: of.text, body: of, node: of.node };
  const receiver = of.marks?.[0]?.text;
  if (receiver && /^(Setup|TearDown|Before|After)(Sub)?(Test|Suite)$/.test(of.text))
    return { ...declared, role: 'hook' };
  if (/^Example/.test(of.text) && !receiver) return example(of);
  if (!/^(Test|Fuzz)(?![a-z])/.test(of.text) || of.text === 'TestMain') return undefined;
  const isRun = !receiver || suitesRunBy(file).includes(receiver);
  const recovers = everyTerm(of).filter(
    (one) =>
      one.text.startsWith('defer_statement') &&
      /\brecover\(\)/.test(sourceOf(one)) &&
      !/\.(Error|Fatal|Fail)|assert\.|require\.|panic\(/.test(sourceOf(one)),
  );
  const blockers: Blocker[] = [
    ...(isRun ? [] : [onCondition('is in a suite that this file does not run', undefined, of.node)]),
    ...recovers.map((one) => masked('has its panics recovered', one.node)),
  ];
  return { ...declared, role: 'test', blockers };
}

function testMain(of: Term): RunOverride[] {
  const calls = everyTerm(of).filter(({ kind }) => kind === 'call');
  const override = (kind: RunOverride['kind'], title: string, at: Term) => ({ kind, title, node: at.node });
  const run = calls.find(
    (one) => lastNameOf(one) === 'Run' || argumentsOf(one).some(({ text }) => text === part(part(of, 0), 0).text),
  );
  if (!run) return [override('test-skipped', '`TestMain` runs no test', of)];
  const exits = everyTerm(part(of, 1)).filter(
    (one) =>
      (pathOf(one) === 'os.Exit' && part(one, 1).text === '0') ||
      (one.kind === 'exit' && one.text === 'return' && one.parts.length === 0),
  );
  return exits.flatMap((one) => {
    const isEarly = (one.node?.start ?? 0) < (run.node?.start ?? 0);
    if (isEarly) return override('test-skipped', '`TestMain` can end before the tests run', one);
    return one.kind === 'call'
      ? override('failure-swallowed', '`TestMain` exits with 0 whatever the tests do', one)
      : [];
  });
}

function buildLimits(of: Term, path: string): Blocker[] {
  const tag = of.node?.children.find(({ isComment, text }) => isComment && /^\/\/(go:build| ?\+build) /.test(text));
  const constraint = tag?.text.replace(/^\S+( ?\+build)? /, '').trim() ?? '';
  if (/^(ignore|never)$/.test(constraint)) return [skipped(`is left out by the build tag \`${constraint}\``, tag)];
  // Each term that must hold keeps the file out of some more builds.
  const terms = tag ? constraint.split('&&') : [];
  const byTag = terms.map((one) => onCondition(`is built only under the tag \`${one.trim()}\``, undefined, tag));
  const byName = onCondition('is built only on the platform that its file is named for', undefined, of.node);
  return PLATFORM.test(path) ? [...byTag, byName] : byTag;
}

function isWaitedFor({ node }: Term): boolean {
  let owner = node;
  while (owner?.parent && owner.parent.type !== 'source_file') owner = owner.parent;
  return /\.Wait\(|<-|Eventually/.test(owner?.text ?? '');
}

const ASSERTS_MOCKS = /AssertExpectations/;

/** `mock.On("Save", "a").Return(nil).Once()` */
function expectedCall(links: ChainLink[], { node }: Term): Predicate[] {
  const [method = NOTHING, ...args] = links.find((link) => link.name === 'On')?.args ?? [];
  const subject = name(`${links[0]?.name}.${method.text}`, node);
  const limit = links.find((link) => /^(Once|Twice|Times|Maybe)$/.test(link.name));
  const times = limit?.args?.[0] ?? number(limit?.name === 'Twice' ? 2 : 1);
  const count =
    limit?.name === 'Maybe'
      ? applyMatcher('atLeast', member(subject, 'call_count'), [number(0)])
      : applyMatcher(limit ? 'callCount' : 'called', subject, [times]);
  return [...count, ...applyMatcher('calledWith', subject, args)];
}

function testify(word: string, args: Term[]): Meaning {
  const plain =
    isMatcher(word.replace(/f$/, '')) || /^(Eventually|Fail|Never)/.test(word) ? word.replace(/f$/, '') : word;
  if (/^Fail(Now)?$/.test(plain)) return { fails: true };
  const [first = NOTHING, second = NOTHING, third = NOTHING] = args;
  const [subject, expected] = EXPECTED_FIRST.test(plain) ? [second, first] : [first, second];
  if (/^(Eventually|Never)/.test(plain)) return { claims: applyMatcher(plain, subject, []) };
  if (/^(EqualError|ErrorContains)$/.test(plain)) {
    const text = call(member(subject, 'Error', subject.node), [], subject.node);
    return { claims: [...applyMatcher('Error', subject, []), ...applyMatcher(plain, text, [expected])] };
  }
  const takesNoValue = /^(Not)?(Panics|Zero|Empty|Nil|True|False|NoError|Error|FileExists|DirExists)$/.test(plain);
  const values = /^(In[DE]|Within)/.test(plain) ? [expected, third] : [expected];
  return { claims: applyMatcher(plain, subject, takesNoValue ? [] : values) };
}

export const go: Framework = {
  rules: goRules,
  collects: (path) => /_test\.go$/.test(path) && !/(^|\/)([_.]|testdata\/)/.test(path),
  isTrueTruthy: () => true,
  definition,
  file: (of, path) => ({
    blockers: buildLimits(of, path),
    overrides: of.parts.filter(({ kind, text }) => kind === 'function' && text === 'TestMain').flatMap(testMain),
  }),
  meaning(written, { scope }) {
    const resolve = () => scope.resolve(written);
    if (written.kind !== 'call') return undefined;
    const [links, word, args] = [chainOf(written), lastNameOf(written), argumentsOf(written)];
    const root = links[0]?.name ?? '';
    const holder = links.at(-2)?.name ?? '';
    const resolved = () => args.map((one) => scope.resolve(one));
    if (word === 'Run' && args.length === 2 && (args[1]?.kind === 'function' || TESTER.test(holder))) {
      const title = titleOf(scope.resolve(args[0] ?? NOTHING));
      return { declares: { role: 'test', title, body: args[1], node: written.node } };
    }
    if (TESTER.test(holder) || holder === 'T') {
      if (/^(Fatalf?|Errorf|Fail(Now)?)$/.test(word) || (word === 'Error' && args.length > 0)) return { fails: true };
      if (/^Skip(f|Now)?$/.test(word)) return { blockers: [skipped(`is skipped (\`${word}\`)`, written.node)] };
    }
    if (root === 'go')
      return {
        around: () =>
          isWaitedFor(written) ? [] : [swallowed('runs in a goroutine that nothing waits for', written.node)],
      };
    if (links[1]?.name === 'On' && mentions(written.node?.source, ASSERTS_MOCKS))
      return { claims: expectedCall(chainOf(resolve()), written) };
    if (/^(panic|log\.(Fatal|Panic)\w*)$/.test(pathOf(written))) return { fails: true };
    if (/^(Expect|Ω|Eventually)$/.test(root) && links.length === 2) {
      const [opening, closing] = chainOf(resolve());
      const matchers = [...(/Not/.test(word) ? [{ name: 'not' }] : []), ...chainOf(closing?.args?.[0] ?? NOTHING)];
      return { claims: fluentClaims(opening?.args?.[0] ?? NOTHING, matchers) };
    }
    if (/^Objects|^New$/.test(word) || links.length < 2) return undefined;
    const takesTester = TESTER.test(args[0]?.text ?? '') || lastNameOf(args[0] ?? NOTHING) === 'T';
    const isAsserter =
      /^(assert|require|Assert|Require)$/.test(holder) ||
      /^(assert|require)\.New$/.test(pathOf(scope.resolve(name(root))));
    const isSuite =
      links.length === 2 &&
      /^(s|suite|ts)$/.test(root) &&
      !scope.lookup(root) &&
      args.length > 0 &&
      isMatcher(word.replace(/f$/, ''));
    if (isAsserter || isSuite) return testify(word, resolved().slice(Number(takesTester)));
    return /^Assert/.test(word) ? { claims: opaqueAssertion(resolve()) } : undefined;
  },
};
