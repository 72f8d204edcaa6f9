import { randomBytes } from 'node:crypto';
import { sum } from '../domain/collections.ts';
import { CannotRun } from '../domain/errors.ts';
import type { Receipt } from '../domain/receipt.ts';
import type { Recheck } from '../domain/recheck.ts';
import { oneLine } from '../domain/text.ts';
import type { Reviewed } from '../review/review.ts';
import { maskText } from '../secrets/mask.ts';
import type { Footing } from './footing.ts';
import { handoverFor } from './handover.ts';
import type { Bar } from './ladder.ts';
import { climb, type RecheckRequest } from './recheck.ts';
import { isDrawnForAudit } from './votes.ts';

/** None of the texts is masked yet. */
export interface Asked extends Pick<RecheckRequest, 'failure' | 'response' | 'runGate'> {
  /** What a person asked for. */
  note?: string;
  /** On the clock of `performance.now`. */
  startedAt: number;
}

export interface Setting extends Pick<RecheckRequest, 'objects' | 'settings' | 'pin' | 'classifier'> {
  changeName: string;
  /** Runs and stores the general review. */
  review(asked: { handover: string; full: boolean }): Promise<Reviewed>;
  save(recheck: Recheck, packet?: string): Promise<void>;
}

export interface Round {
  recheck: Recheck;
  review?: Receipt;
}

/** Climbs the ladder, runs the general review where one is due, and stores the round whatever becomes of that review. */
export async function playRound(setting: Setting, footing: Footing, asked: Asked): Promise<Round> {
  const { objects, settings, pin, changeName } = setting;
  const { approved, findings, follows } = footing;
  const { runGate, response } = asked;
  const failure = asked.failure && { ...asked.failure, check: await maskText(oneLine(asked.failure.check)) };
  const note = asked.note?.trim() ? await maskText(asked.note.trim()) : undefined;
  const notes = [footing.note, note].filter(Boolean).join('\n');
  const bars: (Bar | false | undefined)[] = [
    notes !== '' && { cause: 'note', reason: "a person's note or bug report needs the reviewer" },
    footing.bar,
    !runGate &&
      footing.wasRed && { cause: 'was_red', reason: 'a gate failed on this head, and has not been run on it since' },
  ];
  const { packetText, ...climbed } = await climb({
    ...{ objects, settings, approved, pin, findings, runGate, failure, response },
    bar: bars.find(Boolean) || undefined,
    classifier: setting.classifier,
  });

  const { route, packet, gate, approvedTests, classifier } = climbed;
  const hasModel = settings.models.size > 0;
  const othersMs = sum([gate, approvedTests, classifier].map((one) => one?.wallMs ?? 0));
  const recheck: Recheck = {
    format: 1,
    id: randomBytes(6).toString('hex'),
    createdAt: new Date().toISOString(),
    kind: failure ? 'gate' : 'findings',
    ...{ changeName, base: pin.base, approved: approved.head, head: pin.head },
    ...{ failedCheck: failure?.check, note, standsOn: footing.review?.id, follows },
    obligations: findings.map(({ key }) => key),
    ...climbed,
    ...(route === 'returned' && findings.length > 0 && { findings }),
    audited:
      hasModel && route === 'cleared' && packet !== undefined && isDrawnForAudit(packet.hash, settings.auditShare),
    preparationMs: Math.round(performance.now() - asked.startedAt - othersMs),
  };
  try {
    if (!recheck.audited && !(hasModel && route === 'general_review')) return { recheck };
    const handover = handoverFor(climbed, { check: recheck.failedCheck, note: notes, response });
    // A note may concern any file, and a reused review would show it to no model.
    const { receipt, refusal } = await setting.review({ handover, full: notes !== '' });
    recheck.reviewId = receipt.id;
    if (refusal) throw new CannotRun(refusal);
    return { recheck, review: receipt };
  } finally {
    await setting.save(recheck, packetText);
  }
}
