// Writes the commits of a history into a real repository.
import { execFileSync } from 'node:child_process';
import { contentsOf } from './program.js';

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

export class Commits {
  #ids = new Map();

  constructor(repo) {
    this.repo = repo;
  }

  idOf(commit) {
    if (this.#ids.has(commit)) return this.#ids.get(commit);
    const parents = commit.parents.map((parent, at) => `${at === 0 ? 'from' : 'merge'} ${this.idOf(parent)}\n`);
    const files = Object.entries(contentsOf(commit.tree)).map(([path, text]) => `M 644 inline ${path}\n${data(text)}`);
    const input = [
      `commit refs/written\nmark :1\ncommitter Test <test@example.com> ${1.7e9 + commit.id} +0000\n`,
      ...[data(`Change ${commit.id}`), ...parents, 'deleteall\n', ...files, '\nget-mark :1\n'],
    ].join('');
    const { dir: cwd, env } = this.repo;
    const id = execFileSync('git', ['fast-import', '--quiet', '--force'], { cwd, env, input, encoding: 'utf8' }).trim();
    this.#ids.set(commit, id);
    return id;
  }
}
