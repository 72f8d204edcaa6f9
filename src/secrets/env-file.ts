import { isEnvFile } from './credential-files.ts';
import type { Secret } from './mask.ts';
import { isPlaceholder, SECRET_NAME } from './patterns.ts';

const SETTING = /^\s*(?:export\s+)?([\w.-]+)\s*=\s*["']?([^\s"']{6,})/;
const NO_SECRET = /^(true|false|null|none|password|secret|postgres|\d+[smhd]?|https?:\/\/[^@]*|\.{0,2}\/.*)$/i;
const ABOUT_A_SECRET = /PUBLIC|PUBLISHABLE|_(URL|URI|PATH|FILE|NAME|ID|TYPE|HEADER|ALGORITHM|TTL|EXPIRY)$/i;

/** In an environment file, a name such as `DB_PASSWORD` is enough to mark its value as a secret. */
export function findEnvSecrets(text: string, path: string): Secret[] {
  if (!isEnvFile(path)) return [];
  return text.split('\n').flatMap((line, index) => {
    const [, name = '', value = ''] = SETTING.exec(line) ?? [];
    const isSecretName = (SECRET_NAME.test(name) || /_KEY$/i.test(name)) && !ABOUT_A_SECRET.test(name);
    if (!isSecretName || NO_SECRET.test(value) || isPlaceholder(value)) return [];
    return [{ line: index + 1, kind: `value for ${name}`, certain: true, value }];
  });
}
