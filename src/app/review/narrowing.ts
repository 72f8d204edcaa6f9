// The options that point a review at a part of its change: paths, and a linter's results.

import fs from 'node:fs';
import path from 'node:path';
import { globMatcher } from '../../domain/paths.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import type { Pin } from '../../infra/git/pin.ts';
import type { Repository } from '../../infra/git/repository.ts';
import type { LinterResult } from '../../review/evidence/linter-results.ts';
import { CannotRun } from '../../util/errors.ts';
import { readNamed } from '../files.ts';
import type { CommonOptions, ReviewOptions } from '../options.ts';

interface PinnedFiles {
  repository: Repository;
  objects: ObjectStore;
  pinned: Pin;
  caller: CommonOptions;
}

/** The changed files that the paths name. As with git, they start at the current folder. */
export async function filesNamed(context: PinnedFiles, paths: readonly string[]): Promise<Set<string> | undefined> {
  if (paths.length === 0) return undefined;
  const { repository, objects, pinned, caller } = context;
  const here = fs.realpathSync(caller.cwd ?? '.');
  const changes = await objects.changes(pinned.mergeBase, pinned.head);
  const named = paths.flatMap((typed) => {
    const scope = path.relative(repository.workTree ?? here, path.resolve(here, typed)).replaceAll(path.sep, '/');
    const isUnder = (name: string) => scope === '' || name === scope || name.startsWith(`${scope}/`);
    const within = (matches: (name: string) => boolean) =>
      changes.filter((file) => [file.path, file.before?.path ?? file.path].some(matches));
    const found = within(isUnder).length > 0 || !/[*?[{]/.test(scope) ? within(isUnder) : within(globMatcher([scope]));
    if (found.length > 0) return found.map((file) => file.path);
    throw new CannotRun(
      `the change touches nothing at "${typed}". Name revisions with --base and --head, and a folder with -C`,
    );
  });
  return new Set(named);
}

export async function linterResults(
  { caller }: PinnedFiles,
  leads: ReviewOptions['leads'] = [],
): Promise<LinterResult[]> {
  const files = [leads].flat();
  if (files.length === 0) return [];
  const { parseSarif } = await import('../../review/evidence/sarif.ts');
  return files.flatMap((file) => parseSarif(readNamed(caller, file), file));
}
