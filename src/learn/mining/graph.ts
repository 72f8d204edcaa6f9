import type { Commit } from '../../infra/git/log.ts';
import { groupBy } from '../../util/collections.ts';

const MIN_ID_LENGTH = 6;

/** A change as its author proposed it. */
export interface Proposed {
  /** Missing before a root commit. */
  base?: string;
  head: Commit;
  /** The commit with which it was in the history, whole. */
  landed: Commit;
  members: Commit[];
}

/** A history in memory, since asking git about each of thousands of links would take minutes. */
export class Graph {
  private readonly positions: Map<string, number>;
  private readonly parents: number[][];
  private readonly byStart: Map<string, Commit[]>;

  /** Children come before their parents. */
  constructor(readonly commits: readonly Commit[]) {
    this.positions = new Map(commits.map(({ id }, position) => [id, position]));
    this.parents = commits.map(({ parents }) => parents.flatMap((id) => this.positions.get(id) ?? []));
    this.byStart = groupBy(commits, ({ id }) => id.slice(0, MIN_ID_LENGTH));
  }

  get(id: string | undefined): Commit | undefined {
    return this.commits[this.positions.get(id ?? '') ?? -1];
  }

  positionOf({ id }: Commit): number {
    return this.positions.get(id) ?? -1;
  }

  startingWith(prefix: string): Commit[] {
    return this.byStart.get(prefix.slice(0, MIN_ID_LENGTH))?.filter(({ id }) => id.startsWith(prefix)) ?? [];
  }

  precedes(earlier: Commit, later: Commit): boolean {
    const [from, to] = [this.positionOf(later), this.positionOf(earlier)];
    const reached = new Uint8Array(this.commits.length);
    reached[from] = 1;
    for (let at = from; at < to; at++)
      if (reached[at]) for (const parent of this.parents[at] ?? []) reached[parent] = 1;
    return from < to && reached[to] === 1;
  }

  /** For a merge, its branch from where it last met the target. For any other commit, that commit. */
  proposedBy(landed: Commit): Proposed {
    const [target, tip] = this.parents[this.positionOf(landed)] ?? [];
    const head = this.commits[tip ?? -1];
    if (target === undefined || tip === undefined || !head)
      return { base: landed.parents[0], head: landed, landed, members: [landed] };

    const [onTarget, onBranch] = [new Set([target]), new Set([tip])];
    const members = [landed];
    let base: string | undefined;
    const isOpen = () => [...onBranch].some((at) => !onTarget.has(at));
    for (let at = Math.min(target, tip); onBranch.size > 0 && (!base || isOpen()); at++) {
      const [commit, isShared] = [this.commits[at], onTarget.delete(at)];
      if (isShared) for (const parent of this.parents[at] ?? []) onTarget.add(parent);
      if (!onBranch.delete(at) || !commit) continue;
      if (isShared) base ??= commit.id;
      else {
        members.push(commit);
        for (const parent of this.parents[at] ?? []) onBranch.add(parent);
      }
    }
    return { base, head, landed, members };
  }

  /** A commit and the unbroken line of its ancestors that `belongs`, as one change. */
  runEndingAt(head: Commit, belongs: (commit: Commit, length: number) => boolean): Proposed {
    const members = [head];
    let next = this.get(head.parents[0]);
    for (; next && next.parents.length < 2 && belongs(next, members.length); next = this.get(next.parents[0]))
      members.push(next);
    return { base: next?.id, head, landed: head, members };
  }

  /** What landed on the branch that ends at `tip`, newest first. */
  mainline(tip: string): Commit[] {
    const line: Commit[] = [];
    for (let commit = this.get(tip); commit; commit = this.get(commit.parents[0])) line.push(commit);
    return line;
  }
}
