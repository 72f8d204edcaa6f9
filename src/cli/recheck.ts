import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { sum } from '../domain/collections.ts';
import { CannotRun, messageOf } from '../domain/errors.ts';
import { HOW_TO_NAME_A_MODEL } from '../domain/model-name.ts';
import type { Receipt } from '../domain/receipt.ts';
import { type Recheck, type Route, resultOf } from '../domain/recheck.ts';
import { latestState } from '../domain/state.ts';
import { formatBytes, oneLine } from '../domain/text.ts';
import { handoverFor } from '../recheck/handover.ts';
import type { Bar } from '../recheck/ladder.ts';
import { climb, type RecheckRequest } from '../recheck/recheck.ts';
import { isDrawnForAudit } from '../recheck/votes.ts';
import { renderRecheck } from '../report/recheck.ts';
import { MASK, maskText } from '../secrets/mask.ts';
import { atDesk, type Desk, requestAt, reviewAt } from './desk.ts';
import { gateRunner } from './gate.ts';
import { EXIT, type GlobalOptions, notice, printJson, REVIEW_EXITS, screenOf } from './output.ts';
import { type Footing, footingAt, reviewAndItsBase } from './recheck-footing.ts';
import { pinRequestOf, tuneForShortRuns } from './revisions.ts';
import { checkModels, classifierNamed, type SettingFlags } from './settings.ts';

interface Options extends GlobalOptions, SettingFlags {
  base?: string;
  head?: string;
  approved?: string;
  failedCheck?: string;
  failureLog?: string;
  review?: string;
  response?: string;
  note?: string;
  gate?: string;
  /** False under `--no-sandbox`. */
  sandbox: boolean;
}

const MOST_FILE_BYTES = 20_000_000;
const EXITS: Record<Route, number> = {
  cleared: EXIT.ok,
  returned: EXIT.changesRequested,
  general_review: EXIT.noDecision,
};

export async function run(options: Options, operand?: string): Promise<number> {
  const revisions = pinRequestOf(options, operand);
  tuneForShortRuns();
  const { approved, failedCheck } = options;
  if (options.review === undefined && !(approved && failedCheck?.trim()))
    throw new CannotRun('say what the repair answers: --approved REV with --failed-check NAME, or --review RECEIPT_ID');
  if (options.gate?.trim() === '') throw new CannotRun('--gate is empty: give a command, or leave it out');
  const [log, response] = [readText('--failure-log', options.failureLog), readText('--response', options.response)];
  const earlier =
    options.review === undefined
      ? undefined
      : await reviewAndItsBase(options.C ?? process.cwd(), options.review, options.head);

  return atDesk(options, { ...revisions, base: revisions.base ?? earlier?.base }, async (desk) => {
    await checkModels(desk.settings, process.env);
    const footing = await footingAt(desk, earlier?.review ?? approved ?? '');
    const failure = failedCheck === undefined ? undefined : { check: await maskText(oneLine(failedCheck)), log };
    const { recheck, review } = await runRound(desk, footing, { failure, response }, options);

    const result = resultOf(recheck, review);
    if (options.json) printJson(result);
    else process.stdout.write(renderRecheck(result, screenOf(process.stdout)));
    if (recheck.route === 'general_review' && !review) notice(HOW_TO_NAME_A_MODEL);
    return review ? REVIEW_EXITS[review.verdict] : EXITS[recheck.route];
  });
}

/** A log may print the very keys that this process holds, in a shape that no scanner knows. */
function withoutOwnKeys(text: string): string {
  const keys = Object.entries(process.env).flatMap(([name, value = '']) =>
    /KEY|TOKEN|SECRET|PASSWORD/i.test(name) && value.trim().length >= 8 ? value.trim() : [],
  );
  return keys.reduce((masked, key) => masked.replaceAll(key, MASK), text);
}

function readText(flag: string, file: string | undefined): string | undefined {
  if (file === undefined) return undefined;
  try {
    if (fs.statSync(file).size > MOST_FILE_BYTES)
      throw new Error(`it is over ${formatBytes(MOST_FILE_BYTES)}; give the part that matters`);
    const bytes = fs.readFileSync(file);
    if (/^(fffe|feff)/.test(bytes.toString('hex', 0, 2))) throw new Error('it is UTF-16; save it as UTF-8');
    return withoutOwnKeys(new TextDecoder().decode(bytes));
  } catch (error) {
    throw new CannotRun(`${flag}: cannot use ${file}: ${messageOf(error)}`);
  }
}

type Texts = Pick<RecheckRequest, 'failure' | 'response'>;

/** Climbs the ladder, runs the general review where one is due, and stores the round whatever becomes of that review. */
async function runRound(
  desk: Desk,
  footing: Footing,
  texts: Texts,
  options: Options,
): Promise<{ recheck: Recheck; review?: Receipt }> {
  const { objects, pinned, settings, store } = desk;
  const { approved, findings, follows } = footing;
  const note = options.note?.trim() ? await maskText(withoutOwnKeys(options.note.trim())) : undefined;
  const notes = [footing.note, note].filter(Boolean).join('\n');
  const runGate =
    options.gate === undefined
      ? undefined
      : await gateRunner(desk, options.gate, !options.sandbox, texts.failure?.check);
  const bars: (Bar | false | undefined)[] = [
    notes !== '' && { cause: 'note', reason: "a person's note needs the reviewer" },
    footing.bar,
    !runGate &&
      footing.wasRed && { cause: 'was_red', reason: 'a gate failed on this head, and has not been run on it since' },
  ];
  const { packetText, ...climbed } = await climb({
    ...{ objects, settings, approved, pin: pinned, findings, runGate, ...texts },
    bar: bars.find(Boolean) || undefined,
    classifier: classifierNamed(settings.classifier),
  });

  const { route, packet, gate, approvedTests, classifier } = climbed;
  const hasModel = settings.models.size > 0;
  const recheck: Recheck = {
    format: 1,
    id: randomBytes(6).toString('hex'),
    createdAt: new Date().toISOString(),
    kind: texts.failure ? 'gate' : 'findings',
    ...{ changeName: desk.name.changeName, base: pinned.base, approved: approved.head, head: pinned.head },
    ...{
      failedCheck: texts.failure?.check,
      note,
      standsOn: footing.review?.id,
      obligations: findings.map(({ key }) => key),
      follows,
    },
    ...climbed,
    ...(route === 'returned' && findings.length > 0 && { findings }),
    audited:
      hasModel && route === 'cleared' && packet !== undefined && isDrawnForAudit(packet.hash, settings.auditShare),
    preparationMs: Math.round(
      performance.now() - sum([gate, approvedTests, classifier].map((one) => one?.wallMs ?? 0)),
    ),
  };
  try {
    if (!recheck.audited && !(hasModel && route === 'general_review')) return { recheck };
    const handover = handoverFor(climbed, { check: recheck.failedCheck, note: notes, response: texts.response });
    const { receipt, refusal } = await generalReview(desk, approved.head, handover, notes !== '');
    recheck.reviewId = receipt.id;
    if (refusal) throw new CannotRun(refusal);
    return { recheck, review: receipt };
  } finally {
    await store.rechecks.add(recheck, packetText);
  }
}

/** A note may concern any file, and a reused review would show it to no model, so with one the review is full. */
async function generalReview(desk: Desk, approvedHead: string, handover: string, full: boolean) {
  const startedAt = performance.now();
  const request = await requestAt(desk, { full });
  // A head that is named by its id, after a rebase, has no history of its own.
  const prior =
    request.prior.receiptIds.length > 0
      ? request.prior
      : latestState(await desk.store.history({ heads: [approvedHead] }, 1));
  return reviewAt(desk, { ...request, prior, handover }, startedAt);
}
