import { posix } from 'node:path';
import { isNamedAsSource } from '../domain/paths.ts';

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
