// What is kept of a closed finding, and when it opens again.
import { findQuote } from '../domain/citation.ts';
import { unique } from '../domain/collections.ts';
import type { Finding, Fix } from '../domain/finding.ts';
import { placesOf } from '../domain/place.ts';
import type { Tracked } from '../domain/state.ts';
import type { Change } from '../evidence/change.ts';
import { restored } from './anchoring.ts';
import type { Carried } from './carry.ts';

export const closedByLeaving = (was: Tracked): Tracked => ({ ...was, closed: { cause: 'left', blob: was.blob } });

export const closedByMark = (was: Tracked): Tracked => ({ ...was, closed: { cause: 'marked' } });

export async function closedByFix(earlier: Carried, { evidence }: Fix, change: Change): Promise<Tracked> {
  const { was, finding, hasMoved } = earlier;
  // Where the fix was made in another file, this file's blob says nothing of whether the defect is back.
  const blob = hasMoved && !was.finding.outdated ? was.blob : undefined;
  if (finding.outdated) return { ...was, closed: { cause: 'rewritten', blob } };

  const before = await change.objects.entries(was.reportedIn ?? was.head).catch(() => undefined);
  const faulty = unique(evidence.map(({ path }) => path))
    .map((path) => ({ path, blob: before?.get(path)?.id }))
    .filter((file) => before && file.blob !== change.head.entries.get(file.path)?.id);
  const quotes = evidence.filter(({ side }) => side !== 'base').map(({ path, quote }) => ({ path, quote }));
  return { ...was, closed: { cause: 'mended', blob, faulty, quotes } };
}

/** `path` is its file's name now, and `follow` gives that of any other. */
export async function isBack(
  was: Tracked,
  path: string,
  change: Change,
  follow: (path: string) => Promise<string>,
): Promise<boolean> {
  const { finding, closed = {} } = was;
  const side = finding.side ?? 'head';
  if (closed.blob && closed.blob === change[side].entries.get(path)?.id) return true;
  if (!closed.cause) return false;
  if (closed.cause === 'mended' && !(await isFixUndone(closed, change, follow))) return false;
  if (await restored(was, path, change)) return true;
  // Nobody called it fixed, and the change still brings the code that took the cited code's place.
  return (
    closed.cause === 'left' &&
    (await standsIn(change.head, finding, path)) &&
    !(await standsIn(change.base, finding, path))
  );
}

const standsIn = async (revision: Change['head'], finding: Finding, path: string) =>
  placesOf(finding, (await revision.read(path))?.lines ?? [])[0]?.isSameCode === true;

async function isFixUndone(
  { faulty = [], quotes = [] }: NonNullable<Tracked['closed']>,
  { head }: Change,
  follow: (path: string) => Promise<string>,
): Promise<boolean> {
  for (const { path, blob } of faulty) if (head.entries.get(await follow(path))?.id === blob) return true;
  for (const { path, quote } of quotes)
    if (findQuote((await head.read(await follow(path)))?.lines ?? [], quote).length === 0) return true;
  return false;
}
