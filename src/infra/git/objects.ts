import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { memoize } from '../../util/collections.ts';
import { splitLines } from '../../util/text.ts';
import { type Blob, BlobReader, MAX_BLOB_BYTES } from './blob-reader.ts';
import { blobPair, type Edit, type FileChange, parseEdits, parseRawDiff } from './diff.ts';
import { rowsOf } from './index-rows.ts';
import { complaint, Git, NULL_FILE } from './process.ts';
import type { Repository } from './repository.ts';
import { ScratchFolder } from './scratch.ts';
import { decodePath, type Entry, parseTree } from './tree.ts';

export interface Hit {
  path: string;
  line: number;
  /** Not masked. */
  text: string;
}

export interface Search {
  /** An extended regular expression. */
  pattern: string;
  wholeWords?: boolean;
  ignoreCase?: boolean;
  /** A file or a folder, spelled exactly. */
  under?: string;
  /** Globs from the root, of files that are not searched. */
  except?: readonly string[];
}

/** `cut`: the search met its limit of time or size. `error`: git refused the pattern. */
export interface SearchResult {
  hits: Hit[];
  cut: boolean;
  error?: string;
}

export interface LentObjects {
  repository: Omit<Repository, 'git'>;
  cwd: string;
  folder: string;
}

const SEARCH_LIMITS = { maxBytes: 32_000_000, timeoutMs: 20_000 };
const TREE_DIFF = ['diff-tree', '-r', '--find-renames', '-l5000', '--ignore-submodules=none'];
const PATCH = ['--patch', '--unified=0', '--full-index'];

/**
 * The repository's objects, seen from an empty git directory of our own. That directory has no config, attributes,
 * index or work tree, so nothing that the user or the change has set can alter a diff or a search.
 */
export class ObjectStore {
  private readonly folder: Pick<ScratchFolder, 'path' | 'file' | 'remove'>;
  private readonly git: Git;
  private readonly env: NodeJS.ProcessEnv;
  private readonly blobs: BlobReader;

  constructor(
    readonly repository: Repository,
    borrowed?: string,
  ) {
    const { objectsDir } = repository;
    this.folder = borrowed
      ? { path: borrowed, file: (name) => join(borrowed, name), remove() {} }
      : emptyGitDir(repository);
    this.env = {
      GIT_DIR: this.folder.path,
      // What a replay writes stays out of the repository. The quotes keep a colon from splitting the path.
      GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${objectsDir.replace(/["\\]/g, '\\$&')}"`,
      GIT_CONFIG_GLOBAL: NULL_FILE,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CONFIG_COUNT: '0',
      GIT_ATTR_NOSYSTEM: '1',
      GIT_LITERAL_PATHSPECS: '1',
    };
    this.git = new Git(this.folder.path, this.env);
    this.blobs = new BlobReader(this.git);
  }

  /** The same view for another thread, for as long as this one is open. */
  lend(): LentObjects {
    const { git, ...repository } = this.repository;
    return { repository, cwd: git.cwd, folder: this.folder.path };
  }

  static borrow({ repository, cwd, folder }: LentObjects): ObjectStore {
    return new ObjectStore({ ...repository, git: new Git(cwd) }, folder);
  }

  readonly entries = memoize(
    async (revision: string): Promise<Map<string, Entry>> =>
      parseTree(await this.git.bytes(['ls-tree', '-r', '-z', revision])),
  );

  blob(id: string): Promise<Blob> {
    return this.blobs.read(id);
  }

  async sizes(ids: readonly string[]): Promise<number[]> {
    if (ids.length === 0) return [];
    const input = `${ids.join('\n')}\n`;
    return splitLines(await this.git.text(['cat-file', '--batch-check=%(objectsize)'], { input })).map(
      (size) => Number(size) || 0,
    );
  }

  readonly treeId = memoize(async (revision: string) => (await this.blobs.read(`${revision}^{tree}`)).id);

  /** Whether the repository still holds a revision's folders and files. An old head may have been collected. */
  async holds(revision: string): Promise<boolean> {
    return (await this.git.run(['rev-list', '--objects', '--quiet', `${revision}^{tree}`, '--'])).code === 0;
  }

  async isAncestor(earlier: string, later: string): Promise<boolean> {
    return (await this.git.run(['merge-base', '--is-ancestor', earlier, later])).code === 0;
  }

  /** The same view with an index of its own, for the commands that need one. */
  withEmptyIndex(): Git {
    return new Git(this.folder.path, { ...this.env, GIT_INDEX_FILE: this.folder.file(randomUUID()) });
  }

  changes(from: string, to: string): Promise<FileChange[]> {
    return this.changesIn(`${from} ${to}`);
  }

  private readonly changesIn = memoize(async (ends: string) =>
    parseRawDiff(await this.git.bytes([...TREE_DIFF, '--raw', '-z', '--no-abbrev', ...ends.split(' ')])),
  );

  /** Diffs two revisions once, and returns the way to look up the edits between two versions of a text file. */
  async edits(from: string, to: string): Promise<(before: Entry, after: Entry) => Promise<Edit[]>> {
    const known = parseEdits(await this.git.bytes([...TREE_DIFF, ...PATCH, '--diff-filter=MR', from, to]));
    return async (before, after) => {
      const edits = known.get(blobPair(before, after));
      // Git prints no lines for text that holds a NUL, or for a file that became a link.
      return edits?.length ? edits : this.editsBetween(before.id, after.id);
    };
  }

  async editsBetween(oldBlob: string, newBlob: string): Promise<Edit[]> {
    if (oldBlob === newBlob) return [];
    return [...parseEdits(await this.git.bytes(['diff', ...PATCH, '--text', oldBlob, newBlob])).values()].flat();
  }

  async editsBetweenTexts(before: string, after: string): Promise<Edit[]> {
    const store = (input: string) => this.git.text(['hash-object', '-w', '--stdin'], { input });
    return this.editsBetween(...(await Promise.all([store(before), store(after)])));
  }

  /** The files that `search` passes over: those that git takes for binary, and the empty ones. */
  readonly unsearched = memoize(async (revision: string): Promise<string[]> => {
    const listing = await this.git.run(['grep', '-I', '--files-with-matches', '--null', '-e', '', revision, '--']);
    const searched = new Set(rowsOf(listing.stdout).map((row) => decodePath(row.slice(revision.length + 1))));
    return [...(await this.entries(revision)).keys()].filter((path) => !searched.has(path));
  });

  async search(revision: string, search: Search): Promise<SearchResult> {
    const hits: Hit[] = [];
    const ending = await this.searchEach(revision, search, (hit) => hits.push(hit));
    return { hits: ending.error ? [] : hits, ...ending };
  }

  /** Keeps no hit, since a common word has more of them than are worth holding. */
  async searchEach(revision: string, search: Search, onHit: (hit: Hit) => void): Promise<Omit<SearchResult, 'hits'>> {
    const { under, except = [] } = search;
    const paths = [...(under ? [`:(literal)${under}`] : []), ...except.map((glob) => `:(exclude,glob)${glob}`)];
    const args = [...grepArguments(search), '-I', '--null', revision, '--', ...paths];
    const options = { input: search.pattern, env: { GIT_LITERAL_PATHSPECS: '0' }, onOutput: hitReader(onHit) };
    const result = await this.git.run(args, { ...SEARCH_LIMITS, ...options });
    const isRefused = !result.cut && result.code !== 0 && result.code !== 1;
    return isRefused ? { cut: false, error: complaint(result) } : { cut: result.cut };
  }

  /** Which of the given lines match, by the same rules as `search`. */
  async matchLines(lines: string[], search: Search): Promise<boolean[]> {
    const matching = new Set((await this.searchLines(lines, search)).lines);
    return lines.map((_, index) => matching.has(index + 1));
  }

  /** The numbers of the given lines that match. */
  async searchLines(lines: string[], search: Search): Promise<Omit<SearchResult, 'hits'> & { lines: number[] }> {
    const name = randomUUID();
    fs.writeFileSync(this.folder.file(name), `${lines.join('\n')}\n`);
    const args = [...grepArguments(search), '--no-index', '-ah', '--', name];
    const result = await this.git.run(args, { ...SEARCH_LIMITS, input: search.pattern });
    fs.rmSync(this.folder.file(name), { force: true });
    const isRefused = !result.cut && result.code !== 0 && result.code !== 1;
    const numbers = splitLines(result.stdout.toString()).map((row) => Number.parseInt(row, 10));
    return { lines: numbers, cut: result.cut, error: isRefused ? complaint(result) : undefined };
  }

  close(): void {
    this.blobs.close();
    this.folder.remove();
  }
}

function emptyGitDir({ objectFormat }: Repository): ScratchFolder {
  const folder = new ScratchFolder();
  const config = [
    `[core]\nrepositoryformatversion = 1\nbare = true\nattributesFile = ${JSON.stringify(NULL_FILE)}`,
    `bigFileThreshold = ${MAX_BLOB_BYTES}\n[extensions]\nobjectformat = ${objectFormat}\n`,
  ];
  fs.writeFileSync(folder.file('config'), config.join('\n'));
  fs.writeFileSync(folder.file('HEAD'), 'ref: refs/heads/none\n');
  fs.mkdirSync(folder.file('refs'));
  fs.mkdirSync(folder.file('objects'));
  return folder;
}

function grepArguments({ wholeWords, ignoreCase }: Search): string[] {
  const flags = [...(wholeWords ? ['--word-regexp'] : []), ...(ignoreCase ? ['--ignore-case'] : [])];
  return ['grep', '--extended-regexp', '--line-number', ...flags, '-f', '-'];
}

/** Reads `git grep --null`, in chunks that may end anywhere. */
function hitReader(onHit: (hit: Hit) => void): (chunk: Buffer) => void {
  let [rest, name, path] = ['', '', ''];
  return (chunk) => {
    const output = rest + chunk.toString('latin1');
    let length = 0;
    for (const [row, raw = '', line, text = ''] of output.matchAll(/\w+:([^\0]+)\0(\d+)\0([^\n]*)\n/gy)) {
      length += row.length;
      // A slice would keep its whole chunk in memory.
      if (raw !== name) [name, path] = [raw, decodePath(` ${raw}`.slice(1))];
      onHit({
        path,
        line: Number(line),
        text: /[\x80-\xff]/.test(text) ? Buffer.from(text, 'latin1').toString() : text,
      });
    }
    rest = output.slice(length);
  };
}
