import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import * as library from '../src/index.ts';

const root = fileURLToPath(new URL('..', import.meta.url));
const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const exists = (file) => fs.existsSync(path.join(root, file));
const under = (...folders) =>
  folders.flatMap((folder) =>
    fs
      .readdirSync(path.join(root, folder), { recursive: true })
      .map((file) => path.join(folder, file))
      .filter((file) => fs.statSync(path.join(root, file)).isFile()),
  );
const matchesIn = (files, pattern, textOf = read) =>
  files.flatMap((file) => [...textOf(file).matchAll(pattern)].map(([, target]) => ({ file, target })));

const pages = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...under('docs', 'examples')].filter((file) =>
  file.endsWith('.md'),
);
const proseOf = (page) => read(page).replace(/^```[\s\S]*?^```/gm, '');
const anchorsOf = (page) =>
  matchesIn([page], /^#+ (.+)/gm, proseOf).map(({ target }) =>
    target
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
const links = matchesIn(pages, /(?:\]\(|src=")(?!https?:)([^)"]+)/g, proseOf).map(({ file, target }) => {
  const [name, anchor] = target.split('#');
  return { file, page: name ? path.join(file, '..', name) : file, anchor };
});

it('has a file and a heading behind every link', () => {
  expect(links.filter(({ page, anchor }) => !exists(page) || (anchor && !anchorsOf(page).includes(anchor)))).toEqual(
    [],
  );
});

it('links every page of the manual from the README', () => {
  const linked = links.filter(({ file }) => file === 'README.md').map(({ page }) => page);
  expect(pages.filter((page) => page.startsWith('docs/') && !linked.includes(page))).toEqual([]);
});

it('has every page that the code names', () => {
  const named = [
    ...matchesIn(
      [...under('src', 'workflows', 'deploy'), 'action.yml', 'package.json'],
      /(?<![\w/])(docs\/[\w/-]+\.\w+)/g,
    ),
    // A bare docs/ path in a test or a script belongs to a made-up repository.
    ...matchesIn(under('test', 'scripts'), /\.\.\/(docs\/[\w/-]+\.\w+)/g),
  ];
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter(({ target }) => !exists(target))).toEqual([]);
});

it('has every source file that the architecture names', () => {
  const named = matchesIn(['docs/architecture.md'], /`([a-z][a-z./-]*\/(?:[a-z.-]+\.(?:ts|js|mjs))?)`/g);
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter(({ target }) => !exists(target) && !exists(`src/${target}`))).toEqual([]);
});

it('documents everything that the library exports', () => {
  const page = read('docs/reference/library.md');
  expect(Object.keys(library).filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});
