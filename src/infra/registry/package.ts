import type { Blob } from '../git/blob-reader.ts';

export type Ecosystem = 'npm' | 'pypi' | 'go' | 'cargo';

/** One version of a package, as an untrusted lock file gives it. */
export interface PackageRelease {
  ecosystem: Ecosystem;
  name: string;
  version: string;
  /** As the ecosystem writes them: `sha512-BASE64`, `h1:BASE64`, or a SHA-256 in hexadecimal. One has to match. */
  checksums: string[];
  /** The registries and downloads that the lock names. They are compared with the user's, and never asked. */
  addresses: string[];
}

export interface PackageFiles {
  /** Where they were found, for a reader. */
  origin: string;
  /** By path in the package. Regular files only. */
  files: Map<string, () => Blob>;
}

/** Why a package cannot be shown. It quotes no address, since a registry's may hold a token. */
export class PackageUnavailable extends Error {}

const WORD = '[A-Za-z0-9_][\\w.~-]*';
const NAMES: Record<Ecosystem, RegExp> = {
  npm: new RegExp(`^(@${WORD}/)?${WORD}$`),
  pypi: new RegExp(`^${WORD}$`),
  go: new RegExp(`^${WORD}(/${WORD})*$`),
  cargo: /^\w[\w-]*$/,
};

/** Only such a name and version may become part of an address or a path. */
export const isWellFormed = ({ ecosystem, name, version }: PackageRelease): boolean =>
  name.length <= 214 && NAMES[ecosystem].test(name) && /^v?\d[\w.+!-]{0,127}$/.test(version);

export const pythonName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

/** `1.0` and `1.0.0` are one release. */
export const pythonVersion = (version: string): string =>
  version.toLowerCase().replace(/^v?(\d+(?:\.\d+)*?)(?:\.0+)*(?![.]?\d)/, '$1');

/** Go spells a capital as `!` and the small letter, for file systems that ignore case. */
export const goEscaped = (text: string): string => text.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
