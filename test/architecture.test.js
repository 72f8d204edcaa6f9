import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';

const ROWS = [
  ['cli'],
  ['server', 'mcp'],
  ['dashboard'],
  ['stats', 'pulls', 'learn', 'loop'],
  ['recheck'],
  ['review'],
  ['agent', 'evidence', 'guard', 'gates', 'report'],
  ['headless'],
  ['git', 'syntax', 'sandbox', 'store', 'forge', 'config'],
  ['secrets', 'temporary'],
  ['domain'],
];
const OWNERS = {
  'node:child_process': 'git sandbox headless',
  hono: 'server dashboard cli',
  '@modelcontextprotocol/server': 'headless mcp',
  'web-tree-sitter': 'syntax',
  kysely: 'store',
  libsql: 'store',
  pg: 'store',
  'pg-boss': 'store',
  ai: 'agent',
  undici: 'agent forge sandbox',
  '@typesafe-ai/sdk': 'recheck',
};

const source = fileURLToPath(new URL('../src', import.meta.url));
const imports = fs
  .readdirSync(source, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) => {
    const specifiers = fs.readFileSync(path.join(source, file), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g);
    return [...specifiers].map(([, specifier]) => ({ file, folder: file.split('/')[0], specifier }));
  });
const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));

it('places every folder in a row', () => {
  expect(fs.readdirSync(source).sort()).toEqual(ROWS.flat().sort());
});

it('lets a folder import only from the rows below it', () => {
  const upward = imports.filter(({ file, folder, specifier }) => {
    const target = path.join(path.dirname(file), specifier).split('/')[0];
    return specifier.endsWith('.ts') && target !== folder && rowOf(target) <= rowOf(folder);
  });
  expect(upward).toEqual([]);
});

it('keeps each kind of I/O in one folder, and none in the lowest', () => {
  const isStray = ({ folder, specifier }) =>
    !(OWNERS[specifier] ?? folder).split(' ').includes(folder) ||
    (/^(domain|secrets|config)$/.test(folder) && /^node:(fs|http|net)/.test(specifier));
  expect(imports.filter(isStray)).toEqual([]);
});
