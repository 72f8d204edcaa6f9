import { visible } from '../domain/text.ts';

/** Text that is markup already. Only `html` makes it. */
export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | false | undefined | Part[];

function spell(part: Part): string {
  if (Array.isArray(part)) return part.map(spell).join('');
  if (part instanceof Markup) return part.text;
  if (part === false || part === undefined) return '';
  return visible(String(part)).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** A template whose values are escaped, unless they are markup themselves. */
export const html = (pieces: TemplateStringsArray, ...parts: Part[]): Markup =>
  new Markup(pieces.map((piece, index) => piece + spell(parts[index])).join(''));
