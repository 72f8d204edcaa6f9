// Lock files differ in syntax far more than in content, so one walk serves every format that is a tree.
import { posix } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';

export interface Locked {
  name: string;
  /** The package's own name, where the project may use it under another. */
  aliasOf?: string;
  version: string;
  /** Addresses and paths that it is fetched from. */
  sources: string[];
  checksums: string[];
  runsScripts?: boolean;
}

type LockTree = Record<string, unknown>;

const isTree = (value: unknown): value is LockTree => typeof value === 'object' && value !== null;
const text = (value: unknown) => (typeof value === 'string' ? value : undefined);

const SOURCE_KEY = /^(resolved|resolution|source|dist|locked|description|tarball|git|path|index|sdist|wheels)$/;
const CHECKSUM_KEY = /^(integrity|checksum|hash|hashes|sha256|shasum|narHash|contentHash)$/;
/** These list what a package asks for or says of itself, and not what is installed. */
const NOT_INSTALLED = /^(importers|workspaces|snapshots|specifiers|metadata|_meta|__metadata|extra|engines|funding)$/;
const NAME_AT_VERSION = /^\/?(@?[^@\s]+)@([^\s(]+)/;

/** Every string under `value`, with the key that holds it. */
function leaves(value: unknown, key: string): [key: string, text: string][] {
  if (!isTree(value)) return typeof value === 'string' ? [[key, value]] : [];
  return Object.entries(value).flatMap(([inner, child]) => leaves(child, Array.isArray(value) ? key : inner));
}

function lockedAt(key: string, node: LockTree): Locked | undefined {
  // Bun writes `[name@version, registry, details, checksum]`.
  const [, listedName, listedVersion] = (Array.isArray(node) && NAME_AT_VERSION.exec(text(node[0]) ?? '')) || [];
  if (listedName && listedVersion) {
    const rest = Object.values(node).flatMap((item, index) => (index > 0 && text(item)) || []);
    const isChecksum = (item: string) => /^sha\d+-/.test(item);
    const sources = rest.filter((item) => !isChecksum(item));
    return { name: listedName, version: listedVersion, sources, checksums: rest.filter(isChecksum) };
  }

  const installedAs = key.includes('node_modules/') ? key.replace(/.*node_modules\//, '') : undefined;
  const [, keyName, keyVersion] = NAME_AT_VERSION.exec(installedAs ?? key) ?? [];
  const pinned = isTree(node.locked) ? node.locked.rev : (node.ref ?? node.resolved);
  const version = text(node.version) ?? keyVersion ?? text(pinned);
  if (version === undefined || key === '') return undefined;
  const facts = Object.entries(node).flatMap(([field, value]) =>
    SOURCE_KEY.test(field) || CHECKSUM_KEY.test(field) || field === 'files' ? leaves(value, field) : [],
  );
  const isSource = ([field, value]: [string, string]) =>
    !CHECKSUM_KEY.test(field) && value !== version && !/^(description|file|type|name|upload.time)$/.test(field);
  return {
    name: installedAs ?? text(node.name) ?? keyName ?? key,
    aliasOf: installedAs && text(node.name),
    version,
    sources: facts.filter(isSource).map(([, value]) => value),
    checksums: facts.filter(([field]) => CHECKSUM_KEY.test(field)).map(([, value]) => value),
    runsScripts: node.hasInstallScript === true || node.requiresBuild === true,
  };
}

function walk(node: unknown, key: string, found: Locked[]): Locked[] {
  if (!isTree(node) || NOT_INSTALLED.test(key)) return found;
  const locked = lockedAt(key, node);
  if (locked) found.push(locked);
  // The first npm format nests packages under those that need them.
  const children = locked ? { dependencies: locked.sources.length > 0 && node.dependencies } : node;
  for (const [inner, child] of Object.entries(children)) {
    const isPackageName = /^(packages|dependencies|default|develop|nodes)$/.test(key) && NOT_INSTALLED.test(inner);
    walk(child, isPackageName ? `node_modules/${inner}` : inner, found);
  }
  return found;
}

const CHECKSUM = /\bh1:\S+|\bsha\d+[-=]\S+|\b[0-9a-f]{64}\b/g;
const LINE_FORMATS: [name: RegExp, entry: RegExp][] = [
  [/^go\.sum$/, /^(?<name>\S+) (?<version>v[^\s/]+)(?<rest>.*)/gm],
  [/^gradle\.lockfile$/, /^(?<name>[^\s:#]+:[^\s:]+):(?<version>[^\s=]+)=/gm],
  [/^mix\.lock$/, /^\s*"(?<name>[^"]+)": \{:\w+, (?::\w+|"[^"]*"), "(?<version>[^"]+)"(?<rest>.*)/gm],
  [/^podfile\.lock$/, /^ {2}- "?(?<name>\S+) \((?<version>\d[^)]*)\)/gm],
  [/^yarn\.lock$/, /^"?(?<name>@?[^@\s"]+)@.*:\n {2}version "(?<version>[^"]*)"(?<rest>(?:\n {2}\w.*)*)/gm],
];

function readLines(content: string, entry: RegExp): Locked[] {
  return [...content.matchAll(entry)].map(({ groups: { name = '', version = '', rest = '' } = {} }) => ({
    name,
    version,
    sources: rest.match(/(?:\b[\w+]+:\/\/|\bfile:|\bgit@)[^\s"]+/g) ?? [],
    checksums: rest.match(CHECKSUM) ?? [],
  }));
}

/** Bundler lists gems under the source that they share. */
const readGems = (content: string): Locked[] =>
  content.split(/\n(?=\S)/).flatMap((section) => {
    const sources = [...section.matchAll(/^ {2}(?:remote|revision): (.+)/gm)].map(([, source = '']) => source);
    return readLines(section, /^ {4}(?<name>\S+) \((?<version>[^)]+)\)/gm).map((gem) => ({ ...gem, sources }));
  });

/** `undefined` where the file does not parse. */
export function lockedPackages(path: string, content: string): Locked[] | undefined {
  const name = posix.basename(path).toLowerCase();
  if (name === 'gemfile.lock') return readGems(content);
  const entry = LINE_FORMATS.find(([format]) => format.test(name))?.[1];
  if (entry && !/^__metadata:/m.test(content)) return readLines(content, entry);
  try {
    if (/^(cargo|poetry|uv|pdm)\./.test(name)) return walk(parseToml(content), '', []);
    if (/^(pnpm|pubspec|yarn)/.test(name))
      return walk(parseYaml(content, { schema: 'failsafe', uniqueKeys: false, logLevel: 'error' }), '', []);
    // Bun leaves a comma after the last entry.
    return walk(JSON.parse(content.replace(/,(?=\n\s*[}\]])/g, '') || '{}'), '', []);
  } catch {
    return undefined;
  }
}
