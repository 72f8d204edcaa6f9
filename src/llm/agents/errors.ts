import { stripVTControlCharacters } from 'node:util';
import type { PassFailure } from '../../domain/pass.ts';
import { maskText } from '../../secrets/mask.ts';
import { clip, formatBytes, oneLine } from '../../util/text.ts';
import type { AgentModel } from '../model.ts';
import { OVERFLOW } from '../providers/errors.ts';
import { type AgentRun, MAX_OUTPUT_BYTES } from './run-agent.ts';

export interface AgentFailure extends PassFailure {
  /** Another run would end in the same way. */
  isLasting?: true;
  isLimit?: true;
}

// Each is matched against an error only, never against what the model said.
const LIMIT =
  /\b429\b|usage.limit|rate.limit|hit your .{0,20}limit|(hour|session|daily|weekly|monthly) limit reached|quota|resource.exhausted|exhausted your capacity|credit balance|out of (credits|extra usage)|spend.limit/i;
const SIGNED_OUT =
  /\b401\b|\/login|not (logged|signed) in|unauthori[sz]ed|authenticat|auth method|api.key|(log|sign) ?in again/i;

/** Its error, or else the end of what it printed, on one line. */
export async function complaintOf({ error, plain }: AgentRun): Promise<string> {
  const complaint = error ?? (plain.stderr.trim() || plain.stdout);
  const text = oneLine(await maskText(stripVTControlCharacters(complaint).replace(/^\s+at .*/gm, '')));
  return error || text.length <= 300 ? clip(text, 300) : `…${text.slice(-300)}`;
}

/** Why a run that made no submission ended. `undefined` where the agent merely took itself to be done. */
export async function diagnoseAgent({ name, agent }: AgentModel, run?: AgentRun): Promise<AgentFailure | undefined> {
  const { program, advice } = agent.adapter;
  const other = (problem: string) => ({ kind: 'other', reason: `${name} ${problem}` }) as const;
  if (!run) return { ...other(`is not installed: no ${program} is on PATH. Run ${advice.install}`), isLasting: true };
  if (run.printedTooMuch) return other(`printed more than ${formatBytes(MAX_OUTPUT_BYTES)}, and was stopped`);
  if (!run.error && (run.exitCode === 0 || (run.isOver && run.wasStopped))) return undefined;

  const said = await complaintOf(run);
  if (LIMIT.test(said)) return { ...other(`is at its usage limit (${said})`), isLasting: true, isLimit: true };
  if (SIGNED_OUT.test(said)) return { ...other(`is not signed in: run ${advice.signIn} (${said})`), isLasting: true };
  if (OVERFLOW.test(said))
    return { kind: 'overflow', reason: `the request does not fit the context of ${name} (${said})` };
  const ending = run.error ? 'failed' : run.exitCode === null ? 'was killed' : `exited with status ${run.exitCode}`;
  return other(said ? `${ending}: ${said}` : ending);
}
