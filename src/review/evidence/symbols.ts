import { holds, type LineRange, overlaps, type Side } from '../../domain/citation.ts';
import { isTest, kindOf } from '../../domain/paths.ts';
import { type Call, type Declaration, enclosing, type Outline } from '../../infra/syntax/outline.ts';
import { languageOf } from '../../infra/syntax/parser.ts';
import { routeOfFile } from '../../infra/syntax/routes.ts';
import { scanOutline } from '../../infra/syntax/scan.ts';
import { countLeading, groupBy, sum } from '../../util/collections.ts';
import { type Change, type ChangedFile, changedLines, changedRanges, distanceToEdit, isAddedLine } from './change.ts';
import { isDistinctive, moduleName } from './names.ts';
import { isRegular } from './revision.ts';
import type { SourceFile } from './source-file.ts';
import { type Write, writesIn } from './writes.ts';

export interface ChangedSymbol extends Declaration {
  /** A removed one has its lines in the base. */
  change: 'added' | 'altered' | 'removed';
}

export interface ChangedCall extends Call {
  /** A removed one has its line in the base. */
  change: 'added' | 'removed' | 'kept';
  /** In lines, from the nearest edit. */
  distance: number;
  /** The word before the dot, where there is one. */
  receiver?: string;
}

export interface FileSymbols {
  outline?: Outline;
  symbols: ChangedSymbol[];
  /** What the changed lines call, and the other lines of the functions that changed. */
  calls: ChangedCall[];
  /** What the changed lines write, but for variables that the file's top level does not declare. */
  sharedWrites: Write[];
  writes: Write[];
  /** Why this file's symbols may be wrong or missing. */
  gap?: string;
  /** Its outline was made from its words, and not by parsing. */
  isScanned: boolean;
  /** Names that it offered to importers and no longer does. The module's own stands for a default or a `*`. */
  lostExports: string[];
}

export const qualifiedName = ({ owner, name, kind }: Declaration): string =>
  owner && kind !== 'route' ? `${owner.name}.${name}` : name;

/** Past this, parsing would take longer than all else that a review does. */
const MAX_PARSED_BYTES = 1_000_000;
/** A long function calls far more than its edit bears on, and in C a misparsed one runs to the end of the file. */
const NEAR_LINES = 60;

/** For each file that a model is to read. */
export async function findAllSymbols(change: Change): Promise<Map<ChangedFile, FileSymbols>> {
  const files = change.files.filter(({ skipped }) => !skipped);
  const sources = files.filter(({ path }) => languageOf(path));
  const isLarge = sum(sources.map(({ before, after }) => (before?.size ?? 0) + (after?.size ?? 0))) > MAX_PARSED_BYTES;
  const found = files.map(
    async (file) => [file, await findSymbols(change, file, isLarge && canBeScanned(file))] as const,
  );
  return new Map(await Promise.all(found));
}

/** No unchanged code calls a test or a new file, and a deleted module is reached only through its top-level names. */
function canBeScanned({ path, before, after }: ChangedFile): boolean {
  const language = languageOf(path);
  return (
    language !== undefined && (isTest(path) || !before || (!after && language.modules?.exportedNames !== undefined))
  );
}

async function findSymbols(change: Change, file: ChangedFile, isScanned: boolean): Promise<FileSymbols> {
  const outlineIn = (side: Side, { path, lines }: SourceFile) =>
    isScanned ? scanOutline(lines) : change[side].outline(path);
  const [before, after] = await Promise.all([
    file.before && losesLines(file) ? outlineIn('base', file.before) : undefined,
    file.after && outlineIn('head', file.after),
  ]);
  const symbols = [...compare(file, before, after), ...fileRoute(file)];
  const writes = after && !isTest(file.path) ? writesIn(file) : [];
  // The uses of one whose own declaration changed are found like any symbol's.
  const isGlobal = (name: string) =>
    after?.declarations.some((one) => one.name === name && one.kind === 'constant') &&
    !symbols.some((one) => one.name === name);
  return {
    outline: after,
    symbols,
    calls: [...callsAtHead(file, symbols, after), ...removedCalls(file, before, after)],
    writes,
    sharedWrites: writes.filter(({ kind, name }) => kind !== 'variable' || isGlobal(name)),
    isScanned,
    lostExports: lostExports(file, before, after),
    gap: gapIn(file, file.after ? after : before),
  };
}

function receiverOf({ name, line, isQualified }: Call, source?: SourceFile): string | undefined {
  const text = (isQualified && source?.lines[line - 1]) || '';
  const at = Math.max(...['.', '->', '::'].map((mark) => text.indexOf(mark + name)));
  return /(\w+)(?:(?<=super)\(\)|\?)?$/.exec(text.slice(Math.max(0, at - 60), Math.max(0, at)))?.[1];
}

function callsAtHead(file: ChangedFile, symbols: ChangedSymbol[], after?: Outline): ChangedCall[] {
  const altered = symbols.filter(
    ({ change, kind }) => change === 'altered' && (kind === 'function' || kind === 'method'),
  );
  const isInTest = isTest(file.path);
  return (after?.calls ?? []).flatMap((call): ChangedCall | [] => {
    const { name, line, isQualified } = call;
    // A test's method calls are mostly matchers, which thousands of lines spell.
    if (isInTest && isQualified && (!isDistinctive(name) || /^(to|assert|mock)[A-Z_]/.test(name))) return [];
    const [isAdded, distance] = [isAddedLine(file, line), distanceToEdit(file, line)];
    if (!isAdded && !(distance <= NEAR_LINES && altered.some((symbol) => holds(symbol, line)))) return [];
    const change = isAdded ? 'added' : 'kept';
    // A spread would make each of a large change's many calls twice the size.
    return { name, line, isQualified, distance, change, receiver: receiverOf(call, file.after) };
  });
}

/** The calls on removed lines that no added line makes again. */
function removedCalls(file: ChangedFile, before?: Outline, after?: Outline): ChangedCall[] {
  if (!before || !after || isTest(file.path)) return [];
  const ranges = changedRanges(file, 'base');
  const isRemoved = (line: number) => {
    const range = ranges[countLeading(ranges, ({ startLine }) => startLine <= line) - 1];
    return range && holds(range, line);
  };
  const again = new Set(after.calls.filter(({ line }) => isAddedLine(file, line)).map(({ name }) => name));
  return before.calls
    .filter(({ name, line }) => isRemoved(line) && !again.has(name))
    .map((call) => ({ ...call, distance: 0, change: 'removed', receiver: receiverOf(call, file.before) }));
}

function lostExports({ path }: ChangedFile, before?: Outline, after?: Outline): string[] {
  const [old, current] = [before?.exports, after?.exports];
  if (!old || !current) return [];
  const lost = [...old.names].filter((name) => !current.names.has(name));
  const isUnnamed = lost.includes('default') || old.allFrom.some((from) => !current.allFrom.includes(from));
  return [...lost.filter((name) => name !== 'default'), ...(isUnnamed ? [moduleName(path)] : [])];
}

const OPENS_COMMENT = /\/\*(?!\*)(?!.*\*\/)|^\s*("""|''')\s*$|^=begin/;

/** Where nothing is removed or commented out, the old version declared whatever is not on an added line. */
export const losesLines = (file: ChangedFile): boolean =>
  file.kind !== 'modified' ||
  file.edits.some(({ oldCount }) => oldCount > 0) ||
  changedLines(file, 'head').some((line) => OPENS_COMMENT.test(line));

function fileRoute({ path, before, after }: ChangedFile): ChangedSymbol[] {
  const name = routeOfFile(before?.path ?? path);
  const change = !before ? 'added' : before.path === after?.path ? 'altered' : 'removed';
  return name
    ? [{ name, kind: 'route', change, nameLine: 1, startLine: 1, endLine: (after ?? before)?.lines.length ?? 1 }]
    : [];
}

function compare(file: ChangedFile, before?: Outline, after?: Outline): ChangedSymbol[] {
  const byName = (outline?: Outline) => groupBy(outline?.declarations ?? [], qualifiedName);
  const [old, current] = [byName(before), byName(after)];
  const [touchedBefore, touchedAfter] = [touched(file, 'base', before), touched(file, 'head', after)];

  const present = [...current].flatMap(([name, versions]): ChangedSymbol[] => {
    const lostLines = old.get(name)?.some((version) => touchedBefore.has(version));
    const declaration = versions.find((version) => touchedAfter.has(version)) ?? (lostLines ? versions[0] : undefined);
    const existed = before ? old.has(name) : versions.some(({ nameLine }) => !isAddedLine(file, nameLine));
    return declaration ? [{ ...declaration, change: existed ? 'altered' : 'added' }] : [];
  });
  const gone = [...old].flatMap(([name, [declaration]]): ChangedSymbol[] =>
    declaration && !current.has(name) ? [{ ...declaration, change: 'removed' }] : [],
  );
  return [...gone, ...present];
}

/** A changed line touches the function around it, and a type only where it is in none of the type's methods. */
function touched(file: ChangedFile, side: Side, outline?: Outline): Set<Declaration> {
  const lines = (side === 'head' ? file.after : file.before)?.lines ?? [];
  if (!file.before || !file.after) return new Set(outline?.declarations);
  const found = new Set<Declaration>();
  for (const range of changedRanges(file, side)) {
    const near = outline && { ...outline, declarations: outline.declarations.filter((one) => overlaps(one, range)) };
    for (const declaration of near?.declarations ?? []) {
      if (declaration.kind !== 'type' || holdsOwnLine(declaration, range, lines, near)) found.add(declaration);
    }
  }
  return found;
}

function holdsOwnLine(type: Declaration, range: LineRange, lines: string[], outline?: Outline): boolean {
  for (let line = Math.max(type.startLine, range.startLine); line <= Math.min(type.endLine, range.endLine); line++) {
    const holder = enclosing(outline, line);
    const isOwn = holder === type || (holder?.kind === 'constant' && holder.owner === type);
    if (line === type.nameLine || (isOwn && lines[line - 1]?.trim())) return true;
  }
  return false;
}

function gapIn(file: ChangedFile, outline?: Outline): string | undefined {
  const source = file.after ?? file.before;
  if (!source || kindOf(file.path) !== 'code' || !isRegular(source)) return undefined;
  if (!languageOf(file.path)) return 'no grammar for its language';
  if (!outline) return 'too large or too deeply nested to parse';
  // Grammars reject some valid code, so only an error where the change is counts.
  const edited = file.edits.map(({ newStart, newCount }) => ({
    startLine: newStart - 1,
    endLine: newStart + newCount,
  }));
  const isBroken = file.after && outline.errors.some((error) => edited.some((range) => overlaps(error, range)));
  return isBroken ? 'the changed lines did not parse' : undefined;
}
