// Where a `fix` starts, and which of a review's findings still stand there.

import { findQuote } from '../../domain/citation.ts';
import type { Finding } from '../../domain/finding.ts';
import type { Receipt } from '../../domain/receipt.ts';
import { branchNamed } from '../../infra/git/history.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import { currentBranch, isAncestor, type Repository, resolveCommit } from '../../infra/git/repository.ts';
import { type SnapshotKind, snapshot } from '../../infra/git/snapshot.ts';
import type { Store } from '../../infra/store/store.ts';
import { CannotRun } from '../../util/errors.ts';

type FixSources = { repository: Repository; objects: ObjectStore; store: Store };
type FixStart = { target?: string; onto: string };

/** A review of uncommitted work is named like `feature (worktree)`. */
export function partsOf(headName: string): { name: string; kind?: SnapshotKind } {
  const kind = (['worktree', 'staged'] as const).find((one) => headName.endsWith(` (${one})`));
  return { name: kind ? headName.slice(0, -` (${kind})`.length) : headName, kind };
}

/** The reviewed work as it is now. */
export async function startOf(
  { repository, objects }: FixSources,
  review: Receipt,
  findings: Finding[],
): Promise<FixStart> {
  const { name, kind } = partsOf(review.headName);
  const branch = await branchReviewed(repository, name, review.head);
  const reviewed = await resolveCommit(repository, review.head);
  const parent = kind && reviewed && (await resolveCommit(repository, `${reviewed}^`));
  if (kind && repository.workTree && name === ((await currentBranch(repository)) ?? 'HEAD')) {
    const tip = await resolveCommit(repository, 'HEAD');
    const now = await snapshot(repository, kind, { parent: tip, base: review.base });
    const uncommitted = tip ? await objects.changes(tip, now) : [];
    const isCommitted =
      tip === parent
        ? uncommitted.length === 0
        : !uncommitted.some((file) => findings.some(({ path }) => path === file.path));
    if (!tip || !isCommitted) return { onto: now };
    return name === 'HEAD' ? { onto: tip } : { target: `refs/heads/${name}`, onto: tip };
  }
  if (branch) return branch;
  if (!reviewed) throw new CannotRun(`the head of review ${review.id} is no longer in the repository: review it again`);
  return { onto: reviewed };
}

/** The local branch, unless it has yet to catch up with what was reviewed. */
async function branchReviewed(repository: Repository, name: string, head: string): Promise<FixStart | undefined> {
  const branch = name === 'HEAD' ? undefined : await branchNamed(repository, name);
  const target = `refs/heads/${branch}`;
  const onto = branch && (await resolveCommit(repository, target));
  return onto && (onto === head || !(await isAncestor(repository, onto, head))) ? { target, onto } : undefined;
}

/** Those that no task has repaired since the review, and whose code is still there. */
export async function stillOpenAt(records: FixSources, onto: string, review: Receipt, findings: Finding[]) {
  if (onto === review.head) return findings;
  const repaired = await repairedBefore(records, onto, review);
  const stillOpen: Finding[] = [];
  for (const finding of findings)
    if (!repaired.has(finding.key) && !(await isRewritten(records.objects, finding, review.head, onto)))
      stillOpen.push(finding);
  return stillOpen;
}

/** A repair may be far from the cited lines. A task that lands keeps the findings that it left open as remarks. */
async function repairedBefore({ repository, store }: FixSources, onto: string, review: Receipt): Promise<Set<string>> {
  const keys = new Set<string>();
  for (const { state, landing, reviewId, remarks, updatedAt } of await store.tasks.list()) {
    if (state !== 'landed' || !landing || !reviewId || updatedAt < review.createdAt) continue;
    if (!(await isAncestor(repository, landing, onto)) || (await isAncestor(repository, landing, review.head)))
      continue;
    const { findings = [], dismissed = [] } = (await store.findReceipt(reviewId)) ?? {};
    for (const { key } of [...findings, ...dismissed]) if (!remarks.some((one) => one.key === key)) keys.add(key);
  }
  return keys;
}

async function isRewritten(objects: ObjectStore, finding: Finding, reviewed: string, now: string): Promise<boolean> {
  if (finding.outdated || !(await objects.holds(reviewed))) return false;
  const file = (await objects.changes(reviewed, now)).find(
    ({ path, before }) => (before?.path ?? path) === finding.path,
  );
  if (!file) return false;
  const copiesIn = async (entry: typeof file.after) =>
    entry ? findQuote((await objects.blob(entry.id)).bytes.toString().split(/\r?\n/), finding.quote).length : 0;
  // Both sides are asked, since a quote with a masked secret is found in neither.
  const [before, after] = [await copiesIn(file.before), await copiesIn(file.after)];
  return finding.side === 'base' ? after > before : before > 0 && after === 0;
}
