import fs from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { numberedLines } from '../../support/fixtures.js';
import { httpError, submit } from '../../support/model.js';
import { Repo } from '../../support/repo.js';
import { Reviewer } from '../../support/reviewer.js';

const PATHS = ['a.md', 'b c.md', 'auth/d.md', 'e.md', 'new.md'];
const MOVES = ['push', 'push', 'amend', 'rebase', 'merge', 'revert', 'reset', 'retarget', 'rename', 'indent', 'rerun'];

const step = fc.record({
  move: fc.constantFrom(...MOVES),
  path: fc.constantFrom(...PATHS),
  at: fc.nat(30),
  removed: fc.nat(2),
  added: fc.constantFrom(0, 1, 1, 2, 150),
  trouble: fc.constantFrom('none', 'none', 'none', 'errors', 'budget'),
});

/** Each changed line as git itself sees it, with the versions of the file that it stands between. */
function changedLines(repo, base) {
  const patch = repo.git('diff', '-M', '-U0', '--full-index', `${base}...feature`);
  return patch.split(/^diff --git .*\n/m).flatMap((section) => {
    const blobs = /^index (\S+)/m.exec(section)?.[1];
    const path = (/^\+\+\+ b\/(.*?)\t?$/m.exec(section) ?? /^--- a\/(.*?)\t?$/m.exec(section))?.[1];
    const lines = section.match(/^[+-](?![+-]{2} ).*/gm) ?? [];
    return lines.map((line) => ({ shown: `${path} ${line}`, version: blobs }));
  });
}

const linesShown = (text) =>
  (/^## The diff\n(.*?)^## /ms.exec(text)?.[1] ?? '').split(/^### /m).flatMap((section) => {
    const path = section.slice(0, section.indexOf(' ('));
    return [...section.matchAll(/^([+-])\d+\| (.*)/gm)].map(([, mark, line]) => `${path} ${mark}${line}`);
  });

class History {
  repo = Repo.of(Object.fromEntries(PATHS.slice(0, 4).map((path) => [path, numberedLines(30, (n) => `${path} ${n}`)])));
  base = 'main';
  serial = 0;

  constructor() {
    this.repo.git('branch', 'release');
    for (const path of PATHS.slice(0, 3)) this.repo.write(this.edit({ path, at: 15, removed: 1, added: 1 }));
    this.repo.commit({});
  }

  read = (path) => (fs.existsSync(this.repo.path(path)) ? fs.readFileSync(this.repo.path(path), 'utf8') : '');

  edit({ path, at, removed, added }) {
    const lines = Array.from({ length: added }, () => `written as number ${++this.serial} of this history`);
    return {
      [path]: this.read(path)
        .split('\n')
        .toSpliced(at, removed, ...lines)
        .join('\n'),
    };
  }

  /** A conflict leaves the branch as it was. */
  attempt(command, ...args) {
    try {
      this.repo.git(command, ...args);
    } catch {
      if (command === 'rebase') this.repo.git('rebase', '--abort');
      else this.repo.git('reset', '--hard');
    }
  }

  make(step) {
    const { repo } = this;
    const { move, path } = step;
    if (move === 'push') repo.commit(this.edit(step));
    if (move === 'indent') repo.commit({ [path]: this.read(path).replace(/^written/m, '  written') });
    if (move === 'rename' && this.read(path))
      repo.commit({ [path]: null, [`moved-${++this.serial}.md`]: this.read(path) });
    if (move === 'revert') this.attempt('revert', '--no-edit', 'HEAD');
    if (move === 'reset') this.attempt('reset', '--hard', 'HEAD^');
    if (move === 'retarget') this.base = this.base === 'main' ? 'release' : 'main';
    if (move === 'amend') {
      repo.write(this.edit(step));
      repo.git('add', '--all');
      if (repo.git('rev-list', 'HEAD', '^main', '^release'))
        repo.git('commit', '--amend', '--allow-empty', '--no-edit');
      else repo.commit({});
    }
    if (move === 'rebase' || move === 'merge') {
      repo.git('checkout', this.base);
      repo.commit(this.edit(step));
      repo.git('checkout', 'feature');
      this.attempt(move, ...(move === 'merge' ? ['--no-edit'] : []), this.base);
    }
  }
}

it('approves only when every changed line has reached a model in its present form', async () => {
  const approvals = new Set();
  const property = fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 8 }), async (steps) => {
    const history = new History();
    const reviewer = await Reviewer.of(history.repo, { contextTokens: 8000 });
    const read = new Set();
    for (const step of [{ move: 'rerun' }, ...steps]) {
      history.make(step);
      const changed = changedLines(history.repo, history.base);
      if (changed.length === 0) continue;

      const versions = new Map(changed.map(({ shown, version }) => [shown, version]));
      const script = ({ pass, text }) => {
        if (step.trouble === 'errors' && text.length % 2 === 0) return httpError(400, 'No.');
        if (pass === 'general') for (const shown of linesShown(text)) read.add(`${versions.get(shown)} ${shown}`);
        return submit();
      };
      const budget = { tokens: step.trouble === 'budget' ? 6000 : 1e6 };
      const { verdict, mode } = await reviewer.review({ script, base: history.base, budget });
      if (verdict === 'approve') {
        approvals.add(mode);
        expect(changed.filter(({ shown, version }) => !read.has(`${version} ${shown}`))).toEqual([]);
      } else expect(step.trouble).toMatch(/errors|budget/);
    }
  });
  const { PUSHES_SEED = 20261231, PUSHES_RUNS = 10 } = process.env;
  await fc.assert(property, { seed: Number(PUSHES_SEED), numRuns: Number(PUSHES_RUNS), endOnFailure: true });
  expect([...approvals].sort()).toEqual(['full', 'incremental', 'integration', 'reused']);
}, 600_000);
