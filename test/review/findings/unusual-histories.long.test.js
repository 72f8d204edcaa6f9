// Histories that the simulation does not make. After the first report the reviewer is silent, and the verifier upholds.
import { describe, expect, it } from 'vitest';
import { FAULTY, FINDING, faultyRepo, numberedLines } from '../../support/fixtures.js';
import { call, general, submit } from '../../support/model.js';
import { Repo } from '../../support/repo.js';
import { Reviewer, rebaseOnto } from '../../support/reviewer.js';

const JOB = 'def run(settings):\n    fetch(wait=settings[KEY])\n';
const CUT_OFF = {
  ...{ severity: 'P1', title: 'Jobs are cut off', explanation: 'None ends in three seconds.' },
  ...{ path: 'job.py', startLine: 2, endLine: 2, quote: 'fetch(wait=' },
};
const settings = (from) => numberedLines(6, (n) => `limit${from + n}: ${n}`);
const limits = (line) => `${settings(0)}${line}${settings(6)}`;
const [SLOW, HASTY] = [limits('timeout: 30\n'), limits('timeout: 3\n')];
const indented = (text) => `jobs:\n${text.replace(/^(?=.)/gm, '  ')}`;

async function blocked(repo, finding = CUT_OFF) {
  const reviewer = await Reviewer.of(repo);
  const { verdict, findings } = await reviewer.review({ script: general(submit([finding])) });
  expect(verdict).toBe('request_changes');
  const verdictAfter = async (files, options) => {
    if (files) repo.commit(files);
    return (await reviewer.review(options)).verdict;
  };
  return { reviewer, verdictAfter, finding: findings[0] };
}

const block = (name) => `function ${name}() {\n  run('${name}');\n}\n`;
const limitsRepo = (before, after) => Repo.of({ 'job.py': JOB, 'limits.yml': before }, { 'limits.yml': after });

describe('a cause in another file', () => {
  it.each([
    ['becomes part of a larger edit', HASTY, indented(HASTY)],
    ['is a removal that becomes part of a larger edit', limits(''), indented(limits(''))],
    ['is all that is left of a larger edit', indented(HASTY), HASTY],
  ])('blocks when it %s, until it is undone', async (_, first, second) => {
    const { verdictAfter } = await blocked(limitsRepo(SLOW, first));
    expect(await verdictAfter({ 'limits.yml': second })).toBe('request_changes');
    expect(await verdictAfter({ 'limits.yml': SLOW, 'notes.md': 'Notes\n' })).toBe('approve');
  });

  it('blocks when the base renames its file', async () => {
    const repo = limitsRepo(SLOW, HASTY);
    const { verdictAfter } = await blocked(repo);
    rebaseOnto(repo, { 'limits.yml': null, 'conf/jobs.yml': SLOW });
    expect(await verdictAfter()).toBe('request_changes');
  });

  it('blocks when it is a new file, which is renamed and gets a heading', async () => {
    const { verdictAfter } = await blocked(Repo.of({ 'job.py': JOB }, { 'limits.yml': HASTY }));
    expect(await verdictAfter({ 'limits.yml': null, 'jobs.yml': `# Limits\n${HASTY}` })).toBe('request_changes');
  });

  it.each([
    ['limits.h', '#define TIMEOUT 30\n', '#define TIMEOUT 3\n', ''],
    ['limits.py', 'TIMEOUT = MINUTE // 2\n', 'TIMEOUT = MINUTE // 20\n', ''],
    ['timeout.txt', '30\n', '3\n', ' See timeout.txt.'],
  ])('blocks from %s when a comment on the cited line is dropped', async (path, before, faulty, more) => {
    const repo = Repo.of({ 'job.py': JOB, [path]: before }, { 'job.py': JOB.replace('])', '])  # s'), [path]: faulty });
    const { verdictAfter } = await blocked(repo, { ...CUT_OFF, explanation: CUT_OFF.explanation + more });
    expect(await verdictAfter({ 'job.py': JOB })).toBe('request_changes');
  });

  it.each([
    ['limits.yml', SLOW, HASTY],
    ['limits.py', 'TIMEOUT = 30\n', 'TIMEOUT = 3\n'],
  ])('blocks from %s when it is named in plain words, and the cited line is restored', async (path, slow, hasty) => {
    const repo = Repo.of({ 'job.py': JOB, [path]: slow }, { 'job.py': JOB.replace('])', '], log=1)'), [path]: hasty });
    const { verdictAfter } = await blocked(repo, { ...CUT_OFF, explanation: 'The timeout is now three seconds.' });
    expect(await verdictAfter({ 'job.py': JOB })).toBe('request_changes');
    expect(await verdictAfter({ [path]: slow, 'notes.md': 'Notes\n' })).toBe('approve');
  });

  it.each([
    ['adds a file with the same line', { 'tool.py': 'import os\n\nprint(os.name)\n' }],
    ['appends to the same file', { 'a.js': block('one') + block('two') + block('three') }],
  ])('that has landed does not block a change that %s', async (_, files) => {
    const repo = Repo.of(
      { 'job.py': JOB, 'limits.yml': SLOW, 'paths.py': 'ROOT = "/"\n', 'a.js': block('one') },
      { 'limits.yml': HASTY, 'paths.py': 'import os\nROOT = "/"\n', 'a.js': block('one') + block('two') },
    );
    const { verdictAfter } = await blocked(repo);
    repo.git('branch', '--force', 'main');
    expect(await verdictAfter(files)).toBe('approve');
  });
});

it('blocks when a check that was commented out is deleted, until it is restored', async () => {
  const drop = (check) => `def drop(user, table):\n    log(user)\n${check}    table.clear()\n`;
  const repo = Repo.of(
    { 'db.py': drop('    require_admin(user)\n') },
    { 'db.py': drop('    # require_admin(user)\n') },
  );
  const cited = { path: 'db.py', startLine: 3, endLine: 3, quote: '# require_admin' };
  const { verdictAfter } = await blocked(repo, { ...CUT_OFF, ...cited });
  expect(await verdictAfter({ 'db.py': drop('') })).toBe('request_changes');
  expect(await verdictAfter({ 'db.py': drop('    require_admin(user)\n'), 'notes.md': 'Notes\n' })).toBe('approve');
});

it('keeps a fix when the base renames the file', async () => {
  const repo = faultyRepo();
  const { verdictAfter, finding } = await blocked(repo, FINDING);
  const evidence = [{ ...FINDING, quote: 'Math.max(1, values.length)' }];
  const fixed = [{ key: finding.key, reason: 'Mended.', evidence }];
  const script = general(call('submit_review', { summary: 'Read.', findings: [], fixed }));
  const mended = FAULTY.replace('(values.length - 1)', evidence[0].quote);
  expect(await verdictAfter({ 'src/mean.ts': mended }, { script })).toBe('approve');
  rebaseOnto(repo, { 'src/mean.ts': null, 'src/average.ts': `${repo.git('show', 'main:src/mean.ts')}\n` });
  expect(await verdictAfter()).toBe('approve');
});

it('keeps what was verified after a mark had lapsed, when that code is edited in turn', async () => {
  const { reviewer, verdictAfter, finding } = await blocked(faultyRepo(), FINDING);
  reviewer.mark(finding, 'accepted-risk');
  const scaled = (factor) => ({ 'src/mean.ts': FAULTY.replace('sum / ', `${factor} * sum / `) });
  expect(await verdictAfter(scaled(2), { script: general(submit([FINDING])) })).toBe('request_changes');
  expect(await verdictAfter(scaled(3))).toBe('request_changes');
  expect(await verdictAfter({ 'src/mean.ts': FAULTY })).toBe('approve');
});

it('blocks when a fix is reverted, though the finding was dismissed on the mended code', async () => {
  const { reviewer, verdictAfter } = await blocked(faultyRepo(), FINDING);
  await verdictAfter({ 'src/mean.ts': FAULTY.replace('(values.length - 1)', 'Math.max(1, values.length)') });
  reviewer.mark(reviewer.last.findings[0], 'false-positive');
  expect(await verdictAfter()).toBe('approve');
  expect(await verdictAfter({ 'src/mean.ts': FAULTY })).toBe('request_changes');
});
