// Masks what a person adds to the record, as a review of the same change would.
import { holds, type LineRange, type Side } from '../../domain/citation.ts';
import type { Revisions } from '../../domain/revisions.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import { KnownSecrets, MASK } from '../../secrets/known-secrets.ts';
import { maskText } from '../../secrets/mask.ts';
import { type Change, openChange } from './change.ts';
import { listChange } from './listing.ts';

/** `undefined` where git no longer has the revisions. */
export async function reopenChange(objects: ObjectStore, { mergeBase, head }: Revisions): Promise<Change | undefined> {
  const held = await Promise.all([mergeBase, head].map((revision) => objects.holds(revision)));
  if (!held.every(Boolean)) return undefined;
  return openChange(await listChange(objects, { base: mergeBase, mergeBase, head }, []));
}

/** A secret on the cited lines is masked even where it is too plain to be looked for elsewhere. */
export async function maskRemark(
  text: string,
  cited: LineRange & { path: string; side?: Side },
  change: Change | undefined,
): Promise<string> {
  if (!change) return maskText(text);
  const { secrets = [] } = (await change[cited.side ?? 'head'].read(cited.path)) ?? {};
  return secrets
    .filter(({ line, value }) => value && holds(cited, line))
    .reduce(
      (rest, { value }) => rest.replaceAll(value, MASK),
      new KnownSecrets().add(secrets).mask(await change.mask(text)),
    );
}
