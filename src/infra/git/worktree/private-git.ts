// Git directories of our own. They have no hook, filter or remote, and only their objects are the repository's.
import fs from 'node:fs';
import path from 'node:path';
import { Git, NULL_FILE } from '../process.ts';
import type { Repository } from '../repository.ts';

export interface GitRules {
  /** Settings of the `core` section. Where one names no file, git looks in its usual place. */
  core: Record<string, string | undefined>;
  /** For `info/attributes`, which overrules the work tree's, and for `info/exclude`. Raw, as Latin-1. */
  attributes: string;
  exclude: string;
}

/** Files are stored, and written, byte for byte. */
export const VERBATIM: GitRules = {
  core: { attributesFile: NULL_FILE, excludesFile: NULL_FILE },
  attributes: '* -text -eol -filter -ident -working-tree-encoding\n',
  exclude: '',
};

/** What test runners leave behind, in a project that relies on each person's own ignore file. */
export const LEFTOVERS =
  '__pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/ node_modules/ .coverage .DS_Store'.split(' ');

/** What the user's git ignores and how it stores text, short of anything that runs a program. */
export async function usersRules({ git, commonDir }: Repository): Promise<GitRules> {
  const fileNamedBy = async (key: string) => {
    const file = await git.ask(['config', '--type=path', key]);
    return file && path.resolve(git.cwd, file);
  };
  const info = (name: string) => {
    const file = path.join(commonDir, 'info', name);
    return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'latin1') : '';
  };
  const [autocrlf, attributesFile, excludesFile] = await Promise.all([
    git.ask(['config', '--type=bool-or-str', 'core.autocrlf']),
    fileNamedBy('core.attributesFile'),
    fileNamedBy('core.excludesFile'),
  ]);
  return {
    core: { autocrlf, attributesFile, excludesFile, safecrlf: 'false' },
    // Files are written as they are stored, so they are not in the encoding that a checkout would give them.
    // A `filter` stays, to tell LFS's files by. It runs nothing, since our git directories define none.
    attributes: `${info('attributes')}\n* -working-tree-encoding\n`,
    exclude: `${info('exclude')}\n${LEFTOVERS.join('\n')}\n`,
  };
}

const quoted = (value: string) => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

export function writeGitDir({ objectFormat }: Repository, gitDir: string, rules: GitRules): void {
  // The sandbox lends the folder to another user and back, which moves every file's ctime.
  const core = Object.entries({ repositoryformatversion: '1', trustctime: 'false', ...rules.core });
  const settings = core.flatMap(([key, value]) => (value === undefined ? [] : `${key} = ${quoted(value)}\n`));
  const files = {
    config: `[core]\n${settings.join('')}[extensions]\nobjectformat = ${objectFormat}\n`,
    HEAD: 'ref: refs/heads/none\n',
    'info/attributes': Buffer.from(rules.attributes, 'latin1'),
    'info/exclude': Buffer.from(rules.exclude, 'latin1'),
  };
  for (const name of ['refs', 'info']) fs.mkdirSync(path.join(gitDir, name), { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    // A git may be reading the file.
    fs.writeFileSync(path.join(gitDir, 'draft'), content);
    fs.renameSync(path.join(gitDir, 'draft'), path.join(gitDir, name));
  }
}

/** Sees `folder` from `gitDir`, and so never reads the folder's `.git`. */
export const privateGit = (repository: Repository, gitDir: string, folder: string, env: NodeJS.ProcessEnv): Git =>
  new Git(folder, {
    ...{ GIT_DIR: gitDir, GIT_WORK_TREE: folder, GIT_OBJECT_DIRECTORY: repository.objectsDir },
    ...{ GIT_CONFIG_GLOBAL: NULL_FILE, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_COUNT: '0', ...env },
  });
