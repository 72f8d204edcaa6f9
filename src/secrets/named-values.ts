// Languages have too many ways to assign a value to list them, so this looks at the values that follow a telling name.
import { isLockFile, isNamedAsSource } from '../domain/paths.ts';
import { isPlaceholder, looksRandom, mixesLettersAndDigits } from './randomness.ts';
import type { SecretSpan } from './span.ts';

const SECRET_WORDS = /^(secret|token|pass|password|passwd|passphrase|pwd|credential|apikey|auth|identified)s?$/;
const KEY_KINDS = /^(api|access|private|account|signing|encryption|master|license|app|client)$/;
// After `a/` or `@` the word is part of a path or a package.
const NAME = /(?<![\w@-]|\w\/)[\w-]{0,40}?(?:secret|token|pass|pwd|credential|key|auth|identified)[\w-]{0,40}/gi;
const ASSIGNS = /^["'\]]{0,2}\s*(?:(?:(?::\s?&?\w{1,12}\s*)?=|:=|=>|[:>,(])\s*["'`]?|["'`])$/;
const QUOTED = /(?<![\w"'`])[bruL@]?(["'`])([^\s"'`]{8,500})\1/dg;
const BARE = /(?<=[\s=:>])()([\w+/=.~!@#%^*-]{8,500})(?=[\s;,&<"'`]|$)/dg;
const QUERY_VALUE = /^=()([\w+/=.~%-]{8,500})(?=[&#"'`\s]|$)/dg;
/** Yarn also writes an address percent-encoded inside another. */
const QUERY_PARAMETER = /(?:[?&;]|%3F|%26)([\w-]{1,40})(?:=|%3D)((?:(?!%26)[\w+/=.~%-]){8,2000})/dgi;
const SIGNS_AN_ADDRESS = /(^|[_-])(key|sig|signature|jwt)$/i;
const REACH = 600;

const wordsOfName = (name: string): string[] =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);

/** `DB_PASSWORD` and `apiKey` are. `TOKENIZER` is not, and `STORAGE_KEY` only may be. */
export function secretLikelihood(name: string): 'likely' | 'possible' | undefined {
  const words = wordsOfName(name);
  const isKey = (word: string, index: number) => word === 'key' && KEY_KINDS.test(words[index - 1] ?? '');
  if (
    words.some(
      (word, index) => SECRET_WORDS.test(word) || /(password|secret|requirepass)$/.test(word) || isKey(word, index),
    )
  )
    return 'likely';
  return /[A-Z\d]_KEY$/.test(name) ? 'possible' : undefined;
}

export function findNamedValues(text: string, path: string): SecretSpan[] {
  // A lock file is package names and digests, apart from its addresses.
  if (isLockFile(path)) return findInQueries(text);
  // In source code a bare word is a variable, except in a shell script.
  const allowsBare = !isNamedAsSource(path) || /\.(ba|z)?sh$/.test(path);
  return [...text.matchAll(NAME)].flatMap(({ 0: name, index }) => {
    const likelihood = secretLikelihood(name);
    if (!likelihood) return [];
    const offset = index + name.length;
    const scope = scopeAfter(text, offset);
    const isInQuery = /[?&;]/.test(text[index - 1] ?? '');
    const patterns = [QUOTED, ...(allowsBare ? [BARE] : []), ...(isInQuery ? [QUERY_VALUE] : [])];

    return patterns.flatMap((pattern) =>
      [...scope.matchAll(pattern)].flatMap(({ 2: value = '', indices }) => {
        const [start, end] = indices?.[2] ?? [0, 0];
        const isAssigned = likelihood === 'likely' && ASSIGNS.test(scope.slice(0, start)) && !/[(){}<>;]/.test(value);
        const isSecret = ((isAssigned && mixesLettersAndDigits(value)) || looksRandom(value)) && !mayBeCode(value);
        return isSecret && !isPlaceholder(value)
          ? { start: offset + start, end: offset + end, kind: 'password or token', certain: false }
          : [];
      }),
    );
  });
}

function findInQueries(text: string): SecretSpan[] {
  return [...text.matchAll(QUERY_PARAMETER)].flatMap(({ 1: name = '', 2: value = '', indices }) => {
    const [start, end] = indices?.[2] ?? [0, 0];
    const isNamed = secretLikelihood(name) !== undefined || SIGNS_AN_ADDRESS.test(name);
    const isSecret = isNamed && (mixesLettersAndDigits(value) || looksRandom(value)) && !isPlaceholder(value);
    return isSecret ? { start, end, kind: 'password or token', certain: false } : [];
  });
}

/** The rest of the line, and the next one where the value has yet to come. */
function scopeAfter(text: string, offset: number): string {
  const [line = '', next = ''] = text.slice(offset, offset + REACH).split('\n', 2);
  const isOpen = /([=(,|]|[>|]-?)\s*$/.test(line) || /^\s*value:/.test(next);
  return isOpen ? `${line}\n${next}` : line;
}

/** An interpolation, a regular expression, a format, a flag, a version, a digest, or what stands between two other strings. */
const mayBeCode = (value: string) =>
  /[{}]|\\[\w.]|\[\w-\w|%[sdv]\b|^[,;)|&\]:]|^[+/].*[.(),]|@v?\d|^[v^~>=]*\d+\.\d|^--?\w+=|^sha\d+[-:]|^\d{4}-\d\d-/.test(
    value,
  );
