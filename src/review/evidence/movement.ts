// What moved between the head of an earlier review and this one.
import type { Revisions } from '../../domain/revisions.ts';
import { type Change, type ChangedFile, changedLines } from './change.ts';
import { type Target, targetOf, User } from './contact.ts';
import { diffRows } from './diff-rows.ts';
import type { Listing } from './listing.ts';
import { namesOf, spells } from './names.ts';
import { type FileSymbols, findAllSymbols } from './symbols.ts';
import { type Part, unitBytes } from './units.ts';

const CONTEXT_ROWS = 8;

export interface MovedFile {
  /** Its diff from the earlier head. */
  part: Part;
  found: FileSymbols;
  target: Target;
  /** `base`: the base changed it under the patch. `outside`: it is no part of what is reviewed. */
  cause: 'patch' | 'base' | 'outside';
  user?: User;
}

export interface Movement {
  files: ChangedFile[];
  /** Those that a model may be shown, by path. */
  readable: Map<string, MovedFile>;
}

/** `listing` runs from the earlier head to this one. */
export async function analyseMovement(change: Change, listing: Listing, earlier: Revisions): Promise<Movement> {
  const [moved, oldBase] = await Promise.all([change.alongside(listing), change.objects.entries(earlier.mergeBase)]);
  const inChange = new Map(change.listed.map((file) => [file.path, file]));
  const readable = [...(await findAllSymbols(moved))].map(([file, found]): [string, MovedFile] => {
    const listed = inChange.get(file.path);
    const isBaseMoved = oldBase.get(listed?.before?.path ?? file.path)?.id !== listed?.before?.id;
    const cause = !listed || change.isExcluded(file.path) ? 'outside' : isBaseMoved ? 'base' : 'patch';
    const part = { file, rows: diffRows(file, found.outline), isWhole: true };
    const shown = part.rows.map(({ text }) => text);
    const user = cause === 'outside' ? new User(change, file.path, file.after?.lines ?? [], shown) : undefined;
    return [file.path, { part, found, target: targetOf(file, found), cause, user }];
  });
  return { files: moved.files, readable: new Map(readable) };
}

export interface Contact {
  moved: MovedFile;
  /** The names through which it meets the changed file. */
  names: string[];
}

export const movedOutside = ({ readable }: Movement): MovedFile[] =>
  [...readable.values()].filter(({ cause }) => cause === 'outside');

/** What moved around a changed file and may bear on it: what it uses, what uses it, and its own base. */
export function contactsOf(change: Change, movement: Movement, file: ChangedFile, names: readonly string[]): Contact[] {
  const own = movement.readable.get(file.path);
  const contacts: Contact[] = own?.cause === 'base' ? [{ moved: own, names: [] }] : [];
  const outside = movedOutside(movement);
  if (outside.length === 0 || file.skipped) return contacts;

  const user = new User(change, file.path, [...(file.after?.lines ?? []), ...changedLines(file, 'base')]);
  const target = { paths: namesOf(file), names };
  for (const moved of outside) {
    const ties = [...user.tiesTo(moved.target), ...(moved.user?.tiesTo(target) ?? [])];
    if (ties.length > 0) contacts.push({ moved, names: ties });
  }
  return contacts;
}

/** A moved file's diff, cut down to the places of contact where it is too long. */
export function excerptOf({ moved: { part, found }, names }: Contact, maxBytes: number): Part {
  if (unitBytes([part]) <= maxBytes || names.length === 0) return part;
  const homes = found.symbols.filter(({ name, change }) => change !== 'removed' && names.includes(name));
  const wanted = new Set<number>();
  part.rows.forEach(({ mark, line, text }, index) => {
    const isInHome = mark !== '-' && homes.some(({ startLine, endLine }) => startLine <= line && line <= endLine);
    if (!isInHome && !names.some((name) => spells(text, name))) return;
    for (let near = index - CONTEXT_ROWS; near <= index + CONTEXT_ROWS; near++) wanted.add(near);
  });
  const rows = part.rows.flatMap((row, index) => {
    if (!wanted.has(index)) return [];
    return wanted.has(index - 1) || row.mark === '@' ? [row] : [{ ...row, mark: '@' as const, text: '' }, row];
  });
  return rows.length > 0 ? { ...part, rows, isWhole: false } : part;
}
