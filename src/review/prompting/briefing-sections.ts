// Fits each part of a briefing into its share of the context.
import { groupBy, unique } from '../../util/collections.ts';
import { byteLength, clip, leadingLines, listSome, oneLine, quoted, showPath } from '../../util/text.ts';
import { namesChanged } from '../evidence/contact.ts';
import type { Guide } from '../evidence/guidance.ts';
import { type Investigation, symbolsIn } from '../evidence/investigation.ts';
import { contactsOf, excerptOf } from '../evidence/movement.ts';
import { relatedTests } from '../evidence/related-tests.ts';
import { staleLockOf } from '../evidence/stale-locks.ts';
import { type ChangedSymbol, qualifiedName } from '../evidence/symbols.ts';
import { pathsOf, renderDiff, split, type Unit, unitBytes } from '../evidence/units.ts';

export interface Fitted {
  text: string;
  /** What did not fit. */
  cuts: string[];
}

export function bullets(items: string[], maxBytes: number): string {
  const shown = leadingLines(items, maxBytes);
  const rest = items.length - shown.length;
  return [...shown, ...(rest > 0 ? [`and ${rest} more`] : [])].map((item) => `- ${item}`).join('\n');
}

/** Short guides are kept whole, and the long ones share what is left. */
export function fitGuides(all: Guide[], maxBytes: number): Fitted {
  const guides = all.filter(({ problem }) => !problem);
  let capacity = maxBytes;
  const fitted = new Map<Guide, string>();
  for (const guide of guides.toSorted((a, b) => a.text.length - b.text.length)) {
    const text = clip(guide.text, Math.max(0, Math.floor(capacity / (guides.length - fitted.size))));
    fitted.set(guide, text);
    capacity -= byteLength(text);
  }
  const isCut = (guide: Guide) => fitted.get(guide) !== guide.text;
  const blocks = guides.map(
    (guide) => `### ${guide.title}${isCut(guide) ? ' (its start only)' : ''}\n${quoted(fitted.get(guide) ?? '')}`,
  );
  const cuts = [
    ...all.flatMap(({ title, problem }) => (problem ? `all of ${title} (${problem})` : [])),
    ...guides.filter(isCut).map(({ title }) => `the end of ${title}`),
  ];
  return { text: blocks.join('\n\n'), cuts };
}

function describeSymbols(path: string, symbols: ChangedSymbol[]): string[] {
  const groups = [...groupBy(symbols, ({ change }) => change)].map(([change, group]) => {
    const names = group.map((symbol) => `\`${oneLine(qualifiedName(symbol))}\``);
    return `${change} ${listSome(names, 12)}`;
  });
  return symbols.length > 0 ? [`${showPath(path)}: ${groups.join('; ')}`] : [];
}

export const declarations = (investigation: Investigation, unit: Unit): string[] =>
  unit.flatMap((part) => describeSymbols(part.file.path, symbolsIn(investigation, part)));

/** A name that one push added and the next took away is in no diff, though carried code may use it. */
export const declarationsSince = ({ since }: Investigation, unit: Unit): string[] =>
  unique(unit.map(({ file }) => file.path)).flatMap((path) =>
    describeSymbols(path, since?.movement?.readable.get(path)?.found.symbols ?? []),
  );

/** The fixes that a unit's removed lines came from, and the files that it might have been expected to change. */
export async function historyNotes({ change, history }: Investigation, unit: Unit): Promise<string[]> {
  const paths = pathsOf(unit);
  const { fixes, companions } = await history();
  const isHere = ({ path }: { path: string }) => paths.includes(path);
  return [
    ...unique(unit.map(({ file }) => file)).flatMap((file) => {
      const lock = staleLockOf(change, file);
      return lock ? `${showPath(file.path)} changes dependencies, and ${showPath(lock)} is unchanged` : [];
    }),
    ...fixes
      .filter(isHere)
      .map(
        ({ path, lines, commit, date, message }) =>
          `${showPath(path)}: removed ${lines.length > 1 ? 'lines' : 'line'} ${listSome(lines.map(String), 6)} came from the fix ${commit.slice(0, 10)} (${date}). Does that case still work?\n${quoted(message)}`,
      ),
    ...companions
      .filter(isHere)
      .map(
        ({ path, missing, shared, total }) =>
          `${showPath(missing)} is unchanged, though it changed in ${shared} of ${total} recent commits to ${showPath(path)}`,
      ),
  ];
}

export async function testNotes(investigation: Investigation, unit: Unit): Promise<string[]> {
  const runs = await relatedTests(investigation, unique(unit.map(({ file }) => file)));
  return runs.map(({ paths, command }) => {
    const unnamed = paths.filter((path) => !command?.includes(path)).map(showPath);
    return [unnamed.join(', '), command && `\`${command}\``].filter(Boolean).join(': ');
  });
}

/** The diffs of what moved around a unit's files. Those that meet it by the most names come first. */
export function fitContacts({ change, files, since }: Investigation, unit: Unit, maxBytes: number): Fitted {
  const all = unique(unit.map(({ file }) => file)).flatMap((file) => {
    if (!since?.movement) return [];
    const { declares, removes } = namesChanged(file, files.get(file));
    return contactsOf(change, since.movement, file, [...declares, ...removes]);
  });
  const contacts = [...groupBy(all, ({ moved }) => moved)]
    .map(([moved, each]) => ({ moved, names: unique(each.flatMap(({ names }) => names)) }))
    .sort((a, b) => b.names.length - a.names.length);

  const fitted = { parts: [] as Unit, cuts: [] as string[] };
  contacts.forEach((contact, index) => {
    const capacity = maxBytes - unitBytes(fitted.parts);
    const share = Math.max(Math.min(capacity, 2000), Math.floor(capacity / (contacts.length - index)));
    const [shown, ...rest] = capacity > 500 ? split(excerptOf(contact, share), share) : [];
    if (shown) fitted.parts.push(shown);
    if (!shown || rest.length > 0) fitted.cuts.push(`what moved in ${showPath(contact.moved.part.file.path)}`);
  });
  return { text: renderDiff(fitted.parts), cuts: fitted.cuts };
}
