// A verified defect blocks wherever its code is proposed again, through the built command and its store.
import { once } from 'node:events';
import { expect, it } from 'vitest';
import { cli, passes, review, start, statuses } from '../../support/cli.js';
import { numberedLines } from '../../support/fixtures.js';
import { call, fakeModel, general, never, submit } from '../../support/model.js';
import { Repo } from '../../support/repo.js';

const pay = (line) => `def pay(price):\n    check(price)\n    ${line}\n    log(price)\n`;
const CHARGE = {
  ...{ severity: 'P1', title: 'The currency is invalid', explanation: 'The bank refuses "x".' },
  ...{ path: 'pay.py', startLine: 3, endLine: 3, quote: 'charge(price, "x")' },
};
const faultyRepo = () => Repo.of({ 'pay.py': pay('charge(price)') }, { 'pay.py': pay(CHARGE.quote) });

const run = async (repo, script, ...flags) =>
  (await review(repo, await fakeModel(script), '--no-proofs', ...flags)).receipt;
const reporting = (...findings) => general(submit(findings));
const silent = () => undefined;
const fixing = (key, cited) =>
  general(
    call('submit_review', { summary: 'Read.', findings: [], fixed: [{ key, reason: 'Mended.', evidence: [cited] }] }),
  );
const blockedBy = ({ findings: [{ key }] }) => ({ verdict: 'request_changes', findings: [{ key }] });

it('blocks again when a fix is reverted to an edited form of the defect', async () => {
  const repo = faultyRepo();
  const first = await run(repo, reporting(CHARGE));
  repo.commit({ 'pay.py': pay('charge(price, "x", retry=True)') });
  expect(await run(repo, silent)).toMatchObject(blockedBy(first));
  repo.commit({ 'pay.py': pay('charge(price, "EUR")') });
  expect((await run(repo, fixing(first.findings[0].key, { ...CHARGE, quote: '"EUR"' }))).verdict).toBe('approve');
  repo.git('revert', '--no-edit', 'HEAD');
  expect(await run(repo, silent)).toMatchObject({ ...blockedBy(first), mode: 'reused' });
});

it.each([
  ['another line', (job) => `# Runs nightly\n${job}`, 3],
  ['the cited line', (job) => job.replace('])\n', '])  # seconds\n'), 2],
])('blocks while its cause stays, though a comment on %s leaves the change', async (_, commented, line) => {
  const job = 'def run(settings):\n    fetch(wait=settings[KEY])\n';
  const repo = Repo.of(
    { 'limits.yml': 'timeout: 30\n', 'job.py': job },
    { 'limits.yml': 'timeout: 3\n', 'job.py': commented(job) },
  );
  const first = await run(
    repo,
    reporting({ ...CHARGE, path: 'job.py', startLine: line, endLine: line, quote: 'fetch(wait=' }),
  );
  repo.commit({ 'job.py': job });
  expect(await run(repo, silent)).toMatchObject(blockedBy(first));
});

it('blocks on a branch that was renamed and amended, and not on the base that it has landed on', async () => {
  const repo = faultyRepo();
  const first = await run(repo, reporting(CHARGE));
  repo.git('branch', '--move', 'better');
  repo.write({ 'pay.py': `import bank\n${pay('charge(price,  "x")')}` });
  repo.git('commit', '--quiet', '--all', '--amend', '--no-edit');
  expect(await run(repo, silent)).toMatchObject(blockedBy(first));
  repo.git('branch', '--force', 'main');
  repo.commit({ 'pay.py': `import bank\n${pay('charge(price,  "x")').replace('log(', 'record(')}` });
  expect(await run(repo, silent)).toMatchObject({ verdict: 'approve', findings: [] });
});

it('blocks uncommitted work that is then committed with one more file', async () => {
  const repo = Repo.of({ 'pay.py': pay('charge(price)') });
  repo.write({ 'pay.py': pay(CHARGE.quote) });
  const first = await run(repo, reporting(CHARGE), '--worktree');
  repo.commit({ 'notes.md': 'Notes\n' });
  expect(await run(repo, silent)).toMatchObject(blockedBy(first));
});

it('is not called fixed by a push that touches nothing of it', async () => {
  const repo = faultyRepo();
  const first = await run(repo, reporting(CHARGE));
  repo.commit({ 'notes.md': 'Notes\n' });
  expect(await run(repo, fixing(first.findings[0].key, CHARGE))).toMatchObject(blockedBy(first));
});

async function killedAt(repo, isMoment, script, ...flags) {
  const model = await fakeModel((request) => (isMoment(request) ? child.kill('SIGKILL') && never() : script(request)));
  const child = start(repo, ['review', ...flags], model.env);
  expect(await once(child, 'close')).toEqual([null, 'SIGKILL']);
  return model;
}

it('keeps the units that a killed review finished, and owes the rest', async () => {
  const files = Object.fromEntries(
    ['a', 'b', 'c'].map((name) => [`${name}.md`, numberedLines(200, (n) => `${name} says ${n}`)]),
  );
  const repo = Repo.of({ '.counterproof/config.yml': 'concurrency: 1\ncontextTokens: 8000\n' }, files);
  const model = await killedAt(repo, ({ text }) => text.includes('c says'), silent);
  expect(model.requests).toHaveLength(3);
  const { receipt } = await review(repo, await fakeModel());
  expect([receipt.verdict, statuses(receipt)]).toEqual([
    'approve',
    { 'a.md': 'carried', 'b.md': 'carried', 'c.md': 'reviewed' },
  ]);
});

it('keeps a finding that a killed review had verified', async () => {
  const repo = faultyRepo();
  const other = {
    ...CHARGE,
    title: 'Nothing is logged',
    explanation: 'It is lost.',
    startLine: 4,
    endLine: 4,
    quote: 'log(',
  };
  repo.git('checkout', '--quiet', 'main');
  repo.commit({ '.counterproof/config.yml': 'concurrency: 1\n' });
  repo.git('checkout', '--quiet', 'feature');
  await killedAt(repo, ({ pass, text }) => pass === 'verifier' && text.includes(other.title), reporting(CHARGE, other));
  const next = await run(repo, silent);
  expect([next.findings.map(({ status }) => status), passes(next)]).toEqual([
    ['verified', 'verified'],
    ['verifier completed'],
  ]);
});

const FARE = {
  ...{ severity: 'P1', title: 'Children pay double', explanation: 'A child is charged twice the adult price.' },
  ...{ path: 'fare.py', startLine: 2, endLine: 2, quote: 'fare * 2 if child else fare' },
};
const OTHER_WORDS = { ...FARE, title: 'Wrong multiplier', explanation: 'Minors should get half.', quote: 'fare * 2' };

it.each([
  ['the same explanation', { ...FARE, title: 'Child fares are doubled' }, undefined, 'approve'],
  ['other words that the verifier shows to be the same', OTHER_WORDS, [FARE], 'approve'],
  ['other words that the verifier calls the same, citing nothing', OTHER_WORDS, [], 'request_changes'],
  ['another defect on the line', OTHER_WORDS, undefined, 'request_changes'],
])('after a mark, a report with %s', async (_, again, evidence, verdict) => {
  const repo = Repo.of({}, { 'fare.py': `def due(fare, child):\n    return ${FARE.quote}\n` });
  const [{ key }] = (await run(repo, reporting(FARE))).findings;
  await cli(repo, ['mark', key, 'accepted-risk', '--note', 'Agreed with sales']);
  const script = ({ pass, text }) => {
    if (pass === 'general') return submit([again]);
    const sameAs = evidence && text.includes(key) && text.includes('Agreed with sales') ? key : undefined;
    return call('submit_verification', { outcome: 'upheld', reason: 'Traced.', evidence, sameAs });
  };
  const receipt = await run(repo, script, '--full');
  expect(receipt).toMatchObject({ verdict, dismissed: [{ key, reason: 'marked' }] });
  expect(receipt.findings.map(({ title }) => title)).toEqual(verdict === 'approve' ? [] : [again.title]);
});

it.each([
  [
    'a finding that was verified on its code under another name',
    (repo) => run(repo, reporting(CHARGE), '--worktree'),
    'open_findings',
  ],
  ['a review that had no model', (repo) => review(repo, undefined, '--head', repo.commit({})), 'incomplete_review'],
])('recheck does not take a head for approved against %s', async (_, before, cause) => {
  const repo = Repo.of({ 'pay.py': pay('charge(price)') });
  repo.write({ 'pay.py': pay(CHARGE.quote) });
  await before(repo);
  repo.commit(cause === 'open_findings' ? { 'notes.md': 'Notes\n' } : {});
  const { stdout } = await cli(repo, ['recheck', '--approved', 'HEAD', '--failed-check', 'unit', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ route: 'general_review', cause });
});

it('follows a defect into another file that is saved as UTF-16', async () => {
  const repo = faultyRepo();
  await run(repo, reporting(CHARGE));
  repo.commit({ 'pay.py': pay('charge(price)'), 'bill.py': Buffer.from(`\ufeff${pay(CHARGE.quote)}`, 'utf16le') });
  expect(await run(repo, silent)).toMatchObject({ verdict: 'request_changes', findings: [{ path: 'bill.py' }] });
});
