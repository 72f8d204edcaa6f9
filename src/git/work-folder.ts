import fs from 'node:fs';
import { devNull } from 'node:os';
import path from 'node:path';
import { foldersAbove } from '../domain/paths.ts';
import { onDisk } from './checkout.ts';
import { Git } from './process.ts';
import type { Repository } from './repository.ts';
import { MODES } from './tree.ts';

/** What test runners leave behind, in a project that relies on each person's own ignore file. */
const LEFTOVERS = '__pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/ node_modules/ .coverage .DS_Store'.split(' ');
/** A pipe in the place of a `.gitignore` would hold git for ever. */
const PATIENCE = { timeoutMs: 300_000 };

/**
 * A folder that untrusted code writes to, seen from a git directory of our own. That directory has no hook, filter or
 * remote, and the folder's `.git` is never read. Only the objects are the repository's. Paths are raw, as Latin-1.
 */
export class WorkFolder {
  readonly git: Git;

  constructor(
    private readonly repository: Repository,
    private readonly gitDir: string,
    readonly path: string,
  ) {
    this.git = new Git(path, {
      ...{ GIT_DIR: gitDir, GIT_WORK_TREE: path, GIT_OBJECT_DIRECTORY: repository.objectsDir },
      ...{ GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_COUNT: '0', GIT_ATTR_NOSYSTEM: '1' },
    });
  }

  /** Takes what is in the folder to be `revision`. */
  async init(revision: string): Promise<void> {
    const none = JSON.stringify(devNull);
    const files = {
      // The sandbox lends the folder to another user and back, which moves every file's ctime.
      config: `[core]\nrepositoryformatversion = 1\ntrustctime = false\nattributesFile = ${none}\nexcludesFile = ${none}
[extensions]\nobjectformat = ${this.repository.objectFormat}\n`,
      HEAD: 'ref: refs/heads/none\n',
      // Files are stored as they are on disk, as they were written there.
      'info/attributes': '* -text -eol -filter -ident -working-tree-encoding\n',
      'info/exclude': `${LEFTOVERS.join('\n')}\n`,
    };
    for (const name of ['refs', 'info']) fs.mkdirSync(path.join(this.gitDir, name), { recursive: true });
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(this.gitDir, name), text);
    await this.git.bytes(['read-tree', revision]);
  }

  /** For the one process that may use the folder, after another was killed. */
  unlock(): void {
    fs.rmSync(path.join(this.gitDir, 'index.lock'), { force: true });
  }

  /** Makes the tracked files those of `revision`. */
  async checkout(revision: string): Promise<void> {
    await this.git.bytes(['read-tree', '--reset', '-u', revision], PATIENCE);
  }

  /** Keeps all that is now untracked out of every later snapshot. */
  async ignoreUntracked(): Promise<void> {
    const found = await this.list('--others', '--exclude-standard', '--directory', '--no-empty-directory');
    const patterns = found.map((name) => `/${name.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}\n`);
    fs.appendFileSync(path.join(this.gitDir, 'info/exclude'), patterns.join(''), 'latin1');
  }

  async isIgnored(file: string): Promise<boolean> {
    return (await this.git.run(['check-ignore', '--stdin', '-z'], { input: `./${file}\0`, ...PATIENCE })).code === 0;
  }

  /** The tree of the files as they are. `git add` would run git in a repository that was planted among them. */
  async snapshot(): Promise<string> {
    const [staged, changed] = await Promise.all([
      this.list('--stage'),
      this.list('--modified', '--others', '--exclude-standard'),
    ]);
    const submodules = staged.flatMap((row) => (row.startsWith(MODES.submodule) ? row.replace(/^.*?\t/, '') : []));
    const planted = [...submodules, ...changed.filter((name) => name.endsWith('/'))]
      .map((folder) => path.posix.join(folder, '.git'))
      .filter((name) => this.entryAt(name));
    for (const name of planted) fs.rmSync(onDisk(this.path, name), { recursive: true });
    if (planted.length > 0) return this.snapshot();
    return this.record(changed.filter((name) => !(submodules.includes(name) && this.entryAt(name)?.isDirectory())));
  }

  /** Puts these paths in the index as they are on disk, and gives its tree. */
  async record(paths: readonly string[]): Promise<string> {
    const present = new Set(
      paths.filter((name) => this.entryAt(name)?.isFile() || this.entryAt(name)?.isSymbolicLink()),
    );
    const update = async (flags: string[], names: string[]) => {
      const input = Buffer.from(names.map((name) => `${name}\0`).join(''), 'latin1');
      if (names.length > 0) await this.git.bytes(['update-index', ...flags, '-z', '--stdin'], { input, ...PATIENCE });
    };
    await update(
      ['--force-remove'],
      paths.filter((name) => !present.has(name)),
    );
    await update(['--add', '--replace'], [...present]);
    return this.git.text(['write-tree']);
  }

  async list(...flags: string[]): Promise<string[]> {
    return (await this.git.bytes(['ls-files', '-z', ...flags], PATIENCE)).toString('latin1').split('\0').slice(0, -1);
  }

  /** Missing where the way to it leads through anything but folders. */
  private entryAt(name: string): fs.Stats | undefined {
    const stat = (one: string) => fs.lstatSync(onDisk(this.path, one), { throwIfNoEntry: false });
    return foldersAbove(name)
      .reverse()
      .every((folder) => stat(folder)?.isDirectory())
      ? stat(name)
      : undefined;
  }
}
