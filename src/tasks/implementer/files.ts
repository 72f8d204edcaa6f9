// The implementer's writes. They run outside the sandbox, so each path is walked by hand and no link is followed.
import fs from 'node:fs';
import path from 'node:path';
import { SANDBOX_FOLDER } from '../../infra/sandbox/bubblewrap.ts';
import { CannotRun } from '../../util/errors.ts';
import { showPath } from '../../util/text.ts';

/** File systems ignore case, some invisible characters, or trailing dots, and know `.git` as `git~1`. */
const isGitName = (name: string) => /^(\.git|git~1)[. ]*(:.*)?$/i.test(name.replace(/\p{Cf}/gu, ''));
const folded = (name: string) => name.normalize('NFC').toLowerCase();

export interface WritePlace {
  /** From the root, as git spells it. */
  name: string;
  file: string;
  /** Missing for a new file. */
  stat?: fs.Stats;
}

/** Throws, in words for the model, unless the path is a plain file of the worktree or could become one. */
export function placeIn(root: string, spelled: string): WritePlace {
  const refusal = (why: string) => new CannotRun(`${showPath(spelled)} ${why}`);
  // Commands print paths as the sandbox shows them.
  const prefix = [`${SANDBOX_FOLDER}/`, `${root}/`].find((one) => spelled.startsWith(one)) ?? '';
  const relative = spelled.slice(prefix.length);
  const names = relative.split('/').filter((name) => name !== '' && name !== '.');
  if (relative.startsWith('/') || names.includes('..') || names[0] === '~')
    throw refusal('is not in the worktree: give a path from its root, without ..');
  if (/[\p{Cc}\\]/u.test(relative)) throw refusal('holds a control character or a backslash: separate folders with /');
  if (relative.split('/').some(isGitName)) throw refusal("is git's own, and cannot be changed");
  if (names.length === 0 || relative.endsWith('/')) throw refusal('is a folder');

  const place = { name: names.join('/'), file: path.join(root, ...names) };
  let [folder, stat] = [root, fs.lstatSync(root)];
  for (const name of names) {
    if (!stat.isDirectory()) throw refusal(`lies under ${showPath(path.relative(root, folder))}, which is a file`);
    const siblings = fs.readdirSync(folder);
    if (!siblings.includes(name)) {
      const twin = siblings.find((other) => folded(other) === folded(name));
      if (twin) throw refusal(`differs only in letter case from ${showPath(twin)}, which exists: spell it so`);
      return place;
    }
    folder = path.join(folder, name);
    stat = fs.lstatSync(folder);
    if (stat.isSymbolicLink())
      throw refusal(`leads through the link ${showPath(path.relative(root, folder))}: name the file itself`);
  }
  if (!stat.isFile()) throw refusal('is not a plain file');
  return { ...place, stat };
}

/** By way of a new file in `spare`, so that a kill leaves no half of it and a hard link carries nothing elsewhere. */
export function writeAt({ file, stat }: WritePlace, text: string, spare: string): void {
  const draft = path.join(spare, 'draft');
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(draft, text);
  fs.chmodSync(draft, stat && stat.mode & 0o100 ? 0o755 : 0o644);
  fs.renameSync(draft, file);
}
