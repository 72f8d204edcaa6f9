import { posix } from 'node:path';
import { isTest } from '../../domain/paths.ts';
import { languageOf } from '../../infra/syntax/parser.ts';
import { compareText, groupBy } from '../../util/collections.ts';
import type { Investigation } from './investigation.ts';
import { searchName } from './names.ts';
import { type Part, unitBytes } from './units.ts';

type FileLink = [Part, Part];

/**
 * Gathers parts that are best read together, the closest ties first, into groups of at most `mostBytes`. A folder is
 * too weak a tie for parts whose `needs` differ.
 */
export function groupRelated(
  parts: readonly Part[],
  investigation: Investigation,
  maxBytes: number,
  needsOf: (part: Part) => string,
): Part[][] {
  const ordered = parts.toSorted((a, b) => compareText(a.file.path, b.file.path));
  const groups = new Map(ordered.map((part) => [part, { parts: [part], bytes: unitBytes([part]) }]));
  const links = [
    ...testLinks(ordered),
    ...useLinks(ordered, investigation),
    ...[...groupBy(ordered, needsOf).values()].flatMap(folderLinks),
  ];
  for (const [one, other] of links) {
    const [kept, merged] = [groups.get(one), groups.get(other)];
    if (!kept || !merged || kept === merged || kept.bytes + merged.bytes > maxBytes) continue;
    kept.bytes += merged.bytes;
    for (const part of merged.parts) {
      kept.parts.push(part);
      groups.set(part, kept);
    }
  }
  return [...new Set(groups.values())].map((group) => group.parts);
}

/** `total.test.ts`, `test_total.py`, `TotalTest.java` and `total.h` all come to `total`. */
const stemOf = ({ file }: Part) =>
  posix
    .basename(file.path)
    .replace(/\..*/, '')
    .replace(/^test_|[_-](test|spec)s?$|Tests?$/, '')
    .toLowerCase();

const folderOf = ({ file }: Part) => posix.dirname(file.path);

function testLinks(parts: Part[]): FileLink[] {
  const isSubject = ({ file }: Part) => !isTest(file.path);
  return [...groupBy(parts, stemOf).values()].flatMap((namesakes) => {
    const subjects = namesakes.filter(isSubject);
    const byFolder = new Map(subjects.map((part) => [folderOf(part), part]));
    return namesakes.flatMap((part): FileLink[] => {
      const subject = byFolder.get(folderOf(part)) ?? (subjects.length === 1 ? subjects[0] : undefined);
      return subject ? [[subject, part]] : [];
    });
  });
}

/** A file with those that it imports, and with the only one that declares a name that it calls. */
function useLinks(parts: Part[], { change, files }: Investigation): FileLink[] {
  const byPath = new Map(parts.map((part) => [part.file.path, part]));
  const declarers = groupBy(
    [...byPath.values()].flatMap((part) => files.get(part.file)?.symbols.map((symbol) => ({ part, symbol })) ?? []),
    ({ symbol }) => searchName(symbol),
  );
  return [...byPath.values()].flatMap((part) => {
    const { path, after } = part.file;
    const { outline, calls = [], isScanned } = files.get(part.file) ?? {};
    const modules = languageOf(path)?.modules;
    const imports = isScanned ? modules?.sketchImports?.(after?.text ?? '') : modules && outline?.imports;
    const used =
      imports?.map(({ specifier }) => byPath.get(change.head.resolve(specifier, path) ?? '')) ??
      calls
        .filter(({ change }) => change !== 'removed')
        .map(({ name }) => (declarers.get(name)?.length === 1 ? declarers.get(name)?.[0]?.part : undefined));
    return [...new Set(used)].flatMap((other): FileLink[] => (other ? [[other, part]] : []));
  });
}

const folderLinks = (parts: Part[]): FileLink[] =>
  [...groupBy(parts, folderOf).values()].flatMap((neighbours) =>
    neighbours.slice(1).map((part, index): FileLink => [neighbours[index] ?? part, part]),
  );
