import { posix } from 'node:path';
import { compareText, unique } from '../domain/collections.ts';
import { foldersAbove, globMatcher } from '../domain/paths.ts';
import { showPath } from '../domain/text.ts';
import { MODES } from '../git/tree.ts';
import type { Revision } from './revision.ts';
import type { SourceFile } from './source-file.ts';

const GUIDES = ['review.md', 'agents.md', 'claude.md'];

export interface PathRule {
  paths: string[];
  text: string;
}

export interface Guide {
  /** Where it comes from, and what it applies to. */
  title: string;
  text: string;
}

/** The maintainers' guidance for some paths, the most specific first. `base` is the tip of the base. */
export async function guidanceFor(
  base: Revision,
  rules: readonly PathRule[],
  paths: readonly string[],
): Promise<Guide[]> {
  const fromRules = rules
    .filter((rule) => paths.some(globMatcher(rule.paths)))
    .map(async (rule) => ({ title: `Rule for ${rule.paths.join(', ')}`, text: await base.mask(rule.text) }));

  const folders = new Set(paths.flatMap(foldersAbove));
  const order = (path: string) => GUIDES.indexOf(posix.basename(path).toLowerCase());
  const depth = (path: string) => path.split('/').length;
  const fromFiles = [...folders]
    .flatMap((folder) => base.pathsIn(folder))
    .filter((path) => /\.md$/i.test(path) && order(path) >= 0)
    .sort((a, b) => depth(b) - depth(a) || order(a) - order(b) || compareText(a, b))
    .map(async (path) => {
      const file = await followLink(base, path);
      return { title: showPath(path), text: file?.lines.join('\n').trim() ?? '' };
    });

  const guides: Guide[] = await Promise.all([...fromRules, ...fromFiles]);
  return unique(guides.map(({ text }) => text)).flatMap(
    (text) => (text && guides.find((guide) => guide.text === text)) || [],
  );
}

/** `CLAUDE.md` is often a link to `AGENTS.md`. The target is looked up in the same revision, never on disk. */
async function followLink(base: Revision, path: string): Promise<SourceFile | undefined> {
  const file = await base.read(path);
  return file?.mode === MODES.symlink ? base.read(posix.join(posix.dirname(path), file.text)) : file;
}
