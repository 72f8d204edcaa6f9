import { describe, expect, it } from 'vitest';
import { passes, review, statuses } from '../../support/cli.js';
import { CALLER, FINDING, faultyRepo, githubToken, numberedLines, randomLooking } from '../../support/fixtures.js';
import { fakeModel, general, httpError, submit } from '../../support/model.js';
import { Repo } from '../../support/repo.js';
import { advanceMain, Reviewer, rebaseOnto } from '../../support/reviewer.js';

const RATE = (body) => `export function taxRate(region: string) {\n  return ${body};\n}\n`;
const BILL = "import { taxRate } from './rate';\n\nexport const billed = 100 * taxRate('north');\n";

/** A reviewer that has reviewed the branch once. */
async function reviewed(repo, options) {
  const reviewer = await Reviewer.of(repo);
  return { repo, reviewer, first: await reviewer.review(options) };
}

describe('reused', () => {
  it('after an amended message, or a base that moved on, and names the new head', async () => {
    const { repo, reviewer, first } = await reviewed(faultyRepo());
    repo.git('commit', '--quiet', '--amend', '--message', 'Reworded');
    advanceMain(repo, { 'other.md': 'Other\n' });
    expect(await reviewer.review({ budget: { tokens: 100_000 } })).toMatchObject({
      ...{ mode: 'reused', verdict: 'approve', requests: [], fingerprint: first.fingerprint, summary: first.summary },
      head: repo.git('rev-parse', 'feature'),
      coverage: { reviewedBytes: first.coverage.changedBytes, files: [{ status: 'carried' }] },
    });
  });

  it('not from another host of a compatible model', async () => {
    const [repo, model] = [faultyRepo(), await fakeModel()];
    await review(repo, model);
    const env = { ...model.env, COUNTERPROOF_BASE_URL: `${model.url.replace('127.0.0.1', 'localhost')}/v1` };
    expect((await review(repo, { env }, '--dry-run')).receipt.modeReason).toContain('the model');
  });

  it('never after a change of white space or of mode alone', async () => {
    const { repo, reviewer } = await reviewed(Repo.of({}, { 'a.py': 'if a:\n    b()\n    c()\n' }));
    repo.commit({ 'a.py': 'if a:\n    b()\nc()\n' });
    expect(await reviewer.review()).toMatchObject({ mode: 'incremental', seen: expect.stringContaining('+3| c()') });
    repo.git('update-index', '--chmod=+x', 'a.py');
    repo.git('commit', '--quiet', '--message', 'Run it');
    expect(statuses(await reviewer.review())).toEqual({ 'a.py': 'reviewed' });
  });
});

describe('full', () => {
  it('after any change of setup, under the same patch', async () => {
    const { repo, reviewer } = await reviewed(faultyRepo());
    const steps = [
      [{ model: 'compatible/other' }, 'the model'],
      [{ models: { verifier: 'compatible/careful' } }, 'the model'],
      [{ contextTokens: 64_000 }, 'the context settings'],
      [{ lenses: { data: { prompt: 'Ask more.' } } }, 'the prompts'],
      [{ rules: [{ paths: ['src'], text: 'Be exact.' }] }, 'the guidance'],
    ];
    for (const [change, cause] of steps) {
      Object.assign(reviewer.settings, change);
      const { mode, modeReason, requests } = await reviewer.review();
      expect([mode, modeReason, requests.length]).toEqual(['full', expect.stringContaining(cause), 1]);
    }
    advanceMain(repo, { 'AGENTS.md': 'Mind the divisor.\n' });
    expect((await reviewer.review()).modeReason).toContain('the guidance');
    reviewer.state.ledger.setup.reviewer = 'an older build';
    expect((await reviewer.review()).modeReason).toContain("the reviewer's own code");
    expect(await reviewer.review({ full: true })).toMatchObject({ mode: 'full', requests: [expect.anything()] });
  });

  it('where the old head has been collected, and its findings still stand', async () => {
    const { repo, reviewer, first } = await reviewed(faultyRepo(), { script: general(submit([FINDING])) });
    repo.write({ 'src/mean.ts': `// Moved\n${repo.git('show', 'HEAD:src/mean.ts')}\n` });
    repo.git('commit', '--quiet', '--amend', '--all', '--no-edit');
    repo.git('reflog', 'expire', '--expire=now', '--all');
    repo.git('prune');
    expect(await reviewer.review()).toMatchObject({
      mode: 'full',
      modeReason: expect.stringContaining('no longer'),
      findings: [{ key: first.findings[0].key, startLine: 4, status: 'verified' }],
    });
  });
});

describe('incremental', () => {
  it('sends only the pushed file, and those with open findings, of a 60-file branch', async () => {
    const source = (n, body = `'body of ${n}.'`) => `export function run() {\n  return ${body};\n}\n`;
    const files = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`src/f${n}.ts`, source(n)]));
    const finding = { ...FINDING, severity: 'P2', path: 'src/f9.ts', startLine: 2, endLine: 2, quote: 'body of 9' };
    const { repo, reviewer } = await reviewed(Repo.of({}, files), { script: general(submit([finding])) });
    repo.commit({ 'src/f30.ts': source(30, "'body of 30.' + 1") });
    const pushed = await reviewer.review();
    expect([pushed.mode, pushed.verdict, pushed.requests.length]).toEqual(['incremental', 'approve', 1]);
    expect(new Set(pushed.seen.match(/body of \d+/g))).toEqual(new Set(['body of 9', 'body of 30']));
    expect(pushed.coverage.files.filter(({ status }) => status === 'carried')).toHaveLength(58);
    expect(pushed.coverage.reviewedBytes).toBe(pushed.coverage.changedBytes);
  });

  it.each([
    ['alters', RATE('0.25')],
    ['takes back, so that it is in no diff', 'export const other = 1;\n'],
  ])('shows the carried code that uses what a push %s', async (_, rate) => {
    const { repo, reviewer } = await reviewed(
      Repo.of({}, { 'rate.ts': RATE('0.2'), 'far/bill.ts': BILL.replace('./', '../') }),
    );
    repo.commit({ 'rate.ts': rate });
    const pushed = await reviewer.review();
    expect(statuses(pushed)).toEqual({ 'rate.ts': 'reviewed', 'far/bill.ts': 'carried' });
    expect(pushed.seen).toContain("taxRate('north')");
  });

  it('reads a carried file again when what it relies on is reverted', async () => {
    const { repo, reviewer } = await reviewed(
      Repo.of({ 'rate.ts': RATE('20') }, { 'rate.ts': RATE('0.2'), 'bill.ts': BILL }),
    );
    repo.commit({ 'rate.ts': RATE('20') });
    const pushed = await reviewer.review();
    expect(statuses(pushed)).toEqual({ 'bill.ts': 'reviewed' });
    expect(pushed.seen).toContain('+2|   return 20;');
  });

  it('is still the mode after a rebase and a small fix', async () => {
    const { repo, reviewer } = await reviewed(faultyRepo({}, { 'notes.md': 'One\n' }));
    rebaseOnto(repo, { 'lib/other.ts': 'export const unrelated = 1;\n' });
    repo.commit({ 'notes.md': 'Two\n' });
    const pushed = await reviewer.review();
    expect([pushed.mode, statuses(pushed)]).toEqual([
      'incremental',
      { 'notes.md': 'reviewed', 'src/mean.ts': 'carried' },
    ]);
    expect(pushed.seen).not.toContain('unrelated');
  });

  it('is the mode, and not integration, when the same edit lands on a look-alike place', async () => {
    const block = (value) => numberedLines(9, (n) => (n === 5 ? `limit = ${value}` : `same ${n}`));
    const { repo, reviewer } = await reviewed(
      Repo.of({ 'a.conf': block(1) + block(1) }, { 'a.conf': block(2) + block(1) }),
    );
    rebaseOnto(repo, { 'other.md': 'Other\n' });
    repo.commit({ 'a.conf': block(1) + block(2) });
    expect(await reviewer.review()).toMatchObject({
      mode: 'incremental',
      seen: expect.stringContaining('+14| limit = 2'),
    });
  });

  it('finds a new import of what a carried file removed, until it is mended', async () => {
    const before = { 'rate.ts': `${RATE('1')}export const kept = 1;\n` };
    const { repo, reviewer } = await reviewed(Repo.of(before, { 'rate.ts': 'export const kept = 1;\n' }));
    repo.commit({ 'bill.ts': BILL });
    const [broken] = (await reviewer.review()).findings;
    expect(broken).toMatchObject({ path: 'bill.ts', certain: true });
    repo.commit({ 'notes.md': 'Notes\n' });
    expect(await reviewer.review()).toMatchObject({ verdict: 'request_changes', findings: [{ key: broken.key }] });
    repo.commit({ 'bill.ts': 'export const billed = 1;\n' });
    expect(await reviewer.review()).toMatchObject({
      verdict: 'approve',
      dismissed: [{ key: broken.key, reason: 'fixed' }],
    });
  });

  it('reads a template that a push made of an environment file', async () => {
    const { repo, reviewer } = await reviewed(Repo.of({}, { '.env': 'PORT=8080\n' }));
    repo.commit({ '.env': null, '.env.example': 'PORT=8080\n' });
    const pushed = await reviewer.review();
    expect([statuses(pushed), pushed.findings]).toEqual([{ '.env.example': 'reviewed' }, []]);
  });

  it('masks a secret that only a carried file gives away, and one that a push removed', async () => {
    const [secret, token] = [randomLooking('carried', 24), githubToken()];
    const files = { 'a.test.js': `const password = '${secret}';\n`, 'b.js': `use('${token}');\n` };
    const { repo, reviewer } = await reviewed(Repo.of({}, files));
    repo.commit({ 'b.js': `connect('${secret}');\n` });
    const pushed = await reviewer.review();
    expect(pushed.seen).toContain("connect('[MASKED_SECRET]')");
    expect(JSON.stringify([pushed, reviewer.state])).not.toMatch(new RegExp(`${secret}|${token}`));
  });
});

describe('integration', () => {
  it('costs no request where nothing that moved touches the patch, and says so', async () => {
    const { repo, reviewer } = await reviewed(faultyRepo(), { script: general(submit([FINDING])) });
    rebaseOnto(repo, { 'lib/other.ts': 'export function mean() {\n  return 1;\n}\n', 'README.md': 'The mean.\n' });
    const afterRebase = repo.git('count-objects');
    expect(await reviewer.review()).toMatchObject({
      ...{ mode: 'integration', verdict: 'request_changes', requests: [] },
      modeReason: expect.stringContaining('nothing that moved touches it'),
    });
    expect(repo.git('count-objects')).toBe(afterRebase);
  });

  it.each([
    [
      'a definition that it uses',
      { 'rate.ts': RATE('0.2') },
      { 'bill.ts': BILL },
      { 'rate.ts': RATE('20') },
      'return 20',
    ],
    ['a new caller', { 'rate.ts': RATE('0.2') }, { 'rate.ts': RATE('20') }, { 'bill.ts': BILL }, "taxRate('north')"],
    [
      'a function of its own Go package',
      { 'shop/rate.go': 'package shop\n\nfunc rate() int { return 2 }\n' },
      { 'shop/bill.go': 'package shop\n\nfunc Bill() int { return rate() }\n' },
      { 'shop/rate.go': 'package shop\n\nfunc rate() int { return 20 }\n' },
      'return 20',
    ],
    [
      'generated code that it calls',
      { '.gitattributes': 'rate.ts linguist-generated\n', 'rate.ts': RATE('0.2') },
      { 'bill.ts': BILL },
      { 'rate.ts': RATE('20') },
      'return 20',
    ],
    [
      'a setting that it reads',
      { 'app.yml': 'retry_delay: 2\n' },
      { 'job.py': "sleep(config['retry_delay'])\n" },
      { 'app.yml': 'retry_delay: 2000\n' },
      'retry_delay: 2000',
    ],
    [
      'another part of its own file',
      { 'a.md': numberedLines(40) },
      { 'a.md': `${numberedLines(40)}Ours\n` },
      { 'a.md': `Theirs\n${numberedLines(40)}` },
      '+1| Theirs',
    ],
  ])('shows how the patch meets %s', async (_, before, patch, moved, shown) => {
    const { repo, reviewer } = await reviewed(Repo.of(before, { ...patch, 'notes.md': 'Untouched\n' }));
    advanceMain(repo, moved);
    repo.git('merge', '--quiet', '--no-edit', 'main');
    const merged = await reviewer.review();
    expect([merged.mode, statuses(merged)]).toEqual([
      'integration',
      { [Object.keys(patch)[0]]: 'reviewed', 'notes.md': 'carried' },
    ]);
    expect(merged.seen).toContain(shown);
  });

  it('that fails is tried again, with what had moved', async () => {
    const { repo, reviewer } = await reviewed(faultyRepo());
    rebaseOnto(repo, { 'src/stats.ts': CALLER.replace('2, 4', '7') });
    expect((await reviewer.review({ script: () => httpError(400, 'No.') })).verdict).toBe('incomplete');
    const again = await reviewer.review();
    expect([again.verdict, again.seen]).toEqual([
      'approve',
      expect.stringContaining('+3| export const average = mean([7])'),
    ]);
  });
});

describe('what failed is never reused', () => {
  const LOGIN = { 'src/auth/login.ts': 'export const allowed = true;\n' };
  const failing =
    (name) =>
    ({ pass }) =>
      pass === name ? httpError(400, 'No.') : pass === 'general' ? submit([FINDING]) : undefined;

  it.each([
    ['security', ['security completed']],
    ['verifier', ['verifier completed']],
    ['general', ['general completed']],
  ])('after a failed %s pass, the next run does %j', async (name, expected) => {
    const { reviewer } = await reviewed(faultyRepo({}, LOGIN), { script: failing(name) });
    const again = await reviewer.review();
    expect([again.mode, passes(again)]).toEqual(['incremental', expected]);
    expect(await reviewer.review()).toMatchObject({
      mode: 'reused',
      verdict: name === 'general' ? 'approve' : 'request_changes',
    });
  });

  it('nor is a pass whose evidence was invalid', async () => {
    const { reviewer, first } = await reviewed(faultyRepo(), {
      script: general(submit([{ ...FINDING, quote: 'not there' }])),
    });
    expect([first.verdict, passes(await reviewer.review())]).toEqual(['incomplete', ['general completed']]);
  });
});
