import { compareText, groupBy, unique } from '../../../util/collections.ts';
import { clip, count, listSome, oneLine } from '../../../util/text.ts';
import { type ChangedFile, changedLines } from '../change.ts';
import { type Locked, lockedPackages } from './packages.ts';

/** Only packages that come from the usual places are ever left out. */
const MAX_ORDINARY = 150;
const ORIGIN = /\b[a-z][a-z+]{1,20}:\/\/[^\s/"',]+/gi;
const PUBLIC_REGISTRY =
  /^(registry\+|sparse\+)?https:\/\/(registry\.(npmjs\.org|yarnpkg\.com)|pypi\.org|files\.pythonhosted\.org|rubygems\.org|index\.crates\.io|github\.com\/rust-lang\/crates\.io-index|pub\.dev)(\/|$)/;

const originsIn = (text: string) => unique(text.match(ORIGIN) ?? []);
const versionsOf = (packages: Locked[]) => unique(packages.map(({ version }) => version)).sort(compareText);
const sourcesOf = (packages: Locked[]) => unique(packages.flatMap(({ sources }) => sources));

/** What a lock file's change does to packages and their sources, the unusual first. Empty where it does nothing to them. */
export function summariseLock(file: ChangedFile): string[] {
  const [before, after] = [file.before, file.after].map((side) =>
    lockedPackages(file.path, side?.lines.join('\n') ?? ''),
  );
  const knownOrigins = new Set(originsIn(file.before?.text ?? ''));
  const added = changedLines(file, 'head');
  const newOrigins = originsIn(added.join('\n')).filter((origin) => !knownOrigins.has(origin));

  const [old, current] = [groupBy(before ?? [], ({ name }) => name), groupBy(after ?? [], ({ name }) => name)];
  const mirrors = mirrorsIn(after ?? []);
  const changes = unique(after ? [...old.keys(), ...current.keys()] : [])
    .sort(compareText)
    .flatMap((name) => describe(name, old.get(name) ?? [], current.get(name) ?? [], mirrors) ?? []);
  const byKind = groupBy(changes, ({ isUnusual }) => isUnusual);
  const ordinary = (byKind.get(false) ?? []).map(({ text }) => text);
  const rest = ordinary.slice(MAX_ORDINARY).length;
  const isUnparsed = !after || (after.length === 0 && newOrigins.length > 0);
  const addressLines = isUnparsed ? added.filter((line) => line.includes('://')) : [];
  const lines = [
    ...(isUnparsed ? ['its packages could not be made out, so these are the added lines that hold an address:'] : []),
    ...addressLines.slice(0, MAX_ORDINARY),
    ...(addressLines.length > MAX_ORDINARY ? [`and ${count(addressLines.length - MAX_ORDINARY, 'more line')}`] : []),
    ...(byKind.get(true) ?? []).map(({ text }) => text),
    ...ordinary.slice(0, MAX_ORDINARY),
    ...(rest > 0 ? [`and ${count(rest, 'more package')}, removed or from their old source or the usual registry`] : []),
  ].map((line) => clip(oneLine(line), 600));
  return newOrigins.length > 0
    ? [oneLine(`new addresses: ${newOrigins.map((origin) => clip(origin, 600)).join(', ')}`), ...lines]
    : lines;
}

/** An address that serves most packages is the project's own registry, and is named once if it is new. */
function mirrorsIn(packages: Locked[]): Set<string> {
  const origins = packages.flatMap(({ sources }) => originsIn(sources.join(' ')));
  const isMirror = ([origin, uses]: [string, string[]]) =>
    uses.length >= Math.max(20, packages.length / 2) && !/git/.test(origin);
  return new Set([...groupBy(origins, (origin) => origin)].filter(isMirror).map(([origin]) => origin));
}

function describe(
  name: string,
  old: Locked[],
  current: Locked[],
  mirrors: Set<string>,
): { text: string; isUnusual: boolean } | undefined {
  const [olds, news] = [versionsOf(old), versionsOf(current)];
  const only = (these: string[], others: string[]) =>
    listSome(
      these.filter((one) => !others.includes(one)),
      4,
    );
  const [was, is] = [only(olds, news), only(news, olds)];
  if (current.length === 0) return { text: `removed ${name} ${was}`, isUnusual: false };

  // A new version changes its own address, and that says nothing more.
  const shapesOf = (packages: Locked[]) =>
    packages.flatMap(({ sources, version }) =>
      sources.map((source) => ({ source, shape: source.replaceAll(version, '*').replace(/(?<=tgz)#.*/, '') })),
    );
  const oldShapes = new Set(shapesOf(old).map(({ shape }) => shape));
  const newSources = unique(shapesOf(current).flatMap(({ source, shape }) => (oldShapes.has(shape) ? [] : source)));
  const isUsual = (source: string) =>
    source.startsWith(`${name}@npm:`) ||
    ((PUBLIC_REGISTRY.test(source) || mirrors.has(originsIn(source)[0] ?? '')) &&
      (!source.includes('/-/') || source.includes(`/${name}/-/`)));
  const wasElsewhere = !sourcesOf(old).every(isUsual);
  const isMoved = (source: string) => !isUsual(source) || wasElsewhere || !is;
  const telling = newSources.filter(isMoved);

  const checksumsAt = (packages: Locked[], version: string) =>
    packages.filter((one) => one.version === version).flatMap(({ checksums }) => checksums);
  const isTampered = versionsOf(current).some((version) => {
    const now = checksumsAt(current, version);
    return checksumsAt(old, version).some((checksum) => !now.includes(checksum));
  });
  const gainsScripts = current.some(({ runsScripts }) => runsScripts) && !old.some(({ runsScripts }) => runsScripts);
  const remarks = [
    ...(telling.length > 0 ? [`from ${listSome(telling, 3)}`] : []),
    ...(telling.length > 0 && sourcesOf(old).length > 0 ? [`was from ${listSome(sourcesOf(old), 1)}`] : []),
    ...(isTampered ? ['the checksum changed or went, at the same version'] : []),
    ...(gainsScripts ? ['runs an install script'] : []),
  ];
  if (!was && !is && remarks.length === 0) return undefined;
  return {
    text: [headline(name, was, is, listSome(news, 4)), ...remarks].join('; '),
    isUnusual: isTampered || gainsScripts || !telling.every(isUsual),
  };
}

/** `was` and `is` are the versions that went and came. Several may be installed side by side. */
function headline(name: string, was: string, is: string, all: string): string {
  if (was && is) return `changed ${name} ${was} -> ${is}`;
  if (was || is) return `${is ? 'added' : 'removed'} ${name} ${is || was}`;
  return `changed ${name} ${all}`;
}
