// Tells a made-up value from a word. A mask must hold nothing but a secret: whatever it hides, no model reviews.
import { sum } from '../util/collections.ts';

const PLACEHOLDER =
  /example|sample|dummy|fake|placeholder|redacted|change.?(me|this|it)|your[_-]|x{4}|\*{3}|\.{3}|MASKED_SECRET/i;
/** A variable, a template or a format, which says where a value will come from. */
const REFERENCE =
  /^\$([A-Z\d_]+|[A-Za-z_]+\d?)$|^%.+%$|^%[A-Z]{4}|^<.*>$|^\[.*\]$|^\{.*\}$|[$#]\{|^\$\(|\$\([A-Z_]+\)|\{\{|\{[a-z_.]*\}|(^|\W)%([sdvq]\b|\()|%s$/;
/** An address, a path, a constant's name, or words with a number at most at their ends. */
const NAME_OR_PLACE =
  /^[a-z]+:\/\/|^(\.{0,2}|~)\/[\w.-]{1,16}[/.]|^[A-Z][A-Z\d]*(_[A-Z\d]+)+$|^[a-z]+\d{0,3}([._/:-][a-z]+\d{0,3})+$/;

/** For each letter from a to z, the letters that commonly follow it in English and in code. */
const FOLLOWERS =
  `bcdfgiklmnprstuvwxy aeijloruy acehiklortu adeilorsuy abcdefglmnpqrstvwxy aefilortuy aeghilnorsu aeiortu
  abcdefglmnoprstvxz aeosu aeis adefilostuy abeilmopsu acdefgiklnostuvy abcdfgiklmnoprstuvwx adehiloprstuy lu
  acdegiklmnorstuvy acehikloprstuwy acehilmoprstuy abcdefgilmnprst aeio aehinors aceipt lnpst aeio`.split(/\s+/);

/** A word of a name in any case style, or a number. */
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;

export const isPlaceholder = (value: string): boolean => PLACEHOLDER.test(value) || REFERENCE.test(value);

const isNameOrPlace = (value: string): boolean => NAME_OR_PLACE.test(value);

/** Enough for a value that is assigned straight to a name such as `password`. */
export const mixesLettersAndDigits = (value: string): boolean =>
  /\d/.test(value) && /[a-z]/i.test(value) && !isNameOrPlace(value);

/** Digests, commit ids and UUIDs look like this, and so do many keys. Only a name tells them apart. */
export const isHexadecimal = (value: string): boolean => /^[\da-f-]+$|^0x[\da-f_]+[ul]*$/i.test(value);

export function isWord(piece: string): boolean {
  const letters = piece.toLowerCase();
  if (!/^[a-z]{3,}$/.test(letters) || !/[aeiouy]/.test(letters)) return false;
  let rarePairs = 0;
  for (let at = 1; at < letters.length; at++)
    if (!FOLLOWERS[letters.charCodeAt(at - 1) - 97]?.includes(letters.charAt(at))) rarePairs++;
  return rarePairs <= (letters.length - 1) / 5;
}

/** An alphabet or a filler, such as `abcdef012345` or `aaaa0000`. */
function isPatterned(value: string): boolean {
  let steps = 0;
  for (let at = 1; at < value.length; at++) if (Math.abs(value.charCodeAt(at) - value.charCodeAt(at - 1)) <= 1) steps++;
  return steps > value.length * 0.6;
}

/** From 0, where all the letters spell words, to 1, where none do. */
export function randomnessOf(value: string): number {
  const pieces = (value.match(PIECE) ?? []).filter((piece) => !/^\d/.test(piece));
  const letters = sum(pieces.map(({ length }) => length));
  if (letters < 3 || isPatterned(value)) return 0;
  // Names with an odd word in them still change case far less often than random text does.
  if (!/\d/.test(value) && pieces.length > 1 && letters / pieces.length > 3.2) return 0;
  return isHexadecimal(value) ? 1 : 1 - sum(pieces.filter(isWord).map(({ length }) => length)) / letters;
}

/** Enough for a value that stands near a name such as `token`. */
export const looksRandom = (value: string): boolean =>
  value.length >= 12 &&
  /\d|[a-z][A-Z].*[a-z][A-Z]|^[a-z]{16,}$/.test(value) &&
  !isNameOrPlace(value) &&
  randomnessOf(value) >= 0.5;
