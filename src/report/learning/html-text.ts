import { visible } from '../../util/text.ts';

/** Text that is markup already. Only `html` makes it. */
export class Markup {
  constructor(readonly text: string) {}
}

type MarkupPart = Markup | string | number | false | undefined | MarkupPart[];

function spell(part: MarkupPart): string {
  if (Array.isArray(part)) return part.map(spell).join('');
  if (part instanceof Markup) return part.text;
  if (part === false || part === undefined) return '';
  return visible(String(part)).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** A template whose values are escaped, unless they are markup themselves. */
export const html = (pieces: TemplateStringsArray, ...parts: MarkupPart[]): Markup =>
  new Markup(pieces.map((piece, index) => piece + spell(parts[index])).join(''));
