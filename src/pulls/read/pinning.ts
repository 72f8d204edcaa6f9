// Brings a pull request's revisions into the repository. Nothing is checked out.

import type { MergeGroup } from '../../domain/job.ts';
import type { PullRequest } from '../../infra/forge/forge.ts';
import { type Pin, pin } from '../../infra/git/pin.ts';
import { fetchIfServed, fetchRefs, NoSuchRef } from '../../infra/git/remote/fetch-refs.ts';
import { type Repository, resolveCommit } from '../../infra/git/repository.ts';
import { unique } from '../../util/collections.ts';
import { CannotRun } from '../../util/errors.ts';
import { findingsOf } from '../history/prior.ts';
import type { Conversation } from './conversation.ts';

const MAX_EARLIER_COMMITS = 10;

export const nameOf = ({ number }: PullRequest): string => `pull/${number}`;

/** The pull request that `nameOf` gave this name. */
export const numberIn = (name = ''): number | undefined => Number(/^pull\/(\d+)$/.exec(name)?.[1]) || undefined;

/** `pinned` is what an earlier call gave, and is given back where the base and the head are still the same. */
export async function fetchPull(
  repository: Repository,
  pull: PullRequest,
  { conversation, group, pinned }: { conversation?: Conversation; group?: MergeGroup; pinned?: Pin } = {},
): Promise<Pin> {
  const name = nameOf(pull);
  const landed = pull.state === 'merged' ? pull.mergeCommit : undefined;
  const branches: [string, string][] = [
    [`refs/heads/${pull.defaultBranch}`, `${name}/default`],
    // The base branch of a merged one may be gone.
    [`refs/heads/${landed ? pull.defaultBranch : pull.baseBranch}`, `${name}/base`],
  ];
  const [trunk = '', tip = '', fetched] = await fetchRefs(repository, [
    ...branches,
    [group?.headRef ?? pull.headRef, `${name}/head`],
    // Where the forge has not made the head's ref yet, its commit will do.
  ]).catch((error) => (error instanceof NoSuchRef ? fetchRefs(repository, branches) : Promise.reject(error)));
  const head = group?.head ?? pull.head;
  const last = conversation?.summary?.record;
  const earlier = [...(last ? [last.review, ...last.marks] : []), ...(conversation ? findingsOf(conversation) : [])];
  const wanted = [head, ...(landed ? [landed] : []), ...earlier.flatMap((one) => [one.head, one.mergeBase])];
  await fetchIfServed(repository, unique(wanted).slice(head === fetched ? 1 : 0, MAX_EARLIER_COMMITS));
  if (head !== fetched && !(await resolveCommit(repository, head)))
    throw new CannotRun(
      `origin does not have ${head}, the head of ${name}: is origin the repository that it was opened on?`,
    );

  const known = { baseName: pull.baseBranch, headName: name, authority: { base: trunk, baseName: pull.defaultBranch } };
  const base = group?.base ?? (landed ? (pull.mergedFrom ?? `${landed}^`) : tip);
  return pinned?.base === base && pinned.head === head ? pinned : pin(repository, { base, head, known });
}
