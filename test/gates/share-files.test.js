import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { shareFiles } from '../../src/gates/share-files.ts';
import { scratch } from '../support/repo.js';

function folderOf(files) {
  const root = scratch();
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  }
  return root;
}

it('links only equal files, reaches none through a symbolic link, and leaves no other name', async () => {
  const outside = folderOf({ file: 'same' });
  const other = folderOf({ 'work/equal': 'same', 'work/edited': 'same', 'work/program': 'same' });
  fs.symlinkSync(outside, `${other}/work/moved`);
  fs.chmodSync(`${other}/work/program`, 0o755);
  const files = { 'work/equal': 'same', 'work/edited': 'sane', 'work/program': 'same', 'work/moved/file': 'same' };
  const root = folderOf({ ...files, 'home/a': 'package', 'home/b': 'package' });
  fs.linkSync(`${root}/home/a`, `${root}/home/c`);
  await shareFiles(root, [other]);

  const links = (name) => fs.statSync(path.join(root, name)).nlink;
  expect(Object.keys(files).map(links)).toEqual([2, 1, 1, 1]);
  expect(links('home/a')).toBe(3);
  expect(fs.readdirSync(`${root}/home`)).toEqual(['a', 'b', 'c']);
  for (const [name, text] of Object.entries(files)) expect(fs.readFileSync(path.join(root, name), 'utf8')).toBe(text);
});
