import fs from 'node:fs';
import { decodeText } from '../domain/encoding.ts';
import { CannotRun, messageOf } from '../domain/errors.ts';
import { HOW_TO_NAME_A_MODEL } from '../domain/model-name.ts';
import { type Route, resultOf } from '../domain/recheck.ts';
import { formatBytes, oneLine, spellBytes } from '../domain/text.ts';
import { renderRecheck } from '../report/recheck.ts';
import { maskText } from '../secrets/mask.ts';
import { withoutOwnKeys } from '../secrets/own-keys.ts';
import { atDesk } from './desk.ts';
import { gateRunner } from './gate.ts';
import { resolveNamed } from './named-files.ts';
import { EXIT, type GlobalOptions, notice, printJson, REVIEW_EXITS, screenOf } from './output.ts';
import { footingAt, reviewAndItsBase } from './recheck-footing.ts';
import { pinRequestOf } from './revisions.ts';
import { runRound } from './round.ts';
import { checkModels, type SettingFlags } from './settings.ts';
import { tuneForShortRuns } from './tuning.ts';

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
  const [log, response] = [
    readText(options, '--failure-log', options.failureLog),
    readText(options, '--response', options.response),
  ];
  const earlier =
    options.review === undefined
      ? undefined
      : await reviewAndItsBase(options.C ?? process.cwd(), options.review, options.head);

  return atDesk(options, { ...revisions, base: revisions.base ?? earlier?.base }, async (desk) => {
    await checkModels(desk.settings, process.env);
    const footing = await footingAt(desk, earlier?.review ?? approved ?? '');
    const { recheck, review } = await runRound(desk, footing, {
      failure: failedCheck === undefined ? undefined : { check: failedCheck, log },
      response,
      note: options.note && withoutOwnKeys(options.note, process.env),
      gate: options.gate
        ? await gateRunner(desk, options.gate, !options.sandbox, failedCheck && (await maskText(oneLine(failedCheck))))
        : undefined,
      startedAt: 0,
    });

    const result = resultOf(recheck, review);
    if (options.json) printJson(result);
    else process.stdout.write(renderRecheck(result, screenOf(process.stdout)));
    if (recheck.route === 'general_review' && !review) notice(HOW_TO_NAME_A_MODEL);
    return review ? REVIEW_EXITS[review.verdict] : EXITS[recheck.route];
  });
}

function readText(options: GlobalOptions, flag: string, name: string | undefined): string | undefined {
  if (name === undefined) return undefined;
  const file = resolveNamed(options, name);
  try {
    if (fs.statSync(file).size > MOST_FILE_BYTES)
      throw new Error(`it is over ${formatBytes(MOST_FILE_BYTES)}; give the part that matters`);
    const bytes = fs.readFileSync(file);
    const text = spellBytes(decodeText(bytes));
    if (text.slice(0, 4).includes('\0'))
      throw new Error('it holds NUL bytes, as UTF-16 with no byte order mark does; save it as UTF-8');
    return withoutOwnKeys(text, process.env);
  } catch (error) {
    throw new CannotRun(`${flag}: cannot use ${name}: ${messageOf(error)}`);
  }
}
