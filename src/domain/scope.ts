// Which function a line stands in, told from indentation, so that it needs no parser and serves any language.
import { type Claim, frameLine } from './finding.ts';

const CONTROL =
  /^(if|else|elif|elsif|unless|for|foreach|while|do|loop|switch|match|case|when|try|catch|except|finally|with|using|return)\b/;
const DECLARED = /\b(?:function\*?|def|fn|fun|func(?: \([^)]*\))?|sub|class|impl|module|const|let|var) +([\w$.]+)/;
/** The first string tells one route or test from the next. */
const CALLED = /[\w$.]+(?:<[^(]*>)?\s*(?:[:=]\s*(?:async\s*)?)?\((?:(["'`]).*?\1)?/;

const indentOf = (line: string) => line.search(/\S/);

/** The names of the declarations and callbacks around a line, innermost first. */
export function scopeOf(lines: readonly string[], line: number): string[] {
  const names: string[] = [];
  let depth = indentOf(lines.slice(line - 1).find((text) => text.trim()) ?? '');
  for (let at = line - 2; at >= 0 && depth > 0; at--) {
    const text = frameLine(lines[at] ?? '');
    // A comment, a brace or the end of a long signature opens nothing itself.
    if (indentOf(text) >= depth || !/^\s*[\w$]/.test(text)) continue;
    depth = indentOf(text);
    const name = DECLARED.exec(text)?.[1] ?? CALLED.exec(text)?.[0].replace(/\s*\($/, '');
    if (name && !CONTROL.test(text.trim())) names.push(name);
  }
  return names;
}

/** Wrapping code in a callback leaves it in its function. */
export function isSameScope(a: readonly string[], b: readonly string[]): boolean {
  const [fewer, more] = a.length < b.length ? [a, b] : [b, a];
  return fewer.length > 0 ? fewer.every((name) => more.includes(name)) : more.length === 0;
}

/** Whether the lines just above and below two citations agree, apart from the `names` of their functions. */
export function hasSameNeighbours(a: Claim, b: Claim, names: readonly string[]): boolean {
  const neighbours = ({ frame, startLine, endLine }: Claim) =>
    [startLine - 1, endLine + 1].map((line) =>
      names.reduce((text, name) => text.replace(name, ''), frame?.lines[line - frame.startLine]?.trim() ?? ''),
    );
  return neighbours(a).join('\n') === neighbours(b).join('\n');
}
