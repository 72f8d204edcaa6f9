import { posix } from 'node:path';
import { isNamedAsSource } from '../domain/paths.ts';

const ENV_FILE = /^\.env([._-].+)?$|\.env$/i;
const TEMPLATE = /(^|[._-])(example|sample|template|dist|defaults?|schema)($|[._-])/i;
const KEY_FILE =
  /^(id_(rsa|dsa|ecdsa|ed25519)(_[\w-]+)?|[._]netrc|\.pgpass|\.pypirc|\.htpasswd|\.git-credentials)$|\.(pem|key|ppk|p8|p12|pfx|jks|keystore)$/i;

export function isEnvFile(path: string): boolean {
  const name = posix.basename(path);
  return ENV_FILE.test(name) && !TEMPLATE.test(name) && !isNamedAsSource(name);
}

export function isEnvTemplate(path: string): boolean {
  const name = posix.basename(path);
  return ENV_FILE.test(name) && TEMPLATE.test(name) && !isNamedAsSource(name);
}

/** Files that exist to hold secrets. No part of their content leaves the machine. */
export const isCredentialFile = (path: string): boolean =>
  isEnvFile(path) || KEY_FILE.test(posix.basename(path)) || /(^|\/)\.aws\/credentials$/.test(path);
