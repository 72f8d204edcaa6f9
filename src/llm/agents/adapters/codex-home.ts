// What Codex has on disk: the little of it that a pass keeps, and what has to be turned off one by one.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { CannotRun } from '../../../util/errors.ts';
import { type AgentSetup, readOwnSettings, words } from './adapter.ts';

/** All that is kept of the user's config.toml: who answers, and how to sign in there. */
const LOGIN_KEYS = /^(model|model_provider|model_reasoning_effort|(openai|chatgpt)_base_url|cli_auth_\w+|forced_\w+)$/;

const texts = z.record(z.string(), z.string()).optional();
const provider = z.looseObject({
  env_key: words,
  experimental_bearer_token: words,
  http_headers: texts,
  env_http_headers: texts,
});
const ownConfig = z.looseObject({ model_provider: words, model_providers: z.record(z.string(), provider).optional() });

const homeOf = (env: NodeJS.ProcessEnv) => env.HOME || os.homedir();
const codexHome = (env: NodeJS.ProcessEnv) => env.CODEX_HOME || path.join(homeOf(env), '.codex');

/** Anyone on the machine can read a process's arguments, so a provider's secrets go by way of the environment. */
export function loginOf({ pass, userEnv }: AgentSetup): { config: object; env: NodeJS.ProcessEnv } {
  const file = path.join(codexHome(userEnv), 'config.toml');
  const own = readOwnSettings(file, (text) => ownConfig.parse(parse(text))) ?? {};
  const config = {
    ...(userEnv.OPENAI_BASE_URL && { openai_base_url: userEnv.OPENAI_BASE_URL }),
    ...Object.fromEntries(Object.entries(own).filter(([key]) => LOGIN_KEYS.test(key))),
  };
  const { model_provider: name = '' } = own;
  const chosen = own.model_providers?.[name];
  if (!chosen) return { config, env: {} };

  const { experimental_bearer_token: token, http_headers, ...rest } = chosen;
  const named = [rest.env_key ?? [], Object.values(rest.env_http_headers ?? {})].flat();
  const env = Object.fromEntries(named.map((variable) => [variable, userEnv[variable]]));
  const hide = (value: string) => {
    const variable = `COUNTERPROOF_SECRET_${Object.keys(env).length}`;
    env[variable] = value;
    return variable;
  };
  if (token) rest.env_key ??= hide(token);
  const headers = Object.entries({ ...http_headers, 'x-counterproof-pass': pass });
  if (rest.base_url)
    rest.env_http_headers = {
      ...Object.fromEntries(headers.map(([header, value]) => [header, hide(value)])),
      ...rest.env_http_headers,
    };
  return { config: { ...config, model_providers: { [name]: rest } }, env };
}

const MAX_SKILL_FOLDERS = 20_000;

/** Each SKILL.md that Codex could find, by its real path. */
export function skillsOf({ folder, userEnv }: AgentSetup): string[] {
  const folders = new Set<string>();
  const skills = new Set<string>();
  const visit = (file: string) => {
    if (!fs.existsSync(file)) return;
    if (fs.statSync(file).isDirectory()) folders.add(fs.realpathSync(file));
    else if (path.basename(file) === 'SKILL.md') skills.add(fs.realpathSync(file));
  };
  const roots = [
    `${folder}/.agents`,
    `${folder}/.codex`,
    `${homeOf(userEnv)}/.agents`,
    codexHome(userEnv),
    '/etc/codex',
  ];
  for (const root of roots) visit(path.join(root, 'skills'));
  for (const found of folders) {
    if (folders.size > MAX_SKILL_FOLDERS)
      throw new CannotRun(`Codex's skills are too many to turn off, around ${found}`);
    for (const name of fs.readdirSync(found)) if (!name.startsWith('.')) visit(path.join(found, name));
  }
  return [...skills];
}
