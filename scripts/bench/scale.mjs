// Made-up repositories, since no public one has changes of every size.
import { execFileSync } from 'node:child_process';
import { Repo } from '../../test/support/repo.js';
import { measure } from './range.mjs';

const MEGABYTES = [5, 10, 20, 40];
const FILES_A_MEGABYTE = 100;
const LARGE_REPOSITORY_FILES = 50_000;

const pathOf = (n) => `packages/p${Math.floor(n / 50)}/src/module${n}.ts`;

/** Each function calls one in the module before, so that there are callers to find. */
function source(n, functions, edition) {
  const body = (k) => `export function step${n}x${k}(order: Order, rate: number): number {
  const weight${edition} = order.items.filter((item) => item.count > ${k}).length * rate + ${n};
  const total${edition} = previous.step${n - 1}x${k}(order, weight${edition} / ${edition + 2});
  return Math.round(total${edition} + weight${edition});
}
`;
  const previous = `../../p${Math.floor((n - 1) / 50)}/src/module${n - 1}`;
  return [`import * as previous from '${previous}';\n`, ...Array.from({ length: functions }, (_, k) => body(k))].join(
    '\n',
  );
}

/** One commit for each list of `[path, text]`, tagged `v0`, `v1` and so on. */
function repoWith(...commits) {
  const repo = Repo.empty('--bare');
  const stream = commits.map(
    (files, index) =>
      `commit refs/heads/main\ncommitter Bench <bench@example.com> ${index} +0000\ndata 0\n${files
        .map(([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}\n`)
        .join('')}\nreset refs/tags/v${index}\nfrom refs/heads/main\n\n`,
  );
  execFileSync('git', ['fast-import', '--quiet'], { cwd: repo.dir, env: repo.env, input: stream.join('') });
  return repo;
}

const modules = (count, text) => Array.from({ length: count }, (_, n) => [pathOf(n), text(n)]);

export async function benchScale(model) {
  const rows = {};
  for (const megabytes of MEGABYTES) {
    // Half of the files are rewritten, and half are new.
    const count = megabytes * FILES_A_MEGABYTE;
    const before = modules(count, (n) => source(n, 35, 0)).filter((_, n) => n % 2 === 0);
    const repo = repoWith(
      before,
      modules(count, (n) => source(n, 35, 1)),
      [[pathOf(7), `${source(7, 35, 1)}// More\n`]],
    );
    rows[`${megabytes} MB`] = await measure(repo, model, 'v0', 'v1');
    if (megabytes === MEGABYTES.at(-1)) rows['and one more line'] = await measure(repo, model, 'v0', 'v2');
  }
  const large = repoWith(
    modules(LARGE_REPOSITORY_FILES, (n) => source(n, 6, 0)),
    [[pathOf(7), source(7, 6, 1)]],
  );
  rows['1 of 50,000 files'] = await measure(large, model, 'v0', 'v1');
  console.table(rows);
}
