// Some hosted registries take the token as a folder of the address, and lock files repeat it for every package.
import { isLockFile } from '../domain/paths.ts';
import { isHexadecimal, looksRandom } from './randomness.ts';
import type { SecretSpan } from './span.ts';

const ADDRESS = /:\/\/[^\s"',?#]+/g;
/** A folder that `/-/` follows is an npm package's name. */
const FOLDER = /(?<=\/(\w+\/)?)[\w-]{12,}(?=\/(?!-\/)|$)/g;

/** A folder of hexadecimal digits is a commit or a digest, unless the folder above says otherwise. */
const isToken = (folder: string, above = '') =>
  /^(auth|t|token)\/$/.test(above)
    ? /\d/.test(folder) && looksRandom(folder)
    : !isHexadecimal(folder) && /[A-Z].*[A-Z]|^[a-z\d]{16,}$/.test(folder) && looksRandom(folder);

export function findInRegistryAddresses(text: string, path: string): SecretSpan[] {
  if (!isLockFile(path)) return [];
  return [...text.matchAll(ADDRESS)].flatMap((address) =>
    [...address[0].matchAll(FOLDER)].flatMap(({ 0: folder, 1: above, index }) => {
      const start = address.index + index;
      const span = { start, end: start + folder.length, kind: 'token in a URL', certain: false, maskOnly: true };
      return isToken(folder, above) ? span : [];
    }),
  );
}
