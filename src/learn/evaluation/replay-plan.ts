// The review that a case gets under a configuration, and whether an earlier run has made it.
import type { Case } from '../../domain/case.ts';
import type { ReplayReceipt } from '../../domain/evaluation.ts';
import { NO_PRIOR } from '../../domain/state.ts';
import { commitsHeld } from '../../infra/git/keep.ts';
import { ObjectStore } from '../../infra/git/objects.ts';
import { pin } from '../../infra/git/pin.ts';
import { withPrompts } from '../../llm/prompts.ts';
import { type PlanRequest, planReview } from '../../review/plan/plan.ts';
import { digest } from '../../util/digest.ts';
import { CannotRun } from '../../util/errors.ts';
import type { OpenRepository } from '../open-repository.ts';
import type { Configuration } from './configuration.ts';
import { withoutLeaks } from './leaks.ts';

interface Wanted {
  one: Case;
  /** Every frozen case. */
  all: readonly Case[];
  configuration: Configuration;
  fresh?: boolean;
}

export interface ReplayPlan {
  request: PlanRequest;
  /** The cases of one change share a review, and its key. */
  key: string;
  /** The key that also holds the server's port. */
  exactKey: string;
  stored?: ReplayReceipt;
}

export function withReplayPlan<T>(
  { repository, store }: OpenRepository,
  wanted: Wanted,
  work: (plan: ReplayPlan) => Promise<T>,
): Promise<T | { outcome: 'failed'; reason: string }> {
  const { one, configuration } = wanted;
  return withPrompts(configuration.prompts, async () => {
    // One of its own, since a store remembers every tree that it has listed.
    const objects = new ObjectStore(repository);
    try {
      if (!(await commitsHeld(objects, [one.head])).has(one.head))
        return { outcome: 'failed' as const, reason: `this clone lacks its head: fetch ${one.head}` };
      const request = await requestFor(wanted, objects);
      const { fingerprint } = await planReview(request);
      const { budget, isBaseline } = configuration.settings;
      const { minutes: _, ...limits } = budget;
      const key = digest(fingerprint, one.base, one.head, limits, isBaseline);
      const exactKey = digest(key, configuration.address);
      const stored = wanted.fresh ? undefined : await store.learning.latestReplay([key, exactKey]);
      return await work({ request, key, exactKey, stored });
    } catch (error) {
      if (error instanceof CannotRun) return { outcome: 'failed' as const, reason: error.message };
      throw error;
    } finally {
      objects.close();
    }
  });
}

/** The case's own base stands for the tip, so guidance is as it was then. No mark or earlier review is handed in. */
async function requestFor({ one, all, configuration }: Wanted, objects: ObjectStore): Promise<ReplayPlan['request']> {
  const { repository } = objects;
  const { id, base, head } = one;
  const host = configuration.address && new URL(configuration.address).hostname;
  const pinned = await pin(repository, { base, head, known: { baseName: base, headName: `case ${id}` } });
  const { settings, lessons } = await withoutLeaks(objects, one, all, configuration);
  return {
    ...{ pin: pinned, objects, lessons, host },
    settings: { ...settings, proofs: false },
    prior: NO_PRIOR,
    marks: [],
  };
}
