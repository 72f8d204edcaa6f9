import { groupBy } from '../../util/collections.ts';
import { byteLength, count, showPath } from '../../util/text.ts';

export interface MapEntry {
  path: string;
  kind: string;
  /** Why this run does not read it. */
  fate?: string;
}

const sizeOf = (lines: string[]) => lines.reduce((total, line) => total + byteLength(line) + 3, 0);

/** The whole change in about `mostBytes`: file by file, or else by folder, as deep as fits. */
export function mapOf(entries: readonly MapEntry[], maxBytes: number): string[] {
  const lineOf = ({ path, kind, fate }: MapEntry) => `${showPath(path)} (${kind}${fate ? `; ${fate}` : ''})`;
  const byFile = entries.map(lineOf);
  if (sizeOf(byFile) <= maxBytes) return byFile;

  const atDepth = (depth: number) =>
    [...groupBy(entries, ({ path }) => path.split('/').slice(0, -1).slice(0, depth).join('/'))].map(([folder, all]) => {
      const kinds = [...groupBy(all, ({ kind }) => kind)].map(([kind, some]) => `${some.length} ${kind}`);
      const [only] = all;
      return all.length === 1 && only ? lineOf(only) : `${showPath(folder || '.')}/ (${kinds.join(', ')})`;
    });
  const lines = [4, 3, 2].map(atDepth).find((some) => sizeOf(some) <= maxBytes) ?? atDepth(1);
  return [`${count(entries.length, 'file')} in all`, ...lines];
}
