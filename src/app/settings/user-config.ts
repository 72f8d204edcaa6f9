import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseDocument } from 'yaml';
import { parseConfig } from '../../infra/config/parse.ts';
import { userConfig } from '../../infra/config/schema.ts';
import type { Layer } from '../../infra/config/settings.ts';

export function userConfigPath(): string {
  const { XDG_CONFIG_HOME = '' } = process.env;
  const folder = path.isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : path.join(os.homedir(), '.config');
  return path.join(folder, 'counterproof', 'config.yml');
}

const readIfThere = (file: string) => (fs.existsSync(file) ? fs.readFileSync(file) : Buffer.alloc(0));

export const readUserConfig = (): Layer => parseConfig(userConfig, readIfThere(userConfigPath()), userConfigPath());

/** Keeps the file's other settings and comments. A file that does not parse is left as it is. */
export function saveUserSettings(settings: [path: string[], value: string][]): void {
  const { values } = readUserConfig();
  const named = userConfigPath();
  // It may be a link into a folder of dotfiles.
  const file = fs.existsSync(named) ? fs.realpathSync(named) : named;
  const document = parseDocument(new TextDecoder().decode(readIfThere(file)));
  for (const [keys, value] of settings) {
    if (keys[0] === 'endpoints' && !values.endpoints) document.set('endpoints', document.createNode({}));
    document.setIn(keys, value);
  }
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const draft = `${file}.${process.pid}`;
  fs.writeFileSync(draft, document.toString(), { mode: 0o600 });
  fs.renameSync(draft, file);
}
