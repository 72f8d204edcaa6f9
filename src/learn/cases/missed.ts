// The case that a reported miss makes.
import { type Case, type Location, nameCase } from '../../domain/case.ts';
import { overlaps } from '../../domain/citation.ts';
import type { Miss } from '../../domain/mark.ts';
import { lastWriter } from '../../infra/git/blame.ts';
import { commitsHeld } from '../../infra/git/keep.ts';
import { readLog } from '../../infra/git/log.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import { pinTip } from '../../infra/git/pin.ts';
import { shallowEdge } from '../../infra/git/remote/fetch.ts';
import { clip, oneLine } from '../../util/text.ts';
import { declarationsAround } from '../mining/declarations.ts';
import { touched } from '../mining/locations.ts';
import type { OpenRepository } from '../open-repository.ts';

export async function casesOfMiss(opened: OpenRepository, miss: Miss): Promise<Case[]> {
  const change = await changeWith(opened, miss);
  if (!change) return [];
  const { base, head, place } = change;
  return [
    {
      ...nameCase(head, miss.id),
      kind: 'regression',
      origin: 'miss',
      base,
      title: clip(oneLine(miss.text), 200),
      locations: [place],
      rule: 'named_by_person',
      recordId: miss.id,
      note: miss.text,
    },
  ];
}

/** The change at hand, if it touched that code. Otherwise the commit that last wrote its lines. */
async function changeWith({ repository, objects, store }: OpenRepository, miss: Miss) {
  const { head, path, startLine, endLine, receiptId } = miss;
  const place = { path, startLine, endLine };
  if (!(await commitsHeld(objects, [head])).has(head)) return undefined;
  const receipt = receiptId ? await store.findReceipt(receiptId) : undefined;
  if (receipt?.head === head && (await touches(objects, receipt.mergeBase, head, place)))
    return { base: receipt.mergeBase, head, place };
  const tip = await pinTip(repository);
  const base = tip && (await repository.git.ask(['merge-base', tip.base, head]));
  if (base && (await touches(objects, base, head, place))) return { base, head, place };

  const writer = await lastWriter(objects, head, place);
  // Blame gives every older line to the commit at a shallow clone's edge.
  if (!writer || shallowEdge(repository).includes(writer.commit)) return undefined;
  const [commit] = await readLog(repository, [writer.commit], 1);
  return {
    base: commit?.parents[0] ?? repository.emptyTree,
    head: writer.commit,
    place: { path: writer.path, startLine: Math.min(...writer.lines), endLine: Math.max(...writer.lines) },
  };
}

/** An edit anywhere in the declaration counts, since a deleted guard breaks the lines below it. */
async function touches(objects: ObjectStore, base: string, head: string, place: Location): Promise<boolean> {
  const { before, after } = (await objects.changes(base, head)).find(({ path }) => path === place.path) ?? {};
  if (!before || !after) return after !== undefined;
  const lines = (await objects.blob(after.id)).bytes.toString().split('\n');
  const around = [place, ...(await declarationsAround(place.path, lines, [place]))];
  const edits = await objects.editsBetween(before.id, after.id);
  return edits.some((edit) => around.some((range) => overlaps(range, touched(edit))));
}
