import { clip, oneLine, quoted, showPath } from '../util/text.ts';
import type { LadderResult } from './recheck.ts';

const MAX_SIGNALS = 20;
const MAX_QUOTE_LENGTH = 2000;

/** What the general reviewer is told of the round.  An audit is told nothing of the clear. */
export function handoverFor(
  { guard, approvedTests }: LadderResult,
  texts: { check?: string; note?: string; response?: string },
): string {
  const { check, note, response } = texts;
  const signals =
    guard?.signals
      .slice(0, MAX_SIGNALS)
      .map(({ kind, path, line, message }) => `- ${showPath(path)}:${line} (${kind}): ${message}`) ?? [];
  const unknown =
    guard?.unknown.slice(0, MAX_SIGNALS).map(({ path, reason }) => `- ${showPath(path)}: ${reason}`) ?? [];
  const blocks = [
    note &&
      `A maintainer returned the work with this note. Report a finding if the change does not meet it.\n${quoted(clip(note, MAX_QUOTE_LENGTH))}`,
    check && `The check "${oneLine(check)}" failed, and the change has been repaired since.`,
    signals.length > 0 &&
      `The repair weakened these checks. Report a P1 where that hides a defect in place of mending it.\n${signals.join('\n')}`,
    unknown.length > 0 &&
      `The repair may have weakened a check in these files, which could not be analysed.\n${unknown.join('\n')}`,
    approvedTests?.outcome === 'failed' && 'The tests as they were before the repair fail against the repaired code.',
    response && `The implementer's response to the findings, unverified:\n${quoted(clip(response, MAX_QUOTE_LENGTH))}`,
  ];
  return blocks.filter(Boolean).join('\n\n');
}
