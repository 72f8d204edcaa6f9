import { stripVTControlCharacters } from 'node:util';
import { byteLength, clip, splitLines } from '../util/text.ts';

const MAX_BYTES = 6000;
const MAX_LINE_LENGTH = 300;
const LAST_LINES = 8;
const [LINES_BEFORE, LINES_AFTER] = [2, 10];

const SHOWS_FAILURE =
  /\b(FAIL(ED|URE)?|[Ff]ail(ed|ure|ing)|\w*(Error|Exception)|error|ERROR|panic(ked)?|Traceback|not ok|[Ee]xpected|timed out)\b|^E {2,}|[✕✗✖×●]/;
const SHOWS_SUCCESS = /[✓✔]|\b(PASS(ED)?|0 (failed|errors?))\b|^\s*ok\b/;

/** Colours can split a secret, so they go before the log is masked. */
export const plainLog = (log: string): string => stripVTControlCharacters(log).replace(/\r\n?/g, '\n');

/** The first failures with the lines around them, and the end, where runners sum up. `log` is masked already. */
export function failureExcerpt(log: string): string {
  const lines = splitLines(log).map((line) => clip(line.trimEnd(), MAX_LINE_LENGTH));
  if (byteLength(lines.join('\n')) <= MAX_BYTES) return lines.join('\n').trim();

  const chosen = new Set<number>();
  let bytes = 0;
  const choose = (from: number, to: number) => {
    for (let at = Math.max(0, from); at <= Math.min(to, lines.length - 1) && bytes < MAX_BYTES; at++) {
      if (!chosen.has(at)) bytes += byteLength(lines[at] ?? '') + 1;
      chosen.add(at);
    }
  };
  choose(lines.length - LAST_LINES, lines.length);
  lines.forEach((line, at) => {
    if (bytes < MAX_BYTES && SHOWS_FAILURE.test(line) && !SHOWS_SUCCESS.test(line))
      choose(at - LINES_BEFORE, at + LINES_AFTER);
  });
  const gapBefore = (at: number) => (at > 0 && !chosen.has(at - 1) ? ['[…]'] : []);
  return [...chosen]
    .sort((a, b) => a - b)
    .flatMap((at) => [...gapBefore(at), lines[at]])
    .join('\n');
}
