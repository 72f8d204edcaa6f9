import fs from 'node:fs';
import { CannotRun } from '../../../util/errors.ts';
import { splitLines } from '../../../util/text.ts';
import { complaint } from '../process.ts';
import type { Repository } from '../repository.ts';
import { ScratchFolder } from '../scratch.ts';
import { WorkFolder } from './work-folder.ts';

export interface MergeSide {
  commit: string;
  /** For the conflict markers. */
  name: string;
}

export interface Merge {
  /** A file that conflicts is in it with its markers. */
  tree: string;
  /** In git's words. */
  conflicts: string[];
  /** Those of them, such as a binary file's, that the tree does not show by markers. */
  unmarked: string[];
}

/** A three-way merge that touches no ref and no checkout. `merge-tree --write-tree` needs git 2.38. */
export async function mergeTrees(
  repository: Repository,
  base: string,
  ours: MergeSide,
  theirs: MergeSide,
): Promise<Merge> {
  const scratch = new ScratchFolder();
  try {
    fs.mkdirSync(scratch.file('work'));
    const folder = new WorkFolder(repository, scratch.file('git'), scratch.file('work'));
    await folder.init(ours.commit);
    const env = Object.fromEntries([ours, theirs].map(({ commit, name }) => [`GITHEAD_${commit}`, name]));
    const merged = await folder.git.run(['merge-recursive', base, '--', ours.commit, theirs.commit], { env });
    if (merged.code === 0) return { tree: await folder.record([]), conflicts: [], unmarked: [] };

    const said = splitLines(`${merged.stdout}${merged.stderr}`);
    const isBinary = (line: string) =>
      said.some((other) => other.includes(`binary files: ${line.replace(/^.*? conflict in /, '')} (`));
    const conflicts = said
      .filter((line) => line.startsWith('CONFLICT'))
      .map((line) =>
        isBinary(line) ? `${line.replace(/\(.*?\)/, '(binary)')}. That of ${ours.name} was kept.` : line,
      );
    const unmarked = conflicts.filter((line) => !/^CONFLICT \((content|add\/add)\)/.test(line));
    if (conflicts.length === 0) throw new CannotRun(`git could not merge: ${complaint(merged)}`);
    const unmerged = (await folder.list('--unmerged')).map((row) => row.replace(/^.*?\t/, ''));
    return { tree: await folder.record([...unmerged, ...(await folder.list('--others'))]), conflicts, unmarked };
  } finally {
    scratch.remove();
  }
}
