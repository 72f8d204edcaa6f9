// Finds machine-made secrets in any syntax, by judging every token of a text. A token is spared for what it is.
import { isLockFile, isSample, isTest } from '../domain/paths.ts';
import { memoize } from '../util/collections.ts';
import { kindOfName } from './credential-names.ts';
import { isHexadecimal, isPlaceholder, isWord, looksRandom, randomnessOf } from './randomness.ts';
import type { SecretSpan } from './span.ts';

/** Starts after an escape such as `\n` or `%3D`, and after a short flag such as `-p`. */
const TOKEN = /\\[a-z]|\[[\d;]+m|%[\dA-F]{2}|(?<![^\s"'])-[a-zA-Z]|([A-Za-z\d+/_][\w+/-]{11,}(?:={1,2}(?![\w=]))?)/g;
/** How far before a token a name still speaks of it. */
const REACH = 80;
/** Longer ones with no name are data, such as an image. */
const MAX_UNNAMED_LENGTH = 128;
const MIN_UNNAMED_LENGTH = 16;
/** With its algorithm in front, or in base32, as in a content address. */
const DIGEST = /^(sha\d+|md5)[-/]|(^|\/)[a-z2-7]{56,}($|\/)/;
/** Zero bytes in encoded data. */
const PADDING = 'AAAAA';
const NOT_SECRET =
  /(\b(sha\d+|md5|h1|integrity|etag|nonce|boundary|commit|rev|ssh-\w+|base64)|checksum|digest|hash|fingerprint|pub(lic)?_?key)["']?[\s:="'-]{1,6}$|\w\/[\w.-]+@$/i;

export function findRandomTokens(text: string, path: string): SecretSpan[] {
  const [isLock, holdsVectors] = [isLockFile(path), isTest(path) || isSample(path)];
  // Most tokens are names, which recur.
  const randomPartOf = memoize((whole: string) => {
    if (!/\d|[a-z][A-Z]/.test(whole) || DIGEST.test(whole) || (holdsVectors && whole.includes(PADDING))) return null;
    const part = withoutOuterWords(whole);
    return looksRandom(whole.slice(...part)) && !isPlaceholder(whole) ? part : null;
  });
  const spans: SecretSpan[] = [];
  for (const { 1: whole, index } of text.matchAll(TOKEN)) {
    const part = whole && randomPartOf(whole);
    if (!part) continue;
    const [start, end] = [index + part[0], index + part[1]];
    const token = text.slice(start, end);
    if (isCode(text, start, end)) continue;

    const before = text.slice(Math.max(0, start - REACH), start).replace(/.*\n/s, '');
    if (NOT_SECRET.test(before.slice(0, Math.max(0, before.length - (start - index))))) continue;
    // A lock file is package names and digests, apart from the parameters of its addresses.
    const context = isLock ? (/(?:[?&]|%3F|%26)([\w-]+)(?:=|%3D)$/i.exec(before)?.[1] ?? '') : before;
    const isNamed = (context.match(/[\w-]+/g) ?? []).slice(holdsVectors ? -2 : -5).some((name) => {
      const kind = kindOfName(name);
      // Any map has a `key`, and tests are full of signatures.
      return kind === 'related' ? isLock || !(holdsVectors || /^keys?$/.test(name)) : kind;
    });
    const isSecret = isNamed
      ? isUnbroken(token) || (isHexadecimal(token) && token.length >= 20)
      : !isLock &&
        isSecretAlone(token) &&
        !isInEncodedBlock(text, start, end) &&
        !(holdsVectors && isBase64(text, start, end));
    if (isSecret)
      spans.push({ ...withRestOfPassword(text, start, end), kind: 'token', certain: false, maskOnly: true });
  }
  return spans;
}

/** Leaves out the words of a path or a prefix, as in `api/hooks/…` and `live_…`. */
function withoutOuterWords(token: string): [number, number] {
  const isPlain = (part: string) => /^v?\d{0,2}$/.test(part) || (/^([A-Z]?[a-z]+|[A-Z]+)$/.test(part) && isWord(part));
  const parts = [...token.matchAll(/[^/_-]+/g)];
  const [first, last] = [parts.findIndex(([part]) => !isPlain(part)), parts.findLastIndex(([part]) => !isPlain(part))];
  const [from, to] = [first > 0 || token.startsWith('//') ? (parts[first]?.index ?? 0) : 0, parts[last + 1]?.index];
  return [from, to ? to - 1 : token.length];
}

/** A call, or a file's name. */
const isCode = (text: string, start: number, end: number) =>
  /^(\w*\(|[\w/-]*\.(?:[a-z]{1,4}|woff2)\b(?![.@]))/.test(text.slice(end, end + 40)) && end - start < 64;

/** Abbreviations spell no words either, but names keep them in short parts of one case: `TLS_ECDHE_RSA_AES128`. */
function isUnbroken(token: string): boolean {
  const parts = token.split(/[/_+-]/);
  const switches = (part: string) => part.match(/[a-z](?=[A-Z\d])|\d(?=[A-Za-z])|[A-Z](?=\d)/g)?.length ?? 0;
  const long = parts.filter((part) => part.length >= 8 && !(isHexadecimal(part) && part.length < 12));
  const joined = long.join('-');
  return joined.length >= token.length * 0.45 && switches(joined) >= 3 && randomnessOf(joined) >= 0.5;
}

function isSecretAlone(token: string): boolean {
  const rest = token.replace(/(^|[/_-])[a-z]?[\da-f]{7,}(?![a-z\d])/gi, '');
  if (rest.length < MIN_UNNAMED_LENGTH || token.length > MAX_UNNAMED_LENGTH || isHexadecimal(token)) return false;
  if (token.includes(PADDING)) return false;
  // Coordinates, as in a drawing.
  if (token.replace(/[a-z]{2,}/gi, '').length > token.length * 0.85) return false;
  // Encoded text may be code, which a reviewer has to see.
  const decoded = Buffer.from(token, 'base64').toString('latin1');
  if (/^[\s!-~]+$/.test(decoded) && !/^[\w.@-]+:\S+$/.test(decoded)) return false;
  return isUnbroken(rest) && randomnessOf(rest) >= (rest.length >= 22 ? 0.5 : 0.75);
}

const isBase64 = (text: string, start: number, end: number) =>
  /[+/=]/.test(text.slice(start, end)) || /^%(2B|2F|3D)/.test(text.slice(end, end + 3));

/** One of the lines of a certificate or of other wrapped data. Private keys have a rule of their own. */
const isInEncodedBlock = (text: string, start: number, end: number) =>
  /(^|[\s"'])[A-Za-z\d+/]{56,}[\s"'+,\\]*(\\[rn]["'+,\s]*)*\n[\s"'#*]*[\w+/]*$/.test(
    text.slice(Math.max(0, start - 160), start),
  ) ||
  (end - start >= 44 &&
    /^[\w+/]*(\\[rn]|["'+,\\ ])*\r?\n[\s"'#*]*[A-Za-z\d+/]{20,}=*[\s"'\\]/.test(text.slice(end, end + 160)));

/** Punctuation splits a password into tokens. It is masked from quote to quote, or as far as its signs reach. */
function withRestOfPassword(text: string, start: number, end: number): { start: number; end: number } {
  const [before, after] = [text.slice(Math.max(0, start - 17), start), text.slice(end, end + 17)];
  const quoted = [/(?<=["'])[\w!@#$%^&*~]*$/.exec(before), /^[\w!@#$%^&*~]*(?=["'])/.exec(after)];
  const [head, tail] = quoted.every(Boolean)
    ? quoted
    : [/(?<! -)\w[\w!$^]*[!$^]$/.exec(before), /^[!$^][\w!$^]*/.exec(after)];
  return { start: start - (head?.[0].length ?? 0), end: end + (tail?.[0].length ?? 0) };
}
