import { byteLength, clip, count, leadingLines, splitLines } from './text.ts';

/** The first and the last lines of a command's output. */
export function bothEnds(output: string, maxBytes: number): string[] {
  const lines = splitLines(output).map((line) => clip(line, Math.min(2000, maxBytes >> 3)));
  if (byteLength(lines.join('\n')) <= maxBytes) return lines;
  const first = leadingLines(lines, maxBytes / 3);
  const last = leadingLines(lines.slice(first.length).reverse(), maxBytes / 2).reverse();
  const gap = count(lines.length - first.length - last.length, 'line');
  return [...first, `[${gap} left out; narrow the command, or pipe it through grep]`, ...last];
}
