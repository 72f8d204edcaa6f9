// Secrets that secretlint's preset misses, or whose match there also covers the code around them. A mask must hold
// nothing but the secret: whatever it hides, no model reviews.
import { isNamedAsSource } from '../domain/paths.ts';

export interface SecretSpan {
  start: number;
  end: number;
  kind: string;
  /** The shape alone shows that this is a credential. */
  certain: boolean;
}

export const SECRET_NAME =
  /secret|token|passw(?:or)?d|passphrase|pwd|[_-]pass\b|(?:api|access|private|account|signing|encryption|auth)[_-]?key/i;
const PLACEHOLDER = /example|sample|dummy|fake|placeholder|change.?(me|this)|your[_-]|x{4}|\*{3}|\.{3}|^[$%<{]/i;

const ASSIGNED = String.raw`(?:${SECRET_NAME.source})(?:[_-]?(?:key|base|value))*["'\]]{0,2}(?:: ?\w{1,12})?[ \t]*(?::=|=>|[:=])[ \t]*`;

interface Pattern {
  kind: string;
  /** The first group is the secret. */
  regex: RegExp;
  certain?: true;
  accepts?: (value: string, path: string) => boolean;
}

/** Letters and digits mixed, and no identifier, address or file name. */
const looksRandom = (value: string) =>
  /\d/.test(value) &&
  /[a-z]/i.test(value) &&
  !/^[a-z]+:\/\/|^\.{0,2}\/|^[A-Z][A-Z\d]*(_[A-Z\d]+)+$|^[a-z]+\d{0,2}([._/:-][a-z]+\d{0,2})+$/.test(value);

const PATTERNS: Pattern[] = [
  { kind: 'AWS access key', regex: /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg, certain: true },
  // Browser and mobile apps ship these on purpose.
  { kind: 'Google API key', regex: /\b(AIza[\w-]{35})(?![\w-])/dg },
  { kind: 'API key', regex: /\b(sk-(?:ant|proj|or|svcacct)-[\w-]{24,}|sk-[A-Za-z0-9]{32,})/dg, accepts: looksRandom },
  { kind: 'signed token', regex: /(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,})/dg },
  { kind: 'authorization header', regex: /\b(?:Bearer|Basic) ([\w.~+/-]{20,}=*)/dg, accepts: looksRandom },
  {
    kind: 'password in a URL',
    regex: /[a-z]:\/\/[^\s:/@'"`]{0,100}:([^\s/@'"`(){}<>;]{4,200})@/dg,
    accepts: (value) => !/^(pass(word)?|secret|postgres|root|admin|guest|test)$/i.test(value),
  },
  {
    kind: 'password or token',
    regex: new RegExp(String.raw`${ASSIGNED}["'\x60]([^\s"'\x60(){}<>;]{8,500})["'\x60]`, 'dgi'),
    accepts: looksRandom,
  },
  {
    kind: 'password or token',
    regex: new RegExp(String.raw`${ASSIGNED}([\w+/=.~!@#%^*-]{8,500})(?=[\s;"']|$)`, 'dgi'),
    // In source code a bare word is a variable, except in a shell script.
    accepts: (value, path) => looksRandom(value) && (!isNamedAsSource(path) || /\.(ba|z)?sh$/.test(path)),
  },
];

export const isPlaceholder = (value: string): boolean => PLACEHOLDER.test(value);

export function findByPattern(text: string, path: string): SecretSpan[] {
  const spans = PATTERNS.flatMap(({ kind, regex, certain = false, accepts }) =>
    [...text.matchAll(regex)].flatMap((match) => {
      const [start, end] = match.indices?.[1] ?? [0, 0];
      const value = text.slice(start, end);
      return isPlaceholder(value) || accepts?.(value, path) === false ? [] : [{ start, end, kind, certain }];
    }),
  );
  return [...findPrivateKeys(text), ...spans];
}

const KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const MOST_KEY_BYTES = 20_000;
const MOST_KEY_GAP = 200;

/** The base64 runs after a PEM header, however the code around them quotes, indents or joins them. */
function findPrivateKeys(text: string): SecretSpan[] {
  return [...text.matchAll(KEY_HEADER)].flatMap((header) => {
    const offset = header.index + header[0].length;
    const [body = ''] = text.slice(offset, offset + MOST_KEY_BYTES).split('-----', 1);
    const runs: { start: number; end: number }[] = [];
    // The first alternative steps over `\n` escapes, whose letter is no part of the key.
    for (const { 1: run, index } of body.matchAll(/\\+[rn]|([A-Za-z0-9+/=]+)/g)) {
      const start = offset + index;
      const previous = runs.at(-1);
      if (start - (previous?.end ?? offset) > MOST_KEY_GAP) break;
      if (!run) continue;
      const followsFullLine = previous !== undefined && previous.end - previous.start >= 40;
      const isLastLine = followsFullLine && run.length % 4 === 0 && !/^[(.]/.test(body.slice(index + run.length));
      if (run.length >= 20 || isLastLine) runs.push({ start, end: start + run.length });
    }
    const certain = runs.reduce((bytes, run) => bytes + run.end - run.start, 0) >= 60;
    return runs.map((run) => ({ ...run, kind: 'private key', certain }));
  });
}
