// Archives are opened in memory, so no name or link in one can reach the disk.
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Parser } from 'tar/parse';
import { fromBufferPromise } from 'yauzl';
import { formatBytes } from '../../util/text.ts';
import { PackageUnavailable } from './package.ts';

export type ArchiveFiles = Map<string, Buffer>;

export const MAX_FILES = 30_000;
const MAX_UNPACKED_BYTES = 150_000_000;

const tooLarge = () =>
  new PackageUnavailable(`it unpacks to more than ${formatBytes(MAX_UNPACKED_BYTES)} or ${MAX_FILES} files`);

/** Takes a zip file or a gzipped tar file. */
export async function unpack(archive: Buffer): Promise<ArchiveFiles> {
  try {
    return await (archive.toString('latin1', 0, 2) === 'PK' ? unzip(archive) : untar(archive));
  } catch (error) {
    if (error instanceof PackageUnavailable) throw error;
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge();
    throw new PackageUnavailable('the registry sent no sound archive');
  }
}

async function unzip(archive: Buffer): Promise<ArchiveFiles> {
  const zip = await fromBufferPromise(archive);
  if (zip.entryCount > MAX_FILES) throw tooLarge();
  const files: ArchiveFiles = new Map();
  let bytes = 0;
  for await (const entry of zip.eachEntry()) {
    // The reader holds each entry to the size that it declares.
    bytes += entry.uncompressedSize;
    if (bytes > MAX_UNPACKED_BYTES) throw tooLarge();
    if (!entry.fileName.endsWith('/')) files.set(entry.fileName, await buffer(await zip.openReadStreamPromise(entry)));
  }
  return files;
}

async function untar(archive: Buffer): Promise<ArchiveFiles> {
  const tar = await promisify(gunzip)(archive, { maxOutputLength: MAX_UNPACKED_BYTES });
  // The parser would unpack a second layer, past the limit.
  if (tar.toString('hex', 0, 2) === '1f8b') throw new Error('compressed twice');
  const files: ArchiveFiles = new Map();
  await new Promise((resolve, reject) => {
    const parser = new Parser({ strict: true, zstd: false, brotli: false });
    parser.on('entry', (entry) => {
      const chunks: Buffer[] = [];
      entry.on('end', () => {
        if (/^(Old|Contiguous)?File$/.test(entry.type))
          files.set(entry.path.replace(/^\.\//, ''), Buffer.concat(chunks));
        if (files.size > MAX_FILES) reject(tooLarge());
      });
      entry.on('data', (chunk: Buffer) => chunks.push(chunk));
    });
    parser.on('error', reject).on('end', resolve).end(tar);
  });
  return files;
}
