import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import type { AgentName } from '../../domain/model-name.ts';
import { parseJsonc } from '../../infra/config/jsonc.ts';
import type { Repository } from '../../infra/git/repository.ts';
import { isWithin } from '../../infra/sandbox/folders.ts';
import { findProgram } from '../../llm/agents/environment.ts';
import { assetPath } from '../../util/assets.ts';
import { CannotRun, messageOf } from '../../util/errors.ts';
import { writeWhole } from '../files.ts';
import { startWatching } from '../stop-hook/watch.ts';
import { type Registration, registrationFor, type SettingsEdit, valueAt } from './registration.ts';

export interface Registering {
  notes: string[];
  /** Gives the files that it changed. */
  write(): Promise<string[]>;
}

/** Works out every edit before any is made, so that one bad file leaves all as they were. */
export async function planRegistration(repository: Repository, agent: AgentName): Promise<Registering> {
  const { workTree } = repository;
  if (!workTree) throw new CannotRun("a bare repository has no place for an agent's settings");
  // npx and npm scripts put such a folder on PATH only while they run.
  const isOnPath = findProgram('counterproof', process.env)?.includes('/node_modules/.bin/') === false;
  const start = isOnPath ? ['counterproof'] : [process.execPath, assetPath('#dist/counterproof.js')];
  const { edits, note, hookSwitch } = registrationFor(agent, start);
  const changes: FileWrite[] = [];
  for (const edit of edits) changes.push(...(await planEdit({ ...repository, workTree }, edit)));
  const byPath = 'counterproof is not on PATH, so those files name this copy by its path. Do not commit them.';
  return {
    notes: [
      ...(changes.length === 0 ? [`${agent} is set up already.`] : [note, ...(isOnPath ? [] : [byPath])]),
      ...(hookSwitch ? noteOnSwitch(workTree, hookSwitch) : []),
    ],
    async write() {
      for (const { file, content } of changes) writeWhole(file, content);
      await startWatching(repository);
      return changes.map(({ file }) => (isWithin(file, workTree) ? path.relative(workTree, file) : file));
    },
  };
}

/** The switch stays as it is, since turning it would also start the hooks that it was set against. */
function noteOnSwitch(workTree: string, { files, path: keys, off }: NonNullable<Registration['hookSwitch']>): string[] {
  const valueIn = (name: string) => {
    try {
      const file = path.join(workTree, name);
      return fs.statSync(file).isFile()
        ? valueAt(parseJsonc(fs.readFileSync(file, 'utf8').trimStart()), keys)
        : undefined;
    } catch {
      return undefined;
    }
  };
  const name = files.find((one) => valueIn(one) !== undefined);
  return name && valueIn(name) === off
    ? [`The stop hook will not run while ${name} sets ${keys.join('.')} to ${off}.`]
    : [];
}

type RepositoryWithWorkTree = Repository & { workTree: string };
type FileWrite = { file: string; content: string };

async function planEdit(checkout: RepositoryWithWorkTree, { files, apply }: SettingsEdit): Promise<FileWrite[]> {
  let name = files.at(-1) as string;
  try {
    name = files.find((one) => entryAt(path.join(checkout.workTree, one))) ?? name;
    const file = await placeOf(checkout, name);
    if (entryAt(file)?.isFile() === false) throw new Error('it is not a file');
    const bytes = entryAt(file) ? fs.readFileSync(file) : Buffer.alloc(0);
    if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not saved as UTF-8');
    const [, mark = '', text = ''] = /^(\ufeff?)(.*)$/s.exec(bytes.toString()) ?? [];
    const edited = apply(text);
    return edited === text ? [] : [{ file, content: mark + edited }];
  } catch (error) {
    throw new CannotRun(`cannot add to ${name}: ${messageOf(error).split('\n')[0]}. Nothing was changed`);
  }
}

const entryAt = (file: string) => fs.lstatSync(file, { throwIfNoEntry: false });

/** Follows links. One that came with the repository could lead anywhere, so it has to stay among the project's files. */
async function placeOf({ git, workTree, commonDir }: RepositoryWithWorkTree, name: string): Promise<string> {
  let place = workTree;
  for (const part of name.split('/')) {
    place = path.join(place, part);
    if (!entryAt(place)?.isSymbolicLink()) continue;
    const link = path.relative(workTree, place);
    if (!fs.existsSync(place)) throw new Error(`${link} is a symbolic link that leads nowhere`);
    const isUsersOwn =
      !isWithin(place, workTree) || (await git.text(['ls-files', '--others', '-z', '--', link])) === `${link}\0`;
    place = fs.realpathSync.native(place);
    if (!isUsersOwn && (!isWithin(place, workTree) || isWithin(place, commonDir)))
      throw new Error(
        `${link} is a committed symbolic link that leaves the project, and init does not write through one`,
      );
  }
  return place;
}
