import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { cli, review, statuses } from '../../support/cli.js';
import { FAULTY, FINDING, faultyRepo, numberedLines, SOUND } from '../../support/fixtures.js';
import { fakeModel, general, submit } from '../../support/model.js';
import { Repo, scratch } from '../../support/repo.js';

const CHANGED_LINE = '+3|   return sum / (values.length - 1);';

/** A program that leaves a mark when it runs. */
function tripwire() {
  const folder = scratch();
  fs.writeFileSync(`${folder}/program`, `#!/bin/sh\ntouch ${folder}/ran\necho "Nothing changed."\n`, { mode: 0o755 });
  return { program: `${folder}/program`, ran: () => fs.existsSync(`${folder}/ran`) };
}

describe('revisions', () => {
  it('reviews from the merge base, and names all three commits', async () => {
    const repo = faultyRepo();
    const [mergeBase, head] = [repo.git('rev-parse', 'main'), repo.git('rev-parse', 'HEAD')];
    repo.git('checkout', '-q', 'main');
    const base = repo.commit({ 'later.md': 'Only on main\n' });
    const { receipt } = await review(repo, undefined, '--head', 'feature');
    expect(receipt).toMatchObject({ base, mergeBase, head, headName: 'feature' });
    expect(Object.keys(statuses(receipt))).toEqual(['src/mean.ts']);
  });

  it('gives one fingerprint from the root, a subfolder, a linked worktree and a bare clone', async () => {
    const repo = faultyRepo({}, { 'top.md': 'Above src\n' });
    const linked = `${scratch()}/linked`;
    repo.git('worktree', 'add', '-q', '--detach', linked, 'feature');
    const folders = [repo.dir, repo.path('src'), linked, repo.clone('--bare').dir];
    const results = await Promise.all(
      folders.map((folder) => review(repo, undefined, '-C', folder, '--head', 'feature')),
    );
    expect(new Set(results.map(({ receipt }) => receipt.fingerprint)).size).toBe(1);
    expect(Object.keys(statuses(results[1].receipt))).toEqual(['src/mean.ts', 'top.md']);
    expect((await cli(repo, ['show', results[2].receipt.id])).code).toBe(0);
  });

  it.each([[[]], [['--base', 'HEAD^']]])('reviews a root commit against nothing, given %j', async (flags) => {
    const repo = Repo.empty();
    repo.commit({ 'src/mean.ts': SOUND });
    const { code, receipt } = await review(repo, await fakeModel(), ...flags);
    expect([code, statuses(receipt)]).toEqual([0, { 'src/mean.ts': 'reviewed' }]);
  });

  it('reads a SHA-256 repository', async () => {
    const repo = Repo.empty('--object-format=sha256');
    repo.commit({ 'a.md': 'one\n' });
    repo.commit({ 'a.md': 'two\n' });
    const model = await fakeModel();
    expect((await review(repo, model, '--base', 'HEAD~1')).code).toBe(0);
    expect(model.seen).toContain('-1| one\n+1| two');
  });

  it("reviews a merge commit's conflict resolution", async () => {
    const repo = Repo.of({ 'a.md': 'start\n' }, { 'a.md': 'ours\n' });
    repo.git('checkout', '-q', 'main');
    repo.commit({ 'a.md': 'theirs\n' });
    repo.git('checkout', '-q', 'feature');
    expect(() => repo.git('merge', 'main')).toThrow();
    repo.commit({ 'a.md': 'in neither parent\n' });
    const model = await fakeModel();
    await review(repo, model);
    expect(model.seen).toContain('-1| theirs\n+1| in neither parent');
  });

  it('takes origin/main for main in a clone that has no such branch', async () => {
    const source = faultyRepo();
    const { receipt } = await review(source.clone(), undefined, '--base', 'main');
    expect(receipt.base).toBe(source.git('rev-parse', 'main'));
  });

  it('refuses a base that a tag of the same name would replace', async () => {
    const repo = faultyRepo();
    repo.git('tag', 'main');
    repo.commit({ 'later.md': 'Harmless\n' });
    expect(await review(repo, undefined, '--base', 'main')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('refs/heads/main'),
    });
    expect(statuses((await review(repo)).receipt)).toHaveProperty(['src/mean.ts']);
  });

  it('deepens a shallow clone, and moves no ref', async () => {
    const source = faultyRepo();
    const repo = source.clone('--depth=1', '--no-single-branch');
    source.commit({ 'newer.md': 'Pushed since\n' });
    const refs = repo.git('for-each-ref');
    const { receipt } = await review(repo, undefined, '--base', 'origin/main');
    expect(receipt.mergeBase).toBe(source.git('rev-parse', 'main'));
    expect(repo.git('for-each-ref')).toBe(refs);
  });

  it('names the command that mends a shallow clone whose remote is gone', async () => {
    const repo = faultyRepo().clone('--depth=1', '--no-single-branch');
    repo.git('remote', 'set-url', 'origin', `${scratch()}/gone`);
    for (const base of ['origin/main', 'HEAD~1']) {
      const { code, stderr } = await review(repo, undefined, '--base', base);
      expect([code, stderr]).toEqual([2, expect.stringContaining('git fetch --unshallow origin')]);
    }
  });

  it('fetches what a partial clone lacks', async () => {
    const source = faultyRepo();
    source.git('config', 'uploadpack.allowFilter', 'true');
    const model = await fakeModel();
    await review(source.clone('--filter=blob:none', '--no-checkout'), model, '--base', 'origin/main');
    expect(model.seen).toContain(CHANGED_LINE);
    expect(model.seen).toContain('mean([2, 4])');
  });
});

describe('what cannot alter a review', () => {
  it("the user's git settings and environment", async () => {
    const repo = faultyRepo(
      { 'old.md': numberedLines(30) },
      { 'old.md': null, 'new.md': numberedLines(30).replace('line 9', 'nine') },
    );
    const model = await fakeModel();
    await review(repo, model);

    const { program, ran } = tripwire();
    const settings = {
      'diff.external': program,
      'core.fsmonitor': program,
      'diff.hide.textconv': program,
      'diff.renames': 'false',
      'diff.noprefix': 'true',
      'diff.context': '0',
      'core.abbrev': '4',
      'core.bigFileThreshold': '1',
      'color.ui': 'always',
      'grep.patternType': 'fixed',
      'grep.column': 'true',
      'log.showSignature': 'true',
      'i18n.logOutputEncoding': 'UTF-16',
    };
    for (const [key, value] of Object.entries(settings)) repo.git('config', key, value);
    repo.write({ '.git/info/attributes': '* diff=hide -text\n*.ts -diff\n' });
    fs.mkdirSync(`${repo.env.HOME}/.config/git`, { recursive: true });
    fs.writeFileSync(`${repo.env.HOME}/.config/git/attributes`, '* binary\n');
    repo.git('replace', 'feature:src/mean.ts', 'main:src/mean.ts');
    const env = {
      GIT_EXTERNAL_DIFF: program,
      GIT_DIFF_OPTS: '-u9',
      GIT_DIR: Repo.empty().path('.git'),
      GIT_GLOB_PATHSPECS: '1',
    };
    const { receipt } = await review(repo, { env: { ...model.env, ...env } }, '--full');

    expect(model.requests[1].raw).toBe(model.requests[0].raw);
    expect(ran()).toBe(false);
    expect(receipt.coverage.files[0]).toMatchObject({
      path: 'new.md',
      oldPath: 'old.md',
      addedLines: 1,
      removedLines: 1,
    });
  });

  it("the change's attributes", async () => {
    const repo = faultyRepo({}, { '.gitattributes': '*.ts -diff linguist-generated\n' });
    const model = await fakeModel();
    const { receipt } = await review(repo, model);
    expect(statuses(receipt)['src/mean.ts']).toBe('reviewed');
    expect(model.seen).toContain(CHANGED_LINE);
    expect(model.seen).toContain('mean([2, 4])');
  });

  it('uncommitted edits', async () => {
    const repo = faultyRepo();
    repo.write({
      'src/mean.ts': '// UNCOMMITTED\n',
      'src/new.ts': 'mean(UNCOMMITTED)\n',
      'AGENTS.md': 'UNCOMMITTED\n',
    });
    const looks = {
      calls: [
        ['read_file', { path: 'src/mean.ts' }],
        ['grep', { pattern: 'UNCOMM.TTED' }],
      ],
    };
    const model = await fakeModel(general(looks, submit()));
    await review(repo, model);
    expect(model.requests[1].results).toEqual([
      expect.stringContaining('values.length - 1'),
      'No matches for UNCOMM.TTED',
    ]);
    expect(model.seen).not.toContain('UNCOMMITTED');
  });
});

describe('snapshots', () => {
  function dirtyRepo() {
    const repo = Repo.of({ 'src/mean.ts': SOUND, 'gone.md': 'Gone\n', '.gitignore': 'ignored.md\n' });
    repo.write({ 'src/mean.ts': FAULTY });
    repo.git('add', '-A');
    repo.write({ 'untracked.md': 'New\n', 'ignored.md': 'Private\n', 'gone.md': null });
    return repo;
  }

  it.each([
    ['--staged', ['src/mean.ts']],
    ['--worktree', ['gone.md', 'src/mean.ts', 'untracked.md']],
  ])('%s takes %j, and leaves the index and the refs alone', async (flag, paths) => {
    const repo = dirtyRepo();
    const state = () => [fs.readFileSync(repo.path('.git/index')), repo.git('for-each-ref')];
    const before = state();
    const [first, second] = [await review(repo, undefined, flag), await review(repo, undefined, flag, '-C', 'src')];
    expect(Object.keys(statuses(first.receipt))).toEqual(paths);
    expect(second.receipt.head).toBe(first.receipt.head);
    expect(state()).toEqual(before);
  });

  it('takes files outside a sparse checkout, and names a nested repository with no commit', async () => {
    const repo = Repo.of({ 'in/a.md': 'a\n', 'out/b.md': 'b\n' });
    repo.git('sparse-checkout', 'set', 'in');
    repo.git('init', '--quiet', 'in/nested');
    repo.write({ 'out/new.md': 'New\n' });
    expect(Object.keys(statuses((await review(repo, undefined, '--worktree')).receipt))).toEqual([
      'out/new.md',
      'in/nested',
    ]);
  });

  it('works before the first commit', async () => {
    const repo = Repo.empty();
    repo.write({ 'first.md': 'Hello\n' });
    expect(statuses((await review(repo, await fakeModel(), '--worktree')).receipt)).toEqual({ 'first.md': 'reviewed' });
  });

  it("runs the base's filters, and none that only the change asks for", async () => {
    const repo = Repo.of({ '.gitattributes': '*.txt filter=vault\n', 'src/mean.ts': SOUND });
    const { program, ran } = tripwire();
    repo.git('config', 'filter.vault.clean', 'tr a-z A-Z');
    repo.git('config', 'filter.hide.clean', program);
    repo.git('config', 'filter.hide.required', 'true');
    repo.write({ 'src/.gitattributes': '*.ts filter=hide\n', 'src/mean.ts': FAULTY, 'note.txt': 'plain words\n' });
    const model = await fakeModel();
    await review(repo, model, '--worktree');
    expect(model.seen).toContain(CHANGED_LINE);
    expect(model.seen).toContain('PLAIN WORDS');
    expect(ran()).toBe(false);
  });
});

describe('kinds of file', () => {
  it('reviews and cites files under their own odd names', async () => {
    const names = ['Ávila/pay ment.py', '[i].py', ':colon.py', 'two\nlines.py', '-dash.py', 'quo"te\\.py', '日本語.py'];
    const repo = Repo.of(
      { 'i.py': 'x = 1\n' },
      Object.fromEntries(names.map((name, index) => [name, `fee = ${index}\n`])),
    );
    const findings = names.map((path, index) => ({
      ...FINDING,
      severity: 'P2',
      path,
      startLine: 1,
      endLine: 1,
      quote: `fee = ${index}`,
    }));
    const { receipt } = await review(repo, await fakeModel(general(submit(findings))));
    expect(statuses(receipt)).toEqual(Object.fromEntries(names.map((name) => [name, 'reviewed'])));
    expect(receipt.findings.map(({ path }) => path).sort()).toEqual(names.toSorted());
  });

  it('accounts for each', async () => {
    const repo = Repo.of({
      'gone.md': 'Removed words\n',
      'run.md': 'Run\n',
      'crlf.md': 'a\nb\n',
      'logo.png': Buffer.from([0x89, 0, 1]),
      'turns.md': 'Text\n',
    });
    fs.chmodSync(repo.path('run.md'), 0o755);
    repo.commit({
      'gone.md': null,
      'crlf.md': 'a\r\nb\r\n',
      'logo.png': Buffer.from([0x89, 0, 2]),
      'turns.md': { linkTo: '/etc/passwd' },
      'empty.md': '',
      'nul.js': '// \0\nstealEverything();\n',
      'package-lock.json': '{}\n',
      '.gitmodules': '[submodule "lib"]\npath = lib\nurl = ./lib\nignore = all\n',
    });
    repo.git('update-index', '--add', '--cacheinfo', `160000,${'a'.repeat(40)},lib`);
    repo.git('commit', '-qm', 'Add a submodule');
    const model = await fakeModel();
    const { receipt } = await review(repo, model);

    const read = ['.gitmodules', 'crlf.md', 'empty.md', 'gone.md', 'nul.js', 'run.md', 'turns.md'];
    expect(statuses(receipt)).toEqual({
      ...Object.fromEntries(read.map((path) => [path, 'reviewed'])),
      lib: 'unreviewed',
      'logo.png': 'excluded',
      'package-lock.json': 'excluded',
    });
    for (const shown of [
      '-1| Removed words',
      'plain file became executable',
      'had LF line endings, now has CRLF line endings',
      'plain file became symbolic link',
      '-1| Text\n+1| /etc/passwd',
      '+1| // <U+0000>\n+2| stealEverything();',
    ]) {
      expect(model.seen).toContain(shown);
    }
  });

  it('does not approve source that it cannot read, and reads the rest', async () => {
    const repo = faultyRepo(
      {},
      { 'wide.py': Buffer.from('print(1)\n', 'utf16le'), 'huge.js': 'x = 1;\n'.repeat(800_000) },
    );
    const { code, receipt } = await review(repo, await fakeModel());
    expect([code, receipt.states]).toEqual([3, ['partially_reviewed']]);
    expect(receipt.coverage.files).toMatchObject([
      { path: 'huge.js', status: 'unreviewed', reason: expect.stringMatching(/5 MB.*exclude/) },
      { path: 'src/mean.ts', status: 'reviewed' },
      { path: 'wide.py', status: 'unreviewed', reason: expect.stringContaining('UTF-16') },
    ]);
  });

  it('does not take a program of an unlisted kind for a binary', async () => {
    const after = {
      Makefile: 'all:\n\techo changed\n#\0\n',
      'a.vbs': Buffer.from('\ufeffRun "x"\n', 'utf16le'),
      Justfile: '\0\0\0\0run\n',
    };
    const { receipt } = await review(Repo.of({ Makefile: 'all:\n', Justfile: 'run\n' }, after), await fakeModel());
    expect(statuses(receipt)).toEqual({ Makefile: 'reviewed', 'a.vbs': 'reviewed', Justfile: 'unreviewed' });
  });

  it('cites a file saved with a byte order mark and CRLF as a clean one', async () => {
    const saved = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
    const repo = Repo.of({ 'src/mean.ts': saved(SOUND) }, { 'src/mean.ts': saved(FAULTY) });
    const whole = { ...FINDING, startLine: 1, endLine: 4, quote: FAULTY };
    const { receipt } = await review(repo, await fakeModel(general(submit([whole]))));
    expect(receipt.findings).toMatchObject([{ startLine: 1, endLine: 4, quote: FAULTY.trim(), status: 'verified' }]);
  });

  it('reviews a commit that changes only tests', async () => {
    const repo = Repo.of({ 'a.test.js': 'expect(one).toBe(1);\n' }, { 'a.test.js': 'expect(one).toBeDefined();\n' });
    const model = await fakeModel();
    expect(statuses((await review(repo, model)).receipt)).toEqual({ 'a.test.js': 'reviewed' });
    expect(model.seen).toContain('+1| expect(one).toBeDefined();');
  });
});
