import { type Claim, frameAround, type Severity, STATIC_PASS } from '../../../domain/finding.ts';
import { MASK } from '../../../secrets/mask.ts';
import type { SourceFile } from '../source-file.ts';

interface Observation {
  title: string;
  explanation: string;
  certain: boolean;
  /** Applies where it is certain. Anything less is a P2, which never blocks. */
  severity?: Severity;
}

/** A finding made with no model, about one line of the head. */
export function staticClaim(
  file: SourceFile,
  line: number,
  { certain, severity = 'P1', ...wording }: Observation,
): Claim {
  const range = { startLine: line, endLine: line };
  return {
    pass: STATIC_PASS,
    severity: certain ? severity : 'P2',
    ...wording,
    path: file.path,
    ...range,
    side: 'head',
    quote: file.lines[line - 1]?.trim().slice(0, 240) ?? MASK,
    ...(file.form === 'text' && { frame: frameAround(file.lines, range) }),
    ...(certain && { certain }),
  };
}
