import { latestState } from '../domain/state.ts';
import type { Footing } from '../recheck/footing.ts';
import { type Asked, playRound, type Round, type Setting } from '../recheck/round.ts';
import { type Desk, requestAt, reviewAt } from './desk.ts';
import { classifierNamed } from './settings.ts';

/** One round of recheck on a local change. */
export function runRound(desk: Desk, footing: Footing, asked: Asked): Promise<Round> {
  const { objects, settings, pinned, name, store } = desk;
  const setting: Setting = {
    ...{ objects, settings, pin: pinned, changeName: name.changeName },
    classifier: classifierNamed(settings.classifier),
    save: (recheck, packet) => store.rechecks.add(recheck, packet),
    async review({ handover, full }) {
      const startedAt = performance.now();
      const request = await requestAt(desk, { full });
      // A head that is named by its id, after a rebase, has no history of its own.
      const prior =
        request.prior.receiptIds.length > 0
          ? request.prior
          : latestState(await store.history({ heads: [footing.approved.head] }, 1));
      return reviewAt(desk, { ...request, prior, handover }, startedAt);
    },
  };
  return playRound(setting, footing, asked);
}
