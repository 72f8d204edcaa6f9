import { globMatcher } from '../../domain/paths.ts';
import type { Revisions } from '../../domain/revisions.ts';
import { attributesSet } from '../../infra/git/attributes.ts';
import type { FileChange } from '../../infra/git/diff.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import type { Pin } from '../../infra/git/pin.ts';
import { memoize } from '../../util/collections.ts';
import { digest } from '../../util/digest.ts';

const EXCLUDING_ATTRIBUTES = ['linguist-vendored', 'gitlab-generated', 'linguist-generated'];

export const LISTED = 'listed under `exclude`';

export interface ListedFile extends FileChange {
  /** The same for two changes that do the same to this file, under the same rules of exclusion and with the same leads. */
  version: string;
}

/** Which files a change touches. None of them has been opened. */
export interface Listing extends Revisions {
  objects: ObjectStore;
  /** The commit whose guidance and attributes count: the tip of the base, or for a pull request the default branch. */
  base: string;
  files: ListedFile[];
  exclude: readonly string[];
  /** Why the maintainers want a changed path left out, if they do. */
  exclusionOf(path: string): string | undefined;
}

export async function listChange(
  objects: ObjectStore,
  pin: Pick<Pin, 'base' | 'mergeBase' | 'head' | 'authority'>,
  exclude: readonly string[],
  linted?: ReadonlyMap<string, unknown>,
): Promise<Listing> {
  const { mergeBase, head } = pin;
  const { base } = pin.authority ?? pin;

  const [changes] = await Promise.all([objects.changes(mergeBase, head), objects.entries(base)]);
  const paths = changes.flatMap(({ path, before }) => (before && before.path !== path ? [path, before.path] : path));
  const attributes = await attributesSet(objects, base, EXCLUDING_ATTRIBUTES, paths);
  const isListed = globMatcher(exclude);
  const exclusionOf = memoize((path: string) => {
    if (isListed(path)) return LISTED;
    const attribute = attributes.get(path);
    return attribute && `${attribute.split('-')[1]}: the base's .gitattributes sets ${attribute}`;
  });
  const files = changes.map((change) => {
    const sides = [change.before, change.after].map(
      (side) => side && [side.path, side.mode, side.id, exclusionOf(side.path)],
    );
    return { ...change, version: digest(sides, ...[linted?.get(change.path) ?? []].flat()).slice(0, 32) };
  });
  return { objects, base, mergeBase, head, files, exclude, exclusionOf };
}
