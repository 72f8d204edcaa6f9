import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { guard } from '../../src/guard/index.ts';
import { ObjectStore } from '../../src/infra/git/objects.ts';
import { openRepository } from '../../src/infra/git/repository.ts';
import { perFile, Repo } from './repo.js';

const shared = perFile(open, (state) => state.then(({ objects }) => objects.close()));

async function open() {
  const repo = Repo.empty('--bare');
  return { repo, objects: new ObjectStore(await openRepository(repo.dir)), commits: 0 };
}

/** Runs the guard in this process. `changes` is laid over `before`, and `null` deletes a file. */
export async function runGuard(before, changes, judge = guard) {
  const state = await shared();
  const stream = [before, { ...before, ...changes }].flatMap((files, side) => [
    `commit refs/heads/c${state.commits++}\nmark :${side + 1}\ncommitter Test <test@example.com> 0 +0000\ndata 0\n`,
    ...Object.entries(files).flatMap(([path, content]) =>
      content === null ? [] : [`M 100644 inline ${path}\ndata ${Buffer.byteLength(content)}\n`, content, '\n'],
    ),
    `\nget-mark :${side + 1}\n`,
  ]);
  const input = Buffer.concat(stream.map((piece) => Buffer.from(piece)));
  const ids = execFileSync('git', ['fast-import', '--quiet'], { cwd: state.repo.dir, env: state.repo.env, input });
  return judge(state.objects, ...ids.toString().trim().split('\n'));
}

/** The kinds of its signals, or else the verdict. */
export const outcomeOf = ({ verdict, signals }) => [...new Set(signals.map(({ kind }) => kind))].join(' ') || verdict;

/** Each edit is `from, to`, made in the first file that holds `from`, or an object of whole files. */
export function edited(project, ...edits) {
  const files = { ...project };
  while (edits.length > 0) {
    const from = edits.shift();
    if (typeof from === 'object') Object.assign(files, from);
    else {
      const [to, path] = [edits.shift(), Object.keys(files).find((one) => files[one]?.includes(from))];
      if (!path) throw new Error(`no file holds ${from}`);
      files[path] = files[path].replace(from, () => to);
    }
  }
  return files;
}

/** `byOutcome` maps an outcome to named lists of edits. */
export function expectOutcomes(project, byOutcome) {
  for (const [outcome, cases] of Object.entries(byOutcome)) {
    it.each(Object.entries(cases))(`${outcome}: %s`, async (_, edits) => {
      const result = await runGuard(project, edited(project, ...edits));
      expect(outcomeOf(result), JSON.stringify([result.signals.map(({ message }) => message), result.unknown])).toBe(
        outcome,
      );
    });
  }
}
