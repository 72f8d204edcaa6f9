import { isEnvFile } from './credential-files.ts';
import { kindOfName } from './credential-names.ts';
import type { Secret } from './mask.ts';
import { isPlaceholder, looksRandom, mixesLettersAndDigits } from './randomness.ts';

const SETTING = /^\s*(?:export\s+)?([\w.-]+)\s*=\s*["']?([^\s"']{6,})/;
/** Says where a secret is, or holds it encrypted. */
const REFERENCE = /^([a-z+]+:\/\/|\.{0,2}\/|encrypted:|vault:|arn:|ENC[[(])/;
const ABOUT_A_SECRET =
  /PUBLIC|PUBLISHABLE|^(VITE|REACT_APP)_|_(URL|URI|PATH|FILE|NAME|ID|TYPE|HEADER|ALGORITHM|TTL|EXPIRY)$/i;

/** In an environment file, a name such as `DB_PASSWORD` is enough to mark its value as a secret, and so is a random value. */
export function findEnvSecrets(text: string, path: string): Secret[] {
  if (!isEnvFile(path)) return findLastFields(text, path);
  return text.split('\n').flatMap((line, index) => {
    const [, name = '', value = ''] = SETTING.exec(line) ?? [];
    if (ABOUT_A_SECRET.test(name) || REFERENCE.test(value) || isPlaceholder(value)) return [];
    const kind = kindOfName(name);
    const isNamed = kind === 'password' || kind === 'token';
    const isReported = isNamed || /[A-Z\d]_KEY$/.test(name);
    if (!isReported && !looksRandom(value)) return [];
    const certain =
      isReported && (looksRandom(value) || (isNamed && value.length >= 8 && mixesLettersAndDigits(value)));
    return [{ line: index + 1, kind: `value for ${name}`, certain, maskOnly: !isReported, value }];
  });
}

/** A line of `.pgpass` ends in a password, and a file such as `master.key` is nothing but a key. */
function findLastFields(text: string, path: string): Secret[] {
  const lines = text.trimEnd().split('\n');
  if (lines.length > 1 && !path.endsWith('.pgpass')) return [];
  return lines.flatMap((line, index) => {
    const value = /[\s:]([!-9;-~]{6,200})$/.exec(` ${line.trim()}`)?.[1];
    return value ? { line: index + 1, kind: 'password or token', certain: false, maskOnly: true, value } : [];
  });
}
