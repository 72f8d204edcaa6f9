import { isUtf8 } from 'node:buffer';

export const MODES = { file: '100644', executable: '100755', symlink: '120000', submodule: '160000' } as const;

export interface Entry {
  path: string;
  mode: string;
  id: string;
}

/** Takes a name read as Latin-1. One that is not UTF-8 is spelled with `\xNN`, so that no two names collide. */
export function decodePath(name: string): string {
  if (!/[\x80-\xff\\]/.test(name)) return name;
  // A name may itself read like such a spelling.
  const raw = name.replace(/\\(?=x([89a-f][0-9a-f]|5c))/g, '\\x5c');
  const bytes = Buffer.from(raw, 'latin1');
  return isUtf8(bytes)
    ? bytes.toString()
    : raw.replace(/[\x80-\xff]/g, (char) => `\\x${char.charCodeAt(0).toString(16)}`);
}

/** Reads `git ls-tree -r -z`. */
export function parseTree(output: Buffer): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const [, mode = '', id = '', raw = ''] of output.toString('latin1').matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)) {
    const path = decodePath(raw);
    entries.set(path, { path, mode, id });
  }
  return entries;
}
