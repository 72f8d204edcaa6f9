import { posix } from 'node:path';
import { foldersAbove, globMatcher } from '../../domain/paths.ts';
import { MAX_BLOB_BYTES } from '../../infra/git/blob-reader.ts';
import { MODES } from '../../infra/git/tree.ts';
import { compareText } from '../../util/collections.ts';
import { formatBytes, revealed, showPath } from '../../util/text.ts';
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
  /** Why it cannot be read. It then has no text. */
  problem?: string;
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
      const file = await followLinks(base, path);
      const problem = whyUnusable(file);
      const text = problem ? '' : revealed(file?.text.replace(/\r\n?/g, '\n').trim() ?? '');
      return { title: showPath(path), text, ...(problem && { problem }) };
    });

  const guides: Guide[] = await Promise.all([...fromRules, ...fromFiles]);
  return guides.filter(
    (guide) => guide.problem || (guide.text && guides.find(({ text }) => text === guide.text) === guide),
  );
}

/** Tells, among a receipt's cuts, those that `fitGuides` words. */
export const isGuidanceCut = (cut: string): boolean => /^(all|the end) of /.test(cut);

const MAX_LINKS = 8;

/** `CLAUDE.md` is often a link to `AGENTS.md`. Each link on the way is looked up in the same revision, never on disk. */
async function followLinks(base: Revision, start: string): Promise<SourceFile | undefined> {
  let path = start;
  for (let followed = 0; followed <= MAX_LINKS; followed++) {
    const link = [...foldersAbove(path).reverse(), path].find((name) => base.entries.get(name)?.mode === MODES.symlink);
    const file = await base.read(link ?? path);
    if (!link || !file || file.pointer) return file;
    if (posix.isAbsolute(file.text)) return undefined;
    path = posix.join(posix.dirname(link), file.text, path.slice(link.length));
  }
  return undefined;
}

function whyUnusable(file: SourceFile | undefined): string | undefined {
  if (!file) return 'it is a link that leads to no file in the repository';
  if (file.pointer) return `it is only a ${file.pointer} pointer`;
  if (file.form === 'oversized') return `it is larger than ${formatBytes(MAX_BLOB_BYTES)}`;
  if (file.form === 'withheld') return 'it is a link to a credential file';
  return file.form === 'text'
    ? undefined
    : 'it is full of NUL bytes, as UTF-16 with no byte order mark is; save it as UTF-8';
}
