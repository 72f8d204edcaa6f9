// Tells a made-up value from a word. A mask must hold nothing but a secret: whatever it hides, no model reviews.

const PLACEHOLDER =
  /example|sample|dummy|fake|placeholder|change.?(me|this)|your[_-]|x{4}|\*{3}|\.{3}|^(\$[{(]|\$[A-Z_]+$|%\w+%|[<{[])/i;
/** An address, a path, a constant's name, or words with a number at most at their ends. */
const NAME_OR_PLACE =
  /^[a-z]+:\/\/|^(\.{0,2}|~)\/[\w.-]{1,16}[/.]|^[A-Z][A-Z\d]*(_[A-Z\d]+)+$|^[a-z]+\d{0,3}([._/:-][a-z]+\d{0,3})+$/;

export const isPlaceholder = (value: string): boolean => PLACEHOLDER.test(value);

/** Enough for a value that is assigned straight to a name such as `password`. */
export const mixesLettersAndDigits = (value: string): boolean =>
  /\d/.test(value) && /[a-z]/i.test(value) && !NAME_OR_PLACE.test(value);

/** Random text changes between capitals, small letters, digits and signs every other character. Words do so rarely. */
export function looksRandom(value: string): boolean {
  const runs = value.match(/[A-Z][a-z]{2,}|[A-Z]+|[a-z]+|\d+|[^A-Za-z\d_./-]/g)?.length ?? 0;
  const leastShare = /\d/.test(value) ? 0.3 : 0.42;
  return value.length >= 12 && /[a-z]/i.test(value) && runs / value.length >= leastShare && !NAME_OR_PLACE.test(value);
}
