import type { Footing } from '../../recheck/footing.ts';
import { type Asked, playRound, type Round, type Setting } from '../../recheck/round.ts';
import { type Desk, requestAt, reviewAt } from '../review/context.ts';
import { classifierNamed } from '../settings/models.ts';

/** One round of recheck on a local change. */
export function runRound(desk: Desk, footing: Footing, asked: Asked): Promise<Round> {
  const { objects, settings, pinned, name, store } = desk;
  const setting: Setting = {
    ...{ objects, settings, pin: pinned, changeName: name.changeName },
    classifier: classifierNamed(settings.classifier),
    save: (recheck, packet) => store.rechecks.add(recheck, packet),
    known: async () => ({ facts: await store.facts.all(), marks: await store.marks() }),
    async review({ handover, full }) {
      const startedAt = performance.now();
      return reviewAt(desk, { ...(await requestAt(desk, { full })), handover }, startedAt);
    },
  };
  return playRound(setting, footing, asked);
}
