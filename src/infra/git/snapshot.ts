import fs from 'node:fs';
import path from 'node:path';
import { CannotRun } from '../../util/errors.ts';
import { withoutNewFilters } from './filters.ts';
import { complaint, type Git, withConfig } from './process.ts';
import type { Repository } from './repository.ts';
import { ScratchFolder } from './scratch.ts';

export type SnapshotKind = 'staged' | 'worktree';

export const SNAPSHOT_EMAIL = 'snapshot@counterproof.invalid';

// Fixed, so that the same files on the same commit always give the same id.
const IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Counterproof'],
    [`GIT_${role}_EMAIL`, SNAPSHOT_EMAIL],
    [`GIT_${role}_DATE`, '2000-01-01T00:00:00Z'],
  ]),
);
const PRIVATE_INDEX = [
  'core.splitIndex=false',
  'core.safecrlf=false',
  'core.ignoreStat=false',
  'add.ignoreErrors=false',
];

/** Commits the index or the work tree by way of a copy of the index. No ref points to the commit. */
export async function snapshot(
  repository: Repository,
  kind: SnapshotKind,
  { parent, base }: { parent?: string; base: string },
): Promise<string> {
  const { git } = repository;
  if (!repository.workTree) throw new CannotRun(`--${kind} needs a work tree, and this repository has none here`);
  const scratch = new ScratchFolder();
  try {
    const env = { GIT_INDEX_FILE: scratch.file('index'), ...IDENTITY };
    const index = indexInUse(repository);
    // Git compares file times with the index's own to notice edits made in the same instant.
    if (fs.existsSync(index)) fs.cpSync(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });

    const config = withConfig([...PRIVATE_INDEX, ...(await withoutNewFilters(git, base))]);
    if (kind === 'worktree') {
      const paths = ['.', ...(await unbornRepositories(git, env)).map((folder) => `:(exclude,literal)${folder}`)];
      await git.text([...config, 'add', '--all', '--sparse', '--', ...paths], { env });
    }
    const written = await git.run([...config, 'write-tree'], { env });
    if (written.code !== 0) {
      const isMerging = written.stderr.includes('unmerged');
      throw new CannotRun(
        isMerging ? 'the index holds unresolved conflicts: resolve them, or use --worktree' : complaint(written),
      );
    }
    const parents = (parent ? [parent, ...mergeHeads(repository)] : []).flatMap((id) => ['-p', id]);
    const commit = ['commit-tree', '--no-gpg-sign', ...parents, written.stdout.toString().trim()];
    return await git.text([...withConfig(['i18n.commitEncoding=UTF-8']), ...commit], { env, input: '' });
  } finally {
    scratch.remove();
  }
}

/** The other parents of a merge that is not committed yet. Without them, what it brings would be the author's work. */
export function mergeHeads({ gitDir }: Repository): string[] {
  const file = path.join(gitDir, 'MERGE_HEAD');
  return (fs.existsSync(file) && fs.readFileSync(file, 'utf8').match(/^[0-9a-f]{40,64}$/gm)) || [];
}

/** Untracked repositories with no commit. Git can add neither their files nor a pointer, and would give up. */
async function unbornRepositories(git: Git, env: NodeJS.ProcessEnv): Promise<string[]> {
  const untracked = (await git.text(['ls-files', '--others', '--exclude-standard', '-z'], { env })).split('\0');
  const unborn = untracked
    .filter((name) => name.endsWith('/'))
    .map(async (folder) =>
      (await git.ask([`--git-dir=${folder}.git`, 'rev-parse', '--verify', 'HEAD'])) ? [] : folder,
    );
  return (await Promise.all(unborn)).flat();
}

/** `git commit -a` hands its hooks a temporary index beside the real one. */
function indexInUse({ gitDir }: Repository): string {
  const named = process.env.GIT_INDEX_FILE && path.resolve(process.env.GIT_INDEX_FILE);
  return named && path.dirname(named) === gitDir ? named : path.join(gitDir, 'index');
}
