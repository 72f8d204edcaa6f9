import { styleText } from 'node:util';
import { splitLines, visible } from '../util/text.ts';

export type Style = Parameters<typeof styleText>[0];
export type Paint = (style: Style, text: string) => string;

export const painter =
  (color: boolean): Paint =>
  (style, text) =>
    color ? styleText(style, text, { validateStream: false }) : text;

/** Text that can neither steer a terminal nor, at the start of a line of a CI log, be taken for a runner's command. */
export const inert = (text: string): string =>
  visible(text)
    .replace(/^(\s*):(?=:)/gm, '$1:\u200b')
    .replace(/##(?=(vso)?\[)/gi, '#\u200b#');

/** Breaks long lines at spaces, and keeps the text's own breaks and indentation. */
export function wrap(text: string, width: number): string[] {
  const pieces = new RegExp(`\\s*\\S.{0,${width - 1}}(?=\\s|$)|\\s*\\S+`, 'g');
  const lines = visible(text)
    .split('\n')
    .flatMap((line) => line.match(pieces)?.map((piece, index) => (index > 0 ? piece.trimStart() : piece)) ?? ['']);
  return lines.map(inert);
}

export interface Screen {
  color: boolean;
  columns: number;
}

/** Text that fits the screen, within what is easy to read. */
export const indented = (text: string, { columns }: Screen, indent: number): string[] =>
  wrap(text, Math.max(40, Math.min(columns, 110) - indent)).map((line) => ' '.repeat(indent) + line);

/** The end of a command's output. */
export const lastLines = (output: string): string[] =>
  splitLines(output)
    .slice(-40)
    .map((line) => `  ${inert(line)}`);

/** Blocks of lines with an empty line between them. One with no lines is left out. */
export function joinBlocks(blocks: string[][]): string {
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}
