// Conditional compilation, found from the text, since it is what a grammar cannot follow.
import type { LineRange } from '../../domain/citation.ts';

/** The directives of one `#if`, from itself through any `#elif` and `#else` to its `#endif`. */
export type Chain = LineRange[];

/** C guarantees 63 levels. Work grows with the depth, so a text that goes further counts as having none. */
const MAX_DEPTH = 64;
const MAX_ATTRIBUTE_LINES = 20;
const DIRECTIVE = /^\s*#\s*(if|el(?:se|if)|endif)(?:n?def)?\b/;
const COMMENT_OR_LITERAL = /\/\*[\s\S]*?(?:\*\/|$)|\/\/.*|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){1,8}'/g;

/** Inner chains come before the one around them. */
export function chainsIn(lines: readonly string[]): Chain[] {
  const [open, closed]: [Chain[], Chain[]] = [[], []];
  for (let line = 1; line <= lines.length; line++) {
    const word = DIRECTIVE.exec(lines[line - 1] ?? '')?.[1];
    if (!word) continue;
    const startLine = line;
    while (/\\\r?$/.test(lines[line - 1] ?? '')) line++;
    if (word === 'if' && open.push([]) > MAX_DEPTH) return [];
    open.at(-1)?.push({ startLine, endLine: line });
    if (word === 'endif') closed.push(...open.splice(-1));
  }
  return closed;
}

/**
 * The text as if its conditionals were settled, with every line in its place. Directives that stand inside brackets go.
 * Where a branch leaves a bracket open or closes another's, only the first branch stays.
 */
export function withoutConditionals(text: string): string {
  const lines = text.split('\n');
  const code = text.replace(COMMENT_OR_LITERAL, (found) => found.replace(/[^\n]/g, ' ')).split('\n');
  const opened = code.map((line) => line.split(/[({]/).length - line.split(/[)}]/).length);
  const blank = (from: number, until: number) => {
    lines.fill('', from - 1, until);
    opened.fill(0, from - 1, until);
  };
  const balance = (from: number, until: number) => opened.slice(from, until).reduce((total, one) => total + one, 0);

  const chains = chainsIn(code);
  const uneven = new Set<Chain>();
  for (const chain of chains) {
    if (chain.slice(1).every(({ startLine }, at) => balance(chain[at]?.endLine ?? 0, startLine - 1) === 0)) continue;
    uneven.add(chain);
    blank(chain[1]?.startLine ?? 0, chain.at(-1)?.endLine ?? 0);
  }
  let depth = 0;
  const depths = opened.map((one) => (depth += one));
  for (const chain of chains) {
    if (!uneven.has(chain) && !depths[(chain[0]?.endLine ?? 0) - 1]) continue;
    // A comment may start on a directive's line and end on a later one.
    for (const { startLine, endLine } of chain) {
      const last = lines[endLine - 1] ?? '';
      const comment = last.lastIndexOf('/*') > last.lastIndexOf('*/') ? '/*' : '';
      blank(startLine, endLine);
      lines[endLine - 1] = comment;
    }
  }
  return lines.join('\n');
}

const ATTRIBUTE = /^\s*#\[cfg/;
const FOR_THE_FILE = /^(\/\/go:build|\/\/ \+build|#!\[cfg)/;

/** The lines that decide whether any of `targets` is compiled. */
export function conditionsAround(lines: readonly string[], targets: readonly number[]): number[] {
  const isInside = (chain: Chain) =>
    targets.some((line) => (chain[0]?.startLine ?? 0) <= line && line <= (chain.at(-1)?.endLine ?? 0));
  const isIncludeGuard = ([first, ...rest]: Chain) =>
    first &&
    rest.length === 1 &&
    lines[first.endLine]?.trim() === lines[first.startLine - 1]?.replace('ifndef', 'define');
  const found = new Set(lines.slice(0, 50).flatMap((text, at) => (FOR_THE_FILE.test(text) ? at + 1 : [])));
  for (const chain of chainsIn(lines).filter((one) => isInside(one) && !isIncludeGuard(one)))
    for (const { startLine, endLine } of chain) for (let line = startLine; line <= endLine; line++) found.add(line);

  // An attribute holds for the item below it, which ends where the indentation comes back.
  lines.forEach((text, at) => {
    if (!ATTRIBUTE.test(text)) return;
    let item = at + 1;
    while (item < at + MAX_ATTRIBUTE_LINES && /^\s*(#\[|\/\/)/.test(lines[item] ?? '')) item++;
    const isInItem = (line: string) => line.search(/\S/) > text.search(/\S/) || /^\s*($|[){]|where\b)/.test(line);
    let end = item + 1;
    while (end < lines.length && isInItem(lines[end] ?? '')) end++;
    if (targets.some((line) => item < line && line <= end)) found.add(at + 1).add(item + 1);
  });
  return [...found];
}
