// What the store knows that bears on a change.
import type { Prior } from '../../domain/state.ts';
import { branchNamed } from '../../infra/git/history.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import type { Pin } from '../../infra/git/pin.ts';
import type { Repository } from '../../infra/git/repository.ts';
import type { ChangeKeys, StoredLedger } from '../../infra/store/facts.ts';
import type { Store } from '../../infra/store/store.ts';
import { settle } from '../../review/evidence/coverage.ts';

/** It groups receipts for people and words the mode. No verdict rests on it. */
export interface ChangeName {
  changeName: string;
}

export async function nameChange(
  repository: Repository,
  { headName, head }: Pin,
  snapshot?: string,
): Promise<ChangeName> {
  return { changeName: snapshot ? headName : ((await branchNamed(repository, headName)) ?? `commit ${head}`) };
}

interface NamedChange {
  store: Store;
  objects: ObjectStore;
  pinned: Pick<Pin, 'mergeBase' | 'head'>;
  name: ChangeName;
  trees: string;
}

export async function keysOf({ objects, pinned, name, trees }: NamedChange): Promise<ChangeKeys> {
  const files = await objects.changes(pinned.mergeBase, pinned.head);
  return {
    changeName: name.changeName,
    trees,
    blobs: files.flatMap(({ before, after }) => (after ?? before)?.id ?? []),
  };
}

export async function priorState(change: NamedChange): Promise<Prior> {
  const { store, name } = change;
  // In this order, since a pass that another run finishes meanwhile must not count without its findings.
  const { own, others } = await store.facts.ledgersFor(await keysOf(change));
  const [facts, [last]] = await Promise.all([store.facts.all(), store.history({ changeName: name.changeName }, 1)]);
  return {
    facts,
    ledger: own && resumed(own),
    others: others.map(resumed),
    open: last?.findings ?? [],
    receiptIds: last ? [last.id] : [],
  };
}

/** A review that was killed has still read what it finished. */
function resumed({ ledger, finished }: StoredLedger) {
  const summaries = [ledger.summary, ...finished.map(({ summary }) => summary)];
  return { ...ledger, files: settle(ledger.files, finished), summary: summaries.filter(Boolean).join('\n\n') };
}
