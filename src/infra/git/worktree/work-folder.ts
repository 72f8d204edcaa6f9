import fs from 'node:fs';
import path from 'node:path';
import { foldersAbove } from '../../../domain/paths.ts';
import { asInput, changesBetween, entriesOf, type IndexEntries, isSubmodule, rowsOf } from '../index-rows.ts';
import type { Git } from '../process.ts';
import { blobId, type Repository } from '../repository.ts';
import { MODES } from '../tree.ts';
import { onDisk } from './checkout.ts';
import { filesIn, stampOf } from './disk-files.ts';
import { KeptFiles } from './kept-files.ts';
import { LeftOut } from './left-out.ts';
import { LfsStore, mayExpand, pointerText } from './lfs.ts';
import { privateGit, usersRules, VERBATIM, writeGitDir } from './private-git.ts';
import { type Staged, stagedInWorktree } from './worktree-record.ts';

/** A pipe in the place of a `.gitignore` would hold git for ever. */
const FETCH_TIMEOUTS = { timeoutMs: 300_000 };
/** A virtual environment or a build cache says so itself, and its tool goes on writing to it. */
const TOOL_FOLDER_MARK = /(?<=\/)(pyvenv\.cfg|CACHEDIR\.TAG)$/;

/** By the Cache Directory Tagging convention, and Python's own. */
const CACHE_MARK = /\/CACHEDIR\.TAG$/;
const BYTECODE = /(^|\/)__pycache__\/[^/]+\.pyc$/;

const raw = (name: string) => Buffer.from(name).toString('latin1');

/**
 * A folder that untrusted code writes to, seen from two git directories of our own that share an index. One writes and
 * compares files byte for byte. The other ignores and stores them as the user's git would. Paths are raw, as Latin-1.
 */
export class WorkFolder {
  readonly git: Git;
  private readonly leftOut: LeftOut;
  private readonly stampsFile: string;

  constructor(
    private readonly repository: Repository,
    private readonly gitDir: string,
    readonly path: string,
    private readonly kept = new KeptFiles(`${gitDir}/kept`),
  ) {
    this.git = privateGit(repository, gitDir, path, { GIT_ATTR_NOSYSTEM: '1' });
    this.leftOut = new LeftOut(`${gitDir}/left-out`);
    this.stampsFile = `${gitDir}/made-by-setup`;
  }

  /** Takes what is in the folder to be `revision`. */
  async init(revision: string): Promise<void> {
    writeGitDir(this.repository, this.gitDir, VERBATIM);
    await this.git.bytes(['read-tree', revision]);
  }

  /** For the one process that may use the folder, after another was killed. */
  unlock(): void {
    fs.rmSync(path.join(this.gitDir, 'index.lock'), { force: true });
  }

  /** Makes the tracked files those of `revision`. Git LFS's come out as pointers. */
  async checkout(revision: string): Promise<void> {
    await this.git.bytes(['read-tree', '--reset', '-u', revision], FETCH_TIMEOUTS);
  }

  /** Gives each file that is a Git LFS pointer its content, where this machine has that. */
  async expandPointers(): Promise<void> {
    const store = await LfsStore.of(this.repository);
    for (const name of store.exists ? await this.lfsFiles() : [])
      if (mayExpand(name)) await store.expand(onDisk(this.path, name), path.join(this.gitDir, 'lfs-draft'));
  }

  /** The tracked files that the attributes give to Git LFS. */
  async lfsFiles(): Promise<string[]> {
    return this.amongLfs(await this.list(), await this.asUser());
  }

  private async amongLfs(names: string[], git: Git): Promise<string[]> {
    if (names.length === 0) return [];
    const input = asInput(names);
    const answers = rowsOf(await git.bytes(['check-attr', '--stdin', '-z', 'filter'], { input, ...FETCH_TIMEOUTS }));
    return names.filter((name, index) => answers[3 * index + 2] === 'lfs' && this.entryAt(name)?.isFile());
  }

  /** Puts those of the files that belong to Git LFS in its store, and gives the index entries of their pointers. */
  private async storeInLfs(names: string[], git: Git): Promise<IndexEntries> {
    const [files, entries] = [await this.amongLfs(names, git), new Map<string, string>()];
    if (files.length === 0) return entries;
    const store = await LfsStore.of(this.repository);
    const known = new Set([...entriesOf(await this.list('--stage')).values()].map((entry) => entry.split(' ')[1]));
    for (const name of files) {
      const pointer = await store.add(onDisk(this.path, name));
      if (!pointer) continue;
      const input = pointerText(pointer);
      const id = blobId(this.repository, input);
      if (!known.has(id)) await this.git.bytes(['hash-object', '-w', '--stdin'], { input });
      entries.set(name, `${(this.entryAt(name)?.mode ?? 0) & 0o100 ? MODES.executable : MODES.file} ${id}`);
    }
    return entries;
  }

  /** Keeps the files that are now untracked out of every later snapshot, unless a person stages them. */
  async ignoreUntracked(): Promise<void> {
    const [files, tracked] = await Promise.all([this.untracked(await this.asUser()), this.list()]);
    const inUse = new Set(tracked.flatMap(foldersAbove));
    const ofTools = files
      .filter((name) => TOOL_FOLDER_MARK.test(name) && !inUse.has(path.posix.dirname(name)))
      .map((name) => name.replace(TOOL_FOLDER_MARK, ''));
    this.leftOut.add([...ofTools, ...files]);
  }

  /** Takes all that is now in the folder to be the setup's, for as long as nobody writes to it. */
  recordSetup(): void {
    const stamps = [...filesIn(this.path)].map((name) => [name, stampOf(this.path, name)]);
    fs.mkdirSync(this.gitDir, { recursive: true });
    fs.writeFileSync(`${this.stampsFile}.draft`, JSON.stringify(stamps));
    fs.renameSync(`${this.stampsFile}.draft`, this.stampsFile);
  }

  /** The files that nothing could bring back: they are not in the last snapshot, not the setup's, and not a cache. */
  async unsaved(): Promise<string[]> {
    const [hasIndex, hasStamps] = [path.join(this.gitDir, 'index'), this.stampsFile].map(fs.existsSync);
    // With neither, the first setup never ended.
    if (!fs.existsSync(this.path) || !(hasIndex || hasStamps)) return [];
    const stamps = new Map<string, string>(hasStamps ? JSON.parse(fs.readFileSync(this.stampsFile, 'utf8')) : []);
    const entries = entriesOf(hasIndex ? await this.list('--stage') : []);
    const edited = new Set(hasIndex ? await this.edited() : []);
    const files = [...filesIn(this.path)];
    const inUse = new Set([...entries.keys()].flatMap(foldersAbove));
    const caches = new Set(files.filter((name) => CACHE_MARK.test(name)).map(path.posix.dirname));
    const isCache = (name: string) =>
      BYTECODE.test(name) || foldersAbove(name).some((folder) => caches.has(folder) && !inUse.has(folder));
    return files.filter((name) => {
      if (name === '.git') return this.entryAt(name)?.isDirectory();
      if (entries.has(name) ? !edited.has(name) : isCache(name)) return false;
      return stamps.get(name) !== stampOf(this.path, name);
    });
  }

  /** Those of the unsaved files that a checkout of `revision` would overwrite or remove. */
  async unsavedInWayOf(revision: string): Promise<string[]> {
    const unsaved = await this.unsaved();
    if (unsaved.length === 0) return [];
    const wanted = entriesOf(rowsOf(await this.git.bytes(['ls-tree', '-r', '-z', revision])));
    // Some file systems ignore case.
    const folded = (names: string[]) => new Set(names.map((name) => name.toLowerCase()));
    const files = folded([...wanted].flatMap(([name, entry]) => (isSubmodule(entry) ? [] : name)));
    const taken = folded([
      ...(await this.list()),
      ...[...wanted.keys()].flatMap((name) => [name, ...foldersAbove(name)]),
    ]);
    return unsaved.filter(
      (name) => taken.has(name.toLowerCase()) || foldersAbove(name.toLowerCase()).some((folder) => files.has(folder)),
    );
  }

  /** Of a path as it is spelled, and not raw. */
  async isIgnored(file: string): Promise<boolean> {
    if (this.leftOut.matcher()(raw(file))) return !(await this.list()).includes(raw(file));
    const git = await this.asUser();
    return (await git.run(['check-ignore', '--stdin', '-z'], { input: `./${file}\0`, ...FETCH_TIMEOUTS })).code === 0;
  }

  /** Whether a path, as it is spelled, lies in a submodule, of which a tree holds no file. */
  async isInSubmodule(file: string): Promise<boolean> {
    const entries = entriesOf(await this.list('--stage'));
    return foldersAbove(raw(file)).some((folder) => isSubmodule(entries.get(folder)));
  }

  /**
   * The tree that a person's `git add --all` would give. That would run git in a repository planted among the files, so
   * the `.git` of each is moved out.
   */
  async snapshot(): Promise<string> {
    const [asUser, { entries, skipped }] = await Promise.all([this.asUser(), this.followWorktreeIndex()]);
    const submodules = [...entries].flatMap(([name, entry]) => (isSubmodule(entry) ? name : []));
    const changed = (await Promise.all([this.list('--modified'), this.untracked(asUser)])).flat();
    const planted = [...submodules, ...changed.filter((name) => name.endsWith('/'))]
      .map((folder) => path.posix.join(folder, '.git'))
      .filter((name) => this.entryAt(name));
    for (const name of new Set(planted)) this.kept.take(this.path, name);
    if (planted.length > 0) return this.snapshot();
    const isAsStaged = (name: string) =>
      (submodules.includes(name) && this.entryAt(name)?.isDirectory()) || (skipped.has(name) && !this.entryAt(name));
    return this.record(
      changed.filter((name) => !isAsStaged(name)),
      asUser,
    );
  }

  /** Puts these paths in the index from the disk, and gives its tree. */
  async record(paths: readonly string[], git = this.git): Promise<string> {
    const present = new Set(
      paths.filter((name) => this.entryAt(name)?.isFile() || this.entryAt(name)?.isSymbolicLink()),
    );
    const update = async (flags: string[], names: string[]) => {
      const input = asInput(names);
      if (names.length > 0) await git.bytes(['update-index', ...flags, '-z', '--stdin'], { input, ...FETCH_TIMEOUTS });
    };
    await update(
      ['--force-remove'],
      paths.filter((name) => !present.has(name)),
    );
    const pointers = await this.storeInLfs([...present], git);
    await update(
      ['--add', '--replace'],
      [...present].filter((name) => !pointers.has(name)),
    );
    // An entry that is written again loses its size, and git would read the whole file to compare it.
    const staged = entriesOf(pointers.size > 0 ? await this.list('--stage') : []);
    await this.stage([...pointers].flatMap(([name, entry]) => (staged.get(name) === entry ? [] : `${entry}\t${name}`)));
    return git.text(['write-tree']);
  }

  async list(...flags: string[]): Promise<string[]> {
    return rowsOf(await this.git.bytes(['ls-files', '-z', ...flags], FETCH_TIMEOUTS));
  }

  /** Tracked files that differ from the index both byte for byte and as the user's git would store them. */
  private async edited(): Promise<string[]> {
    const differing = new Set(await this.list('--modified'));
    if (differing.size === 0) return [];
    const asUser = await this.asUser();
    const listing = await asUser.bytes(['ls-files', '-z', '--modified'], FETCH_TIMEOUTS);
    const names = rowsOf(listing).filter((name) => differing.has(name));
    const [pointers, staged] = [await this.storeInLfs(names, asUser), entriesOf(await this.list('--stage'))];
    return names.filter((name) => pointers.get(name) !== staged.get(name));
  }

  /** The rules are read each time, since a person may add one while the task waits. */
  private async asUser(): Promise<Git> {
    const gitDir = path.join(this.gitDir, 'as-user');
    const rules = await usersRules(this.repository);
    // A task that an earlier version began lists there what its setup made.
    const older = fs.readFileSync(path.join(this.gitDir, 'info/exclude'), 'latin1');
    writeGitDir(this.repository, gitDir, { ...rules, exclude: rules.exclude + older });
    return privateGit(this.repository, gitDir, this.path, { GIT_INDEX_FILE: path.join(this.gitDir, 'index') });
  }

  private async untracked(asUser: Git): Promise<string[]> {
    const isLeftOut = this.leftOut.matcher();
    const listing = await asUser.bytes(['ls-files', '-z', '--others', '--exclude-standard'], FETCH_TIMEOUTS);
    return rowsOf(listing).filter((name) => !isLeftOut(name));
  }

  /**
   * Starts from the index of the person's git, so that what they staged or untracked counts, and an earlier snapshot
   * under other rules does not. Entries that agree keep their file times.
   */
  private async followWorktreeIndex(): Promise<Staged> {
    const [rows, staged] = await Promise.all([this.list('--stage'), stagedInWorktree(this.repository, this.path)]);
    const ours = entriesOf(rows);
    if (!staged) return { entries: ours, skipped: new Set() };
    const theirs = staged.entries;
    // Git stages a nested repository as a pointer, which would leave its files out.
    for (const [name, entry] of theirs)
      if (isSubmodule(entry) && !isSubmodule(ours.get(name)) && this.holdsFiles(name)) theirs.delete(name);
    await this.stage(changesBetween(ours, theirs));
    return staged;
  }

  private async stage(rows: string[]): Promise<void> {
    if (rows.length > 0)
      await this.git.bytes(['update-index', '-z', '--index-info'], { input: asInput(rows), ...FETCH_TIMEOUTS });
  }

  private holdsFiles(name: string): boolean {
    return this.entryAt(name)?.isDirectory() === true && fs.readdirSync(onDisk(this.path, name)).length > 0;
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
