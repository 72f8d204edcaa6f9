// A git directory for untrusted code to read. It holds a copy of one branch's history and nothing else of the
// repository: no config, hook, stash, other branch or record of ours. No git outside the sandbox is pointed at it.
import fs from 'node:fs';
import path from 'node:path';
import { isCredentialFile } from '../../../secrets/credential-files.ts';
import { splitLines } from '../../../util/text.ts';
import { asInput, rowsOf } from '../index-rows.ts';
import type { ObjectStore } from '../objects.ts';
import type { Repository } from '../repository.ts';
import { LEFTOVERS, VERBATIM, writeGitDir } from './private-git.ts';
import type { WorkFolder } from './work-folder.ts';

export interface HistoryRequest {
  /** The branch that is checked out, and its commit. */
  branch: string;
  head: string;
  /** The commit that it grew from, and that commit's branch. */
  base: string;
  baseBranch?: string;
  maxCommits?: number;
}

export const MAX_COPIED_COMMITS = 5000;
/** A partial clone is not made to fetch what it lacks. */
const LIST_OBJECTS = ['rev-list', '--objects', '--missing=allow-any', '--stdin'];
const WITHHELD = 'The content of this credential file is withheld.\n';

const lines = (rows: Iterable<string>) => [...rows].map((row) => `${row}\n`).join('');

export class HistoryCopy {
  constructor(
    private readonly repository: Repository,
    readonly path: string,
  ) {}

  /** `folder` is its work tree. The base's history is copied once, and the rest each time. */
  async update(objects: ObjectStore, folder: WorkFolder, request: HistoryRequest): Promise<void> {
    const { branch, head, base, baseBranch, maxCommits = MAX_COPIED_COMMITS } = request;
    const copied = path.join(this.path, 'copied-base');
    if (!fs.existsSync(copied) || fs.readFileSync(copied, 'utf8') !== base) {
      fs.rmSync(this.path, { recursive: true, force: true });
      // The files' owner and change times differ in the sandbox.
      const rules = { ...VERBATIM, core: { checkStat: 'minimal' }, exclude: lines(LEFTOVERS) };
      writeGitDir(this.repository, this.path, rules);
      await this.pack(objects, base, ['--no-walk'], await this.latestCommits(base, maxCommits));
      this.write('copied-base', base);
    }
    if (head !== base) await this.pack(objects, head, [], [head, `^${base}`]);
    if (baseBranch) this.write(`refs/heads/${baseBranch}`, `${base}\n`);
    this.write(`refs/heads/${branch}`, `${head}\n`);
    this.write('HEAD', `ref: refs/heads/${branch}\n`);
    await this.writeIndex(folder, head);
  }

  /** Those whose parents are not among them are marked, as in a shallow clone. */
  private async latestCommits(tip: string, max: number): Promise<string[]> {
    const { git, commonDir } = this.repository;
    const rows = splitLines(await git.text(['rev-list', '--parents', `--max-count=${max}`, tip, '--']));
    const walked = new Set(rows.map((row) => row.split(' ', 1)[0]));
    const commits = [...new Set(rows.flatMap((row) => row.split(' ')))];
    const file = path.join(commonDir, 'shallow');
    const cutAlready = new Set(fs.existsSync(file) ? splitLines(fs.readFileSync(file, 'utf8')) : []);
    const oldest = commits.filter((id) => !walked.has(id) || cutAlready.has(id));
    if (oldest.length > 0) this.write('shallow', lines(oldest));
    return commits;
  }

  /** Of a credential file that `tip` no longer has, not every line would be masked in a command's output. */
  private async pack(objects: ObjectStore, tip: string, flags: string[], revisions: string[]): Promise<void> {
    const listing = await this.repository.git.text([...LIST_OBJECTS, ...flags], { input: lines(revisions) });
    const rows = splitLines(listing).map((row) => ({
      id: row.split(' ', 1)[0] ?? '',
      name: row.replace(/^\w+ ?/, ''),
    }));
    const current = new Set([...(await objects.entries(tip)).values()].map(({ id }) => id));
    const suspects = rows.filter(({ id, name }) => isCredentialFile(name) && !current.has(id)).map(({ id }) => id);

    fs.mkdirSync(path.join(this.path, 'objects/pack'), { recursive: true });
    const [git, env] = [objects.withEmptyIndex(), { GIT_OBJECT_DIRECTORY: path.join(this.path, 'objects') }];
    const types = await git.text(['cat-file', '--batch-check=%(objectname) %(objecttype)'], { input: lines(suspects) });
    const withheld = new Set(types.match(/^\w+(?= blob$)/gm));
    const wanted = rows.filter(({ id }) => !withheld.has(id)).map(({ id, name }) => `${id} ${name}`);
    if (withheld.size > 0) {
      const notice = await git.text(['hash-object', '-w', '--stdin'], { env, input: WITHHELD });
      for (const id of withheld) this.write(`refs/replace/${id}`, `${notice}\n`);
      wanted.push(notice);
    }
    const pack = ['pack-objects', '--quiet', '--delta-base-offset', path.join(this.path, 'objects/pack/pack')];
    await git.bytes(pack, { env, input: lines(wanted) });
  }

  /** With the files' times, since a git that cannot write would otherwise read every file for each `status`. */
  private async writeIndex(folder: WorkFolder, head: string): Promise<void> {
    const env = { GIT_INDEX_FILE: path.join(this.path, 'index') };
    fs.rmSync(`${env.GIT_INDEX_FILE}.lock`, { force: true });
    await folder.git.bytes(['read-tree', head], { env });
    // With no filter, each would seem to differ from its pointer.
    const tracked = new Set(await folder.git.bytes(['ls-files', '-z'], { env }).then(rowsOf));
    const input = asInput((await folder.lfsFiles()).filter((name) => tracked.has(name)));
    await folder.git.bytes(['update-index', '--assume-unchanged', '-z', '--stdin'], { env, input });
    await folder.git.run(['update-index', '-q', '--ignore-submodules', '--refresh'], { env });
  }

  private write(name: string, text: string): void {
    fs.mkdirSync(path.dirname(path.join(this.path, name)), { recursive: true });
    fs.writeFileSync(path.join(this.path, name), text);
  }
}
