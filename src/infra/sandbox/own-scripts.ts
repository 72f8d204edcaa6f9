import fs from 'node:fs';
import path from 'node:path';
import { maskText } from '../../secrets/mask.ts';
import { isWithin } from './folders.ts';

/** A script that someone wrote by hand is small. */
const MAX_BYTES = 65_536;
const checked = new Map<string, { version: string; masked?: string }>();

/** A folder on PATH that holds what the user put there, unlike that of an installed toolchain. */
function isOwn(folder: string, homes: string[]): boolean {
  const isInstalled = /\/(\.?bin|shims)$/.test(folder);
  const isUsual = (root: string) => ['bin', '.bin', '.local/bin'].some((name) => folder === path.join(root, name));
  return [...homes, '/usr/local'].some((root) => isUsual(root) || (!isInstalled && isWithin(folder, root)));
}

async function maskedText(file: string): Promise<string | undefined> {
  const { size, ctimeMs } = fs.statSync(file);
  if (size > MAX_BYTES) return undefined;
  const version = `${size} ${ctimeMs}`;
  if (checked.get(file)?.version !== version) {
    const text = fs.readFileSync(file, 'utf8');
    const masked = text.includes('\0') ? text : await maskText(text);
    checked.set(file, { version, masked: masked === text ? undefined : masked });
  }
  return checked.get(file)?.masked;
}

/** The user's own files on PATH that hold a secret, each with the text that a command may see. */
export async function maskOwnScripts(searchPath: string[], homes: string[]): Promise<Map<string, string>> {
  const scripts = new Map<string, string>();
  const visit = async (folder: string) => {
    // What we cannot read, the command cannot either.
    for (const entry of await fs.promises.readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const file = path.join(folder, entry.name);
      const masked = entry.isFile() && (await maskedText(file).catch(() => undefined));
      if (masked) scripts.set(file, masked);
    }
  };
  for (const folder of searchPath) if (isOwn(folder, homes)) await visit(folder);
  return scripts;
}
