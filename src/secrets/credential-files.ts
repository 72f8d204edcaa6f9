import { posix } from 'node:path';
import { isNamedAsSource, isSample, isTest, kindOf } from '../domain/paths.ts';

const ENV_FILE = /^\.env([._-].+)?$|\.env$/i;
const TEMPLATE = /(^|[._-])(example|sample|template|dist|defaults?|schema)($|[._-])/i;
const KEY_FILE =
  /^(id_(rsa|dsa|ecdsa|ed25519)(_[\w-]+)?|[._]netrc|\.pgpass|\.pypirc|\.htpasswd|\.git-credentials)$|\.(pem|key|ppk|p8|p12|pfx|jks|keystore)$/i;

function envKindOf(path: string): 'real' | 'template' | undefined {
  const name = posix.basename(path);
  if (!ENV_FILE.test(name) || isNamedAsSource(name)) return undefined;
  return TEMPLATE.test(name) ? 'template' : 'real';
}

export const isEnvFile = (path: string): boolean => envKindOf(path) === 'real';
export const isEnvTemplate = (path: string): boolean => envKindOf(path) === 'template';

/** Files that exist to hold secrets. No part of their content leaves the machine. */
export const isCredentialFile = (path: string): boolean =>
  isEnvFile(path) || KEY_FILE.test(posix.basename(path)) || /(^|\/)\.aws\/credentials$/.test(path);

const SETTINGS_FILE =
  /(^|\/)(\.(npmrc|envrc)|(app|local_)?(config|settings|secrets?|credentials|database|application|(docker-)?compose|values)([.-][\w.-]+)?\.\w+|[^/]+\.tfvars)$/i;

/** Files that often hold a secret among other things. They are shown, masked. */
export const isSettingsFile = (path: string): boolean =>
  SETTINGS_FILE.test(path) && kindOf(path) !== 'prose' && !isTest(path) && !isSample(path);

const SETTING_OR_KEY_LINE = /^(export\s+)?[\w.-]+\s*=|-----|^[\w+/=]+["']?$/;
const SUBSTITUTION_OR_CALL = /\$\(|`|^[^=]*\w\(|=\s*[\w.]+\(.*\)|\|\s*\w*sh\b/;

/** Whether a file with a credential file's name holds commands. Its name must not spare those a review. */
export function holdsCode(text: string, path: string): boolean {
  if (text.startsWith('#!')) return true;
  // A key store's bytes spell anything by chance.
  if (text.includes('\ufffd') && !envKindOf(path)) return false;
  const lines = text.split('\n').map((line) => line.trim());
  const isCommand = (line: string) =>
    SUBSTITUTION_OR_CALL.test(line) || (envKindOf(path) && !SETTING_OR_KEY_LINE.test(line));
  return lines.some((line) => /^[^#]/.test(line) && isCommand(line));
}
