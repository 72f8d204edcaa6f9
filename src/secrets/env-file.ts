import { isEnvFile } from './credential-files.ts';
import type { Secret } from './mask.ts';
import { secretLikelihood } from './named-values.ts';
import { isPlaceholder, looksRandom, mixesLettersAndDigits } from './randomness.ts';

const SETTING = /^\s*(?:export\s+)?([\w.-]+)\s*=\s*["']?([^\s"']{6,})/;
/** Says where a secret is, or holds it encrypted. */
const REFERENCE = /^([a-z+]+:\/\/|\.{0,2}\/|encrypted:|vault:|arn:|ENC[[(])/;
const ABOUT_A_SECRET =
  /PUBLIC|PUBLISHABLE|^(VITE|REACT_APP)_|_(URL|URI|PATH|FILE|NAME|ID|TYPE|HEADER|ALGORITHM|TTL|EXPIRY)$/i;

/** In an environment file, a name such as `DB_PASSWORD` is enough to mark its value as a secret. */
export function findEnvSecrets(text: string, path: string): Secret[] {
  if (!isEnvFile(path)) return [];
  return text.split('\n').flatMap((line, index) => {
    const [, name = '', value = ''] = SETTING.exec(line) ?? [];
    const likelihood = secretLikelihood(name);
    if (!likelihood || ABOUT_A_SECRET.test(name) || REFERENCE.test(value) || isPlaceholder(value)) return [];
    const certain =
      looksRandom(value) || (likelihood === 'likely' && value.length >= 8 && mixesLettersAndDigits(value));
    return [{ line: index + 1, kind: `value for ${name}`, certain, value }];
  });
}
