import fs from 'node:fs';
import { foldersAbove } from '../../../domain/paths.ts';

/**
 * Untracked paths that are no part of the work, raw, with a slash after a folder that is left out whole. As ignore
 * patterns, each would be tried on every file.
 */
export class LeftOut {
  constructor(private readonly file: string) {}

  add(names: readonly string[]): void {
    const all = new Set([...this.read(), ...names]);
    fs.writeFileSync(this.file, [...all].join('\0'), 'latin1');
  }

  matcher(): (name: string) => boolean {
    const names = new Set(this.read());
    return (name) => names.has(name) || foldersAbove(name).some((folder) => names.has(`${folder}/`));
  }

  private read(): string[] {
    return fs.existsSync(this.file) ? fs.readFileSync(this.file, 'latin1').split('\0').filter(Boolean) : [];
  }
}
