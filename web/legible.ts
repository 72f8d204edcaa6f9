import { count, visible } from '../src/util/text.ts';

/** A browser draws nothing for these, so two names or two lines that differ can look the same. */
const BLANK = /\p{Default_Ignorable_Code_Point}/gu;
/** Emoji and several scripts need these after a character of their own. */
const JOINERS = '\u200c\u200d\ufe0e\ufe0f';
/** Accents pile up without end, over the lines above, and no line can break among them. */
const PILED = /(?<=\p{M}{5})\p{M}+/gu;

const spelled = (char: string) => `<U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`;

/** Spells out the characters that hide, reorder or cover others. */
export const legible = (text: string): string =>
  visible(text)
    .replace(BLANK, (char, at, all) => (JOINERS.includes(char) && all.charCodeAt(at - 1) > 127 ? char : spelled(char)))
    .replace(PILED, (rest) => `<${count([...rest].length, 'more accent')}>`);
