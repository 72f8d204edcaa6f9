import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { assetPath } from '../domain/assets.ts';
import { CannotRun, messageOf } from '../domain/errors.ts';
import type { AgentName } from '../domain/model-name.ts';
import { findProgram } from '../headless/environment.ts';
import { type Edit, registrationFor } from '../mcp/registration.ts';

export interface Registering {
  notes: string[];
  /** Gives the files that it changed. */
  write(): string[];
}

/** Works out every edit before any is made, so that one bad file leaves all as they were. */
export function planRegistration(workTree: string | undefined, agent: AgentName): Registering {
  if (!workTree) throw new CannotRun("a bare repository has no place for an agent's settings");
  // npx and npm scripts put such a folder on PATH only while they run.
  const isOnPath = findProgram('counterproof', process.env)?.includes('/node_modules/.bin/') === false;
  const start = isOnPath ? ['counterproof'] : [process.execPath, assetPath('#dist/counterproof.js')];
  const { edits, note } = registrationFor(agent, start);
  const changes = edits.flatMap((edit) => planEdit(workTree, edit) ?? []);
  const byPath = 'counterproof is not on PATH, so those files name this copy by its path. Do not commit them.';
  return {
    notes: changes.length === 0 ? [`${agent} is set up already.`] : [note, ...(isOnPath ? [] : [byPath])],
    write: () =>
      changes.map(({ name, content }) => {
        replace(path.join(workTree, name), content);
        return name;
      }),
  };
}

function planEdit(workTree: string, { files, apply }: Edit): { name: string; content: string } | undefined {
  let name = files.at(-1) as string;
  const entry = (file: string) => fs.lstatSync(path.join(workTree, file), { throwIfNoEntry: false });
  try {
    name = files.find(entry) ?? name;
    // A checkout can hold a link that leads anywhere.
    const link = [path.dirname(name), name].find((file) => entry(file)?.isSymbolicLink());
    if (link) throw new Error(`${link} is a symbolic link, and init does not write through one`);
    const bytes = entry(name) ? fs.readFileSync(path.join(workTree, name)) : Buffer.alloc(0);
    if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not saved as UTF-8');
    const [, mark = '', text = ''] = /^(\ufeff?)(.*)$/s.exec(bytes.toString()) ?? [];
    const edited = apply(text);
    return edited === text ? undefined : { name, content: mark + edited };
  } catch (error) {
    throw new CannotRun(`cannot add to ${name}: ${messageOf(error).split('\n')[0]}. Nothing was changed`);
  }
}

function replace(file: string, content: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const draft = `${file}.${process.pid}`;
  fs.writeFileSync(draft, content, { flag: 'wx', mode: fs.statSync(file, { throwIfNoEntry: false })?.mode });
  fs.renameSync(draft, file);
}
