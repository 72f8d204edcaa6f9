import type { Baseline } from '../../recheck/baseline.ts';
import { type Round, type RoundContext, type RoundInput, recheckRound } from '../../recheck/round.ts';
import { type ReviewContext, reviewRequestFor, runReview } from '../review/context.ts';
import { classifierNamed } from '../settings/models.ts';

/** One round of recheck on a local change. */
export function runRound(context: ReviewContext, baseline: Baseline, asked: RoundInput): Promise<Round> {
  const { objects, settings, pinned, name, store } = context;
  const setting: RoundContext = {
    ...{ objects, settings, pin: pinned, changeName: name.changeName },
    classifier: classifierNamed(settings.classifier),
    save: (recheck, packet) => store.rechecks.add(recheck, packet),
    known: async () => ({ facts: await store.facts.all(), marks: await store.marks() }),
    async review({ handover, full }) {
      const startedAt = performance.now();
      return runReview(context, { ...(await reviewRequestFor(context, { full })), handover }, startedAt);
    },
  };
  return recheckRound(setting, baseline, asked);
}
