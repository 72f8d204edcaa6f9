import { createHash } from 'node:crypto';
import type { ArchiveFiles } from './archives.ts';

const sha256 = (bytes: Buffer) => createHash('sha256').update(bytes).digest('hex');

/** Takes a SHA-256 in hexadecimal, or npm's `ALGORITHM-BASE64`. */
export function hasChecksum(archive: Buffer, checksum: string): boolean {
  const [, algorithm, digest] = /^(sha(?:1|256|384|512))-(.+)/.exec(checksum) ?? [];
  return algorithm ? createHash(algorithm).update(archive).digest('base64') === digest : sha256(archive) === checksum;
}

/** The `h1:` of go.sum, which covers the names and contents of a module's files: golang.org/x/mod/sumdb/dirhash. */
export function goChecksum(files: ArchiveFiles): string {
  const sorted = [...files].sort(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  const listing = sorted.map(([name, bytes]) => `${sha256(bytes)}  ${name}\n`).join('');
  return `h1:${createHash('sha256').update(listing).digest('base64')}`;
}
