import { digest } from '../util/digest.ts';
import { type Citation, overlaps } from './citation.ts';
import type { Recheck } from './recheck.ts';

/** A shorter line, such as a lone brace, may stand anywhere by chance. */
const MIN_TELLING_LINE = 8;

export const lineDigests = (lines: readonly string[]): string[] =>
  lines.flatMap((line) => (line.trim().length >= MIN_TELLING_LINE ? digest(line.trim()).slice(0, 12) : []));

/** At the repair's own head, by line numbers. At a later one, by whether the cited code is code that the repair wrote. */
export function isInsideRepair(recheck: Recheck, head: string, citation: Citation, citedCode: string): boolean {
  const file = recheck.footprint.find(({ path }) => path === citation.path);
  if (!file || citation.side === 'base') return false;
  if (head === recheck.head) return file.ranges.some((range) => overlaps(range, citation));
  return lineDigests(citedCode.split('\n')).some((line) => file.lines.includes(line));
}
