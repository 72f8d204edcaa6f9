import type { Progress } from '../domain/progress.ts';
import { listSome, showPath } from '../util/text.ts';
import { PASS_ENDINGS } from './wording.ts';

/** The line that a log gets for a step, if it gets one. */
export function progressLine(progress: Progress): string | undefined {
  if (progress.type === 'proof-ended')
    return `a program for ${showPath(progress.path)}: ${progress.proof.outcome.replace('_', ' ')}`;
  if (progress.type === 'pass-notice') return `${progress.pass}: ${progress.text}`;
  // A refusal ends the command with its own message.
  if (progress.type !== 'pass-recorded' || progress.isRefusal) return undefined;
  const { name, status, reason, files } = progress.record;
  return `${name} ${PASS_ENDINGS[status]}: ${reason ?? listSome(files.map(showPath), 3)}`;
}
