import { execFileSync } from 'node:child_process';
import { onTestFinished, vi } from 'vitest';
import { splitOf } from '../../src/domain/case.ts';
import { fakeModel } from '../support/model.js';
import { Repo } from '../support/repo.js';

const DAY = 86_400;

/** Writes many commits with one git process, on fixed days. `:name` in a message stands for that commit's id. */
export class History {
  repo = Repo.empty();
  ids = {};
  day = 0;
  tips = {};
  #pending = [];
  #marks = new Map();

  /** `from` and `merge` name earlier commits. */
  add(name, files, message = `Add ${name}`, { branch = 'main', from, merge, authoredOn } = {}) {
    if (/:[a-z]\w*/i.test(message.replace(/https?:\S+?(?=:|$)/g, ''))) this.flush();
    const text = message.replace(/:([a-z]\w*)/gi, (word, other) => this.ids[other] ?? word);
    const data = (content) => `data ${Buffer.byteLength(content)}\n${content}\n`;
    const on = (day) => `Test <test@example.com> ${1_600_000_000 + day * DAY} +0000`;
    const commitOf = (other) => this.ids[other] ?? `:${this.#marks.get(other)}`;
    const parent = from ?? this.tips[branch];
    this.#marks.set(name, this.#marks.size + 1);
    this.#pending.push(
      `commit refs/heads/${branch}\nmark :${this.#marks.size}\nauthor ${on(authoredOn ?? this.day)}\ncommitter ${on(this.day)}\n${data(text)}`,
      parent ? `from ${commitOf(parent)}\n` : '',
      merge ? `merge ${commitOf(merge)}\n` : '',
      ...Object.entries(files).map(([path, content]) =>
        content === null ? `D ${path}\n` : `M 100644 inline ${path}\n${data(content)}`,
      ),
      `\nget-mark :${this.#marks.size}\n`,
    );
    this.tips[branch] = name;
    return this;
  }

  wait(days) {
    this.day += days;
    return this;
  }

  flush() {
    const { dir: cwd, env } = this.repo;
    const input = this.#pending.splice(0).join('');
    const written = execFileSync('git', ['fast-import', '--quiet', '--force'], {
      cwd,
      env,
      input,
      encoding: 'utf8',
    }).split('\n');
    for (const name of this.#marks.keys()) this.ids[name] ??= written.shift();
    return this;
  }

  /** A case with its commits' names in place of their ids. */
  named(one) {
    const nameOf = (id) => Object.keys(this.ids).find((name) => this.ids[name] === id) ?? id;
    return { ...one, base: nameOf(one.base), head: nameOf(one.head), fix: nameOf(one.fix) };
  }
}

/** Rewords the last commit until it falls in the wanted set. */
export function moveInto(split, repo) {
  for (let attempt = 0; splitOf(repo.git('rev-parse', 'HEAD')) !== split; attempt++)
    repo.git('commit', '--quiet', '--amend', '--message', `Change, take ${attempt}`);
}

/** Runs a command's function in this process, with the repository's own environment. It gives the JSON, or `text`. */
export async function run(repo, command, options = {}, ...operands) {
  const written = { stdout: '', stderr: '' };
  const spies = Object.keys(written).map((stream) =>
    vi.spyOn(process[stream], 'write').mockImplementation((text) => {
      written[stream] += text;
    }),
  );
  const { env } = process;
  process.env = { ...repo.env };
  try {
    const code = await command({ C: repo.dir, json: true, ...options }, ...operands);
    return {
      code,
      stderr: written.stderr,
      ...(options.json === false ? { text: written.stdout } : JSON.parse(written.stdout)),
    };
  } finally {
    process.env = env;
    for (const spy of spies) spy.mockRestore();
  }
}

/** A model that `run` finds by the repository's environment. Its `script` can be replaced. */
export async function modelFor(repo, script = () => undefined) {
  const model = await fakeModel((request) => model.script(request));
  Object.assign(repo.env, model.env);
  return Object.assign(model, { script });
}

export function travelTo(date) {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(date), shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}
