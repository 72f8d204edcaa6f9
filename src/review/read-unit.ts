import type { Lens } from '../config/lenses.ts';
import type { Claim } from '../domain/finding.ts';
import { type PassOutcome, statusOfFailure } from '../domain/pass.ts';
import { GENERAL_PASS } from '../domain/receipt.ts';
import type { Reading } from '../evidence/coverage.ts';
import { pack, pathsOf, type Unit, unitBytes } from '../evidence/units.ts';
import { type Background, type Briefing, brief, type Room } from './briefing.ts';
import type { Unfounded } from './claims.ts';
import { lensesFor } from './lenses.ts';
import { lensPrompt, prompt } from './prompts.ts';
import { ReviewSubmission } from './review-submission.ts';
import type { Session } from './session.ts';

/** Below this, the instructions and not the diff are what overflows. */
const SMALLEST_DIFF_BYTES = 3000;

export interface Desk {
  session: Session;
  background: Background;
  lenses: readonly Lens[];
}

export interface UnitReading extends Reading {
  briefing: Briefing;
  summary?: string;
  claimsByPass: Claim[][];
  unfounded: Unfounded[];
}

/** The general pass, then the lenses. A unit that overflows the model comes back as several smaller ones. */
export async function readUnit(unit: Unit, desk: Desk, room: Room): Promise<UnitReading[]> {
  const briefing = await brief(unit, desk.background, room);
  const general = await ask(desk, briefing, GENERAL_PASS, prompt('general'));

  const { valid, unfounded } = general.submission;
  const isOverflow = general.outcome.failure?.kind === 'overflow' && valid.length + unfounded.length === 0;
  const smaller = {
    ...room,
    diff: Math.ceil(unitBytes(unit) * 0.6),
    related: room.related >> 1,
    guidance: room.guidance >> 1,
  };
  const pieces = isOverflow && unitBytes(unit) > SMALLEST_DIFF_BYTES ? pack(unit, smaller.diff) : [];
  if (pieces.length > 1) {
    await desk.session.saveLog(
      GENERAL_PASS,
      pathsOf(unit),
      endingOf(general.outcome, general.submission),
      general.outcome,
    );
    return (await Promise.all(pieces.map((piece) => readUnit(piece, desk, smaller)))).flat();
  }
  const ending = await general.record();

  // Only now, so that the provider has the shared prefix in its cache.
  const lenses = await Promise.all(
    lensesFor(unit, desk.lenses).map(async (lens) => {
      const pass = await ask(desk, briefing, lens.name, lensPrompt(lens));
      await pass.record();
      return pass;
    }),
  );
  const submissions = [general, ...lenses].map(({ submission }) => submission);
  return [
    {
      unit,
      briefing,
      ...(ending.status === 'completed' ? { summary: general.outcome.result } : { failure: ending.reason }),
      claimsByPass: submissions.map(({ valid }) => valid),
      unfounded: submissions.flatMap(({ unfounded }) => unfounded),
    },
  ];
}

async function ask({ session, background }: Desk, briefing: Briefing, pass: string, question: string) {
  const submission = new ReviewSubmission(background.investigation.change, pass, briefing.gaps.length > 0);
  const outcome = await session.run(
    { pass, system: prompt('reviewer'), evidence: briefing.text, ask: question },
    submission,
  );
  const record = async () => {
    const ending = endingOf(outcome, submission);
    await session.record(pass, pathsOf(briefing.unit), ending, outcome);
    return ending;
  };
  return { outcome, submission, record };
}

function endingOf({ failure }: PassOutcome<string>, { isInvalid }: ReviewSubmission) {
  if (failure) return { status: statusOfFailure(failure), reason: failure.reason };
  if (isInvalid)
    return {
      status: 'evidence_invalid',
      reason: 'a finding was left without a citation that matches the source',
    } as const;
  return { status: 'completed', reason: undefined } as const;
}
