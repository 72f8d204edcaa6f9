import type { PullDiscussion } from '../../domain/conversation.ts';
import { type Claim, isSerious } from '../../domain/finding.ts';
import { BYTES_PER_TOKEN, type PassOutcome, statusOfFailure } from '../../domain/pass.ts';
import { GENERAL_PASS, SECOND_LOOK_PASS } from '../../domain/receipt.ts';
import type { Concern } from '../../domain/walkthrough.ts';
import type { Settings } from '../../infra/config/settings.ts';
import { lensPrompt, prompt } from '../../llm/prompts.ts';
import { clip, oneLine, quoted, showPath } from '../../util/text.ts';
import { showDiscussion } from '../conversation/messages.ts';
import { type Reading, stretchesOf } from '../evidence/coverage.ts';
import { pack, pathsOf, type Unit, unitBytes } from '../evidence/units.ts';
import type { Defect } from '../findings/resolve.ts';
import type { UnitJob } from '../plan/jobs.ts';
import { type Background, type Briefing, brief } from '../prompting/briefing.ts';
import { bullets } from '../prompting/briefing-sections.ts';
import { type Capacity, smallerThan } from '../prompting/capacity.ts';
import type { Unfounded } from './claims.ts';
import { concernsIn } from './concerns.ts';
import { assignFindings, type CheckedFix, generalQuestion, shownFindings } from './open-findings.ts';
import { ReviewSubmission } from './review-submission.ts';
import type { Session } from './session.ts';

export interface PassContext {
  session: Session;
  background: Background;
  settings: Settings;
  discussion?: PullDiscussion;
  onRead(reading: UnitReading): Promise<void>;
}

export interface UnitReading extends Reading {
  unit: Unit;
  /** The briefing, where there are claims to verify on it. */
  evidence?: string;
  summary?: string;
  concerns?: Concern[];
  claims: Claim[];
  unfounded: Unfounded[];
  fixes: CheckedFix[];
  /** It read what people said, and then altered a P0 or P1. That part is left out. */
  isSwayed?: boolean;
  /** What was found for the briefing and did not fit. */
  cuts: string[];
}

const NOTHING = { claims: [], unfounded: [], fixes: [], cuts: [] };

/** In one pass. More would bury the defects. */
const MAX_REMARKS = 5;

/** `found` is what the passes before a second look reported. */
export function questionOf(
  pass: string,
  { lenses, remarks }: Settings,
  open: readonly Defect[],
  capacity: Capacity,
  found: readonly Claim[] = [],
): string {
  const lens = lenses.find(({ name }) => name === pass);
  if (lens) return lensPrompt(lens);
  if (pass !== SECOND_LOOK_PASS) return generalQuestion(open, capacity.findings, remarks);
  const listed = [...open.map(({ finding }) => finding), ...found].map(
    ({ severity, path, startLine, title }) => `${severity} ${showPath(path)}:${startLine} ${clip(oneLine(title), 300)}`,
  );
  return prompt('second-look', { findings: quoted(bullets(listed, capacity.findings) || 'Nothing.') });
}

/** The first pass, then the lenses, then a second look. Those that overflow the model are run again on smaller pieces. */
export async function readUnit(
  job: UnitJob,
  open: readonly Defect[],
  context: PassContext,
  capacity: Capacity,
): Promise<UnitReading[]> {
  const { unit, passes } = job;
  const { session } = context;
  const [first = GENERAL_PASS, ...rest] = passes;
  const shortfall = session.shortfall(first, unitBytes(unit) / BYTES_PER_TOKEN);
  if (shortfall) {
    for (const pass of passes) session.skip(pass, pathsOf(unit), shortfall);
    return passes.map((pass) => ({ ...NOTHING, pass, unit, stretches: stretchesOf(unit), failure: shortfall.reason }));
  }

  const briefing = await brief(unit, context.background, capacity);
  const smaller = smallerThan(capacity, unitBytes(unit));
  const shown = shownFindings(open, capacity.findings).flatMap(({ defect }) => (defect.finding.carried ? defect : []));
  const ask = (pass: string, found?: Claim[], more?: Partial<PassQuestion>) => {
    const walkthrough =
      pass === GENERAL_PASS && context.background.wantsWalkthrough ? `\n\n${prompt('walkthrough')}` : '';
    const task = questionOf(pass, context.settings, open, capacity, found) + walkthrough;
    const question = { pass, task, closable: pass === GENERAL_PASS ? shown : [], ...more };
    return askPass(question, briefing, context, Boolean(smaller));
  };
  const said = first === GENERAL_PASS ? await saidOf(unit, open, context, capacity) : '';
  const lead = await ask(first, [], { said });
  // Only now, so that the provider has the shared prefix in its cache.
  const lenses = lead ? rest.filter((pass) => pass !== SECOND_LOOK_PASS) : [];
  const readings = [lead, ...(await Promise.all(lenses.map((pass) => ask(pass))))].filter((one) => one !== undefined);
  const found = readings.flatMap(({ claims }) => claims);
  const second = lead && rest.includes(SECOND_LOOK_PASS) ? await ask(SECOND_LOOK_PASS, found) : undefined;
  if (second) readings.push(second);
  // Only a conversation that has heard no argument may close a P0 or P1.
  const unswayed = lead?.isSwayed ? await ask(GENERAL_PASS, [], { isRepeat: true }) : undefined;
  if (unswayed) readings.push(unswayed);

  const left = passes.filter((pass) => !readings.some((reading) => reading.pass === pass));
  if (!smaller || left.length === 0) return readings;
  const pieces = pack(unit, smaller.diff).map((piece) => ({ unit: piece, passes: left }));
  const assigned = assignFindings(open, pieces);
  const again = await Promise.all(pieces.map((piece) => readUnit(piece, assigned.get(piece) ?? [], context, smaller)));
  return [...readings, ...again.flat()];
}

/** It goes into the question and not the briefing, which the verifier shares. */
async function saidOf(
  unit: Unit,
  open: readonly Defect[],
  { background, discussion }: PassContext,
  capacity: Capacity,
) {
  if (!discussion) return '';
  const threads = discussion.threads.filter(
    ({ finding: { key, path } }) => pathsOf(unit).includes(path) || open.some(({ finding }) => finding.key === key),
  );
  return showDiscussion(background.investigation.change, { ...discussion, threads }, capacity.findings / 2);
}

interface PassQuestion {
  pass: string;
  task: string;
  closable: readonly Defect[];
  /** What people said on the pull request. */
  said?: string;
  /** The unit has had this pass, and has its summary. */
  isRepeat?: boolean;
}

/** `undefined` where it overflowed and is to be tried with less. */
async function askPass(
  { pass, task, closable, said, isRepeat }: PassQuestion,
  { unit, text, gaps, cuts }: Briefing,
  { session, background, settings, onRead }: PassContext,
  canShrink: boolean,
): Promise<UnitReading | undefined> {
  const maxRemarks = settings.remarks && pass === GENERAL_PASS ? MAX_REMARKS : 0;
  const submission = new ReviewSubmission(background.investigation.change, pass, gaps.length > 0, closable, maxRemarks);
  const ask = said ? `${said}\n\n${task}` : task;
  const outcome = await session.run({ pass, system: prompt('reviewer'), evidence: text, ask }, submission, () =>
    session.keepForVerifying(submission.valid, text.length),
  );
  const { unfounded } = submission;
  const { valid, fixes, isSwayed } = unswayedPartOf(submission, said ? closable : []);
  const ending = endingOf(outcome, submission);
  if (canShrink && outcome.failure?.kind === 'overflow' && valid.length + unfounded.length === 0) {
    await session.saveLog(pass, pathsOf(unit), ending, outcome);
    return undefined;
  }
  const concerns = await concernsIn(submission.walkthrough, pathsOf(unit), background.investigation.change);
  const ended =
    ending.status === 'completed'
      ? { fixes, isSwayed, ...(pass === GENERAL_PASS && !isRepeat && { summary: outcome.result, concerns }) }
      : { failure: ending.reason };
  const reading = {
    ...NOTHING,
    pass,
    unit,
    evidence: valid.length > 0 ? text : undefined,
    stretches: stretchesOf(unit),
    claims: valid,
    unfounded,
    cuts,
    ...ended,
  };
  await onRead(reading);
  await session.record(pass, pathsOf(unit), ending, outcome);
  return reading;
}

/** Without what would alter a P0 or P1 among `open`: a fix, or a new place for one whose code has changed. */
function unswayedPartOf(all: ReviewSubmission, open: readonly Defect[]) {
  const guarded = open.filter(({ reports }) => reports.some(({ finding }) => isSerious(finding)));
  const fixes = all.fixes.filter(({ key }) => !guarded.some(({ finding }) => finding.key === key));
  const valid = all.valid.filter(
    ({ title }) => !guarded.some(({ finding }) => finding.outdated && finding.title === title),
  );
  return { fixes, valid, isSwayed: fixes.length + valid.length < all.fixes.length + all.valid.length };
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
