import { describe, expect, it } from 'vitest';
import { renderMarkdown } from '../../../src/report/markdown.ts';
import { FAULTY, FINDING, faultyRepo, numberedLines } from '../../support/fixtures.js';
import { call, conclude, submit } from '../../support/model.js';
import { Repo } from '../../support/repo.js';
import { Reviewer, rebaseOnto } from '../../support/reviewer.js';

const MINOR = { ...FINDING, severity: 'P2' };
const grade = (severity, evidence = [FINDING]) =>
  call('submit_verification', { outcome: 'upheld', reason: 'Traced.', severity, evidence });
const script =
  (findings, verification) =>
  ({ pass }) =>
    pass === 'general' ? submit(findings) : pass === 'verifier' ? verification : undefined;
const passesOf = ({ requests }) => requests.map(({ pass }) => pass);
const graded = ({ verdict, findings }) => [verdict, ...findings.map(({ severity, status }) => `${severity} ${status}`)];

describe('the verifier', () => {
  it.each([
    ['upholds a P2', MINOR, conclude('upheld'), ['approve', 'P2 verified']],
    ['refutes a P2', MINOR, conclude('refuted', [FINDING]), ['approve']],
    ['is unsure of a P2', MINOR, conclude('unsure'), ['approve', 'P2 unresolved']],
    ['raises a P2', MINOR, grade('P1'), ['request_changes', 'P1 verified']],
    ['lowers a P1, which stays', FINDING, grade('P2'), ['approve', 'P2 verified']],
    ['cannot lower with no evidence', FINDING, grade('P3', []), ['request_changes', 'P1 verified']],
    ['cannot raise on a wrong quote', MINOR, grade('P0', [{ ...FINDING, quote: 'no' }]), ['approve', 'P2 verified']],
  ])('%s, once', async (_, finding, verification, expected) => {
    const reviewer = await Reviewer.of(faultyRepo());
    expect(graded(await reviewer.review({ script: script([finding], verification) }))).toEqual(expected);
    const again = await reviewer.review();
    expect([graded(again), passesOf(again)]).toEqual([expected, []]);
  });

  it('does not lower a blocker on unchanged code, however it comes to be asked', async () => {
    const repo = faultyRepo();
    const reviewer = await Reviewer.of(repo);
    await reviewer.review({ script: script([MINOR], grade('P1')) });
    const graver = await reviewer.review({ full: true, script: script([{ ...FINDING, severity: 'P0' }], grade('P3')) });
    expect([passesOf(graver), graded(graver)]).toEqual([
      ['general', 'verifier'],
      ['request_changes', 'P1 verified'],
    ]);

    rebaseOnto(repo, { 'notes.md': 'Moved on\n' });
    repo.commit({ 'src/mean.ts': FAULTY.replace('- 1);', '- 1); // See the notes.') });
    expect(graded(await reviewer.review())).toEqual(['request_changes', 'P1 verified']);
  });

  it("shares the reviewer's prefix, and is shown the lines that the finding names", async () => {
    const repo = faultyRepo({ 'jobs/far.ts': numberedLines(90, (n) => `export const step${n} = ${n};`) });
    const finding = { ...FINDING, explanation: 'It feeds far.ts:60, which then overflows.' };
    const { requests } = await (await Reviewer.of(repo)).review({ script: script([finding]) });
    const [general, verifier] = requests.map(({ body }) => JSON.stringify([body.tools, body.messages]));
    const shared = general.slice(0, general.indexOf('## Your task'));
    expect([shared.includes('values.length - 1'), verifier.startsWith(shared)]).toEqual([true, true]);
    expect([general, verifier].map((text) => text.includes('60| export const step60'))).toEqual([false, true]);
  });

  it("is shown a function that the finding names, and no stranger's method", async () => {
    const far = 'export function weigh() {\n  MEANT;\n}\n\n\nclass Kiln {\n  prepare() {\n    NAMESAKE;\n  }\n}\n';
    const finding = { ...FINDING, explanation: 'After `prepare`, `weigh` gets too much.' };
    const { seen } = await (await Reviewer.of(faultyRepo({ 'jobs/far.ts': far }))).review({
      script: script([finding]),
    });
    expect(seen.match(/MEANT|NAMESAKE/g)).toEqual(['MEANT']);
  });
});

describe("the guard's uncertain signals", () => {
  const source = (type) => numberedLines(5, (n) => `export const size${n} = (value: ${type}) => value.length;`);
  const loosened = () => Repo.of({ 'src/sizes.ts': source('string') }, { 'src/sizes.ts': source('any') });
  const cited = [{ path: 'src/sizes.ts', startLine: 1, endLine: 1, quote: 'value: any' }];

  it.each([
    ['upheld', conclude('upheld'), ['approve', 'P2 verified']],
    ['refuted', conclude('refuted', cited), ['approve']],
    ['raised', grade('P1', cited), ['request_changes', 'P1 verified']],
  ])('are one finding for each kind, and stay %s', async (_, verification, expected) => {
    const repo = loosened();
    const reviewer = await Reviewer.of(repo);
    const first = await reviewer.review({ script: script([], verification) });
    expect([passesOf(first), graded(first)]).toEqual([['general', 'verifier'], expected]);
    expect([...first.findings, ...first.dismissed][0].explanation).toContain('src/sizes.ts:5');

    expect(passesOf(await reviewer.review())).toEqual([]);
    repo.commit({ 'notes.md': 'More\n' });
    const pushed = await reviewer.review();
    expect([passesOf(pushed), graded(pushed)]).toEqual([['general'], expected]);
  });
});

describe('skipped tests in several files', () => {
  const suite = (name, word) => `${word}('${name} adds up', () => {\n  expect(${name}(1, 2)).toBe(3);\n});\n`;
  const suites = (a, b) => ({ 'a.test.js': suite('sum', a), 'b.test.js': suite('total', b) });

  it('are not dismissed by a mark that was made before one of them', async () => {
    const repo = Repo.of(suites('test', 'test'), suites('test.skip', 'test'));
    const reviewer = await Reviewer.of(repo);
    reviewer.mark((await reviewer.review()).findings[0], 'accepted-risk');
    expect(graded(await reviewer.review())).toEqual(['approve']);
    repo.commit(suites('test.skip', 'test.skip'));
    const { findings } = await reviewer.review();
    expect(findings).toMatchObject([{ explanation: expect.stringContaining('b.test.js') }]);
    reviewer.mark(findings[0], 'accepted-risk');
    expect(graded(await reviewer.review())).toEqual(['approve']);
  });

  it('block where the verifier cited them, after the first is restored', async () => {
    const repo = Repo.of(suites('test', 'test'), suites('test.skip', 'test.skip'));
    const reviewer = await Reviewer.of(repo);
    const cited = [{ path: 'b.test.js', startLine: 1, endLine: 1, quote: 'test.skip' }];
    const [{ key }] = (await reviewer.review({ script: script([], grade('P1', cited)) })).findings;
    repo.commit(suites('test', 'test.skip'));
    const evidence = [{ path: 'a.test.js', startLine: 1, endLine: 1, quote: "test('sum" }];
    const mended = call('submit_review', {
      summary: 'ok',
      findings: [],
      fixed: [{ key, reason: 'It runs.', evidence }],
    });
    const { verdict, findings } = await reviewer.review({ depth: 'quick', script: () => mended });
    expect([verdict, findings[0]]).toMatchObject(['request_changes', { severity: 'P1', path: 'b.test.js' }]);
  });
});

it('shows the reviewer each place of a defect that the verifier joined, before it may be called fixed', async () => {
  const fares = (price) => `const day = (p) => ${price};\n\n\nconst month = (p) => p * 60;\n`;
  const at = (line, quote, title) => ({ ...FINDING, path: 'f.js', startLine: line, endLine: line, quote, title });
  const [first, second] = [at(1, 'p * 2', 'A day costs double'), at(4, 'p * 60', 'Wrong monthly price')];
  const repo = Repo.of({}, { 'f.js': fares('p * 2') });
  const reviewer = await Reviewer.of(repo);
  const [{ key }] = (await reviewer.review({ script: script([first]) })).findings;
  const joined = call('submit_verification', { outcome: 'upheld', reason: 'Alike.', evidence: [second], sameAs: key });
  expect((await reviewer.review({ full: true, script: script([second], joined) })).findings).toHaveLength(1);
  repo.commit({ 'f.js': fares('p * 1') });
  const { requests } = await reviewer.review();
  for (const line of [1, 4]) expect(requests[0].text).toContain(`### key ${key}: P1 at f.js:${line}`);
});

it('lets no fix close what was reported on the same tree, after a push that mends nothing', async () => {
  const repo = faultyRepo();
  const reviewer = await Reviewer.of(repo);
  const [{ key }] = (await reviewer.review({ script: script([FINDING]) })).findings;
  repo.commit({ 'src/mean.ts': `${FAULTY}export const isGuarded = true;\n` });
  const line = FAULTY.split('\n').length;
  const evidence = [{ path: 'src/mean.ts', startLine: line, endLine: line, quote: 'isGuarded = true' }];
  const both = {
    summary: 'ok',
    findings: [{ ...FINDING, severity: 'P0' }],
    fixed: [{ key, reason: 'Guarded.', evidence }],
  };
  const second = await reviewer.review({
    script: ({ pass }) => (pass === 'general' ? call('submit_review', both) : undefined),
  });
  expect(graded(second)).toEqual(['request_changes', 'P0 verified']);
  repo.commit({ 'notes.md': 'Nothing\n' });
  expect(graded(await reviewer.review())).toEqual(['request_changes', 'P0 verified']);
});

describe('remarks', () => {
  const titles = ['No test covers one value', 'The handbook is out of date', 'A name misleads', 'Dead code'];
  titles.push('This repeats a helper', 'A sixth thing');
  const remarks = titles.map((title, at) => ({
    ...{ ...FINDING, kind: 'remark', title, explanation: `${title}.` },
    ...{ startLine: 1 + (at % 2), endLine: 1 + (at % 2), quote: 'values' },
  }));

  it('are few, never block, face no verifier and come last', async () => {
    const slip = { ...FINDING, severity: 'P3' };
    const receipt = await (await Reviewer.of(faultyRepo())).review({ script: script([...remarks, slip]) });
    expect([receipt.verdict, passesOf(receipt)]).toEqual(['approve', ['general']]);
    expect(receipt.findings.map(({ severity, kind }) => kind ?? severity)).toEqual(['P3', ...Array(5).fill('remark')]);
    expect(renderMarkdown(receipt)).toContain('### Remark: No test covers one value');
  });

  it('cover no defect on their line when they are marked', async () => {
    const reviewer = await Reviewer.of(faultyRepo());
    const { findings } = await reviewer.review({ script: script([{ ...FINDING, kind: 'remark' }]) });
    reviewer.mark(findings[0], 'accepted-risk');
    const receipt = await reviewer.review({ full: true, script: script([FINDING]) });
    expect(graded(receipt)).toEqual(['request_changes', 'P1 verified']);
  });

  it('can be turned off', async () => {
    const { findings, seen } = await (await Reviewer.of(faultyRepo())).review({
      remarks: false,
      script: script(remarks),
    });
    expect([findings, seen.includes('good colleague')]).toEqual([[], false]);
  });
});

describe('depth', () => {
  const withLens = () => faultyRepo({}, { 'src/auth/login.ts': 'export const login = () => true;\n' });

  it('spends less at quick, and a quick reading does not pass for a normal one', async () => {
    const reviewer = await Reviewer.of(withLens());
    const quick = await reviewer.review({ depth: 'quick', script: script([MINOR]) });
    expect([passesOf(quick), graded(quick)]).toEqual([['general'], ['approve', 'P2 unverified']]);
    expect(passesOf(await reviewer.review())).toEqual(['general', 'security', 'verifier']);
  });

  it('takes a second look at thorough, which is told what was found', async () => {
    const other = {
      ...FINDING,
      title: 'Everyone may log in',
      path: 'src/auth/login.ts',
      startLine: 1,
      endLine: 1,
      quote: 'true',
    };
    const receipt = await (await Reviewer.of(withLens())).review({
      depth: 'thorough',
      script: (request) => (request.pass === 'second-look' ? submit([other]) : script([MINOR])(request)),
    });
    expect(passesOf(receipt)).toEqual(['general', 'security', 'second-look', 'verifier', 'verifier']);
    expect(receipt.requests[2].text).toContain(`P2 src/mean.ts:3 ${FINDING.title}`);
    expect(receipt.findings[0]).toMatchObject({ pass: 'second-look', status: 'verified' });
  });
});
