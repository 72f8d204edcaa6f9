// Git LFS's pointers and its store, as its specification has them. We read and write both ourselves: git-lfs takes a
// server's address from the files around it, and an implementer writes those.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isCredentialFile } from '../../../secrets/credential-files.ts';
import { CannotRun } from '../../../util/errors.ts';
import { complaint, withConfig } from '../process.ts';
import { inMainCheckout, type Repository } from '../repository.ts';

export interface Pointer {
  oid: string;
  size: number;
}

export const MAX_POINTER_BYTES = 1024;
const VERSION = 'version https://git-lfs.github.com/spec/v1';
const PUSH_TIMEOUT_MS = 3_600_000;

export const pointerText = ({ oid, size }: Pointer): string => `${VERSION}\noid sha256:${oid}\nsize ${size}\n`;

/** Only in its one exact form, so that a pointer and its content each give the other back. */
export function parsePointer(bytes: Buffer): Pointer | undefined {
  const text = bytes.toString('latin1', 0, MAX_POINTER_BYTES);
  const [, oid, size] = /\noid sha256:([0-9a-f]{64})\nsize (\d+)\n$/.exec(text) ?? [];
  const pointer = oid ? { oid, size: Number(size) } : undefined;
  return pointer && pointerText(pointer) === text ? pointer : undefined;
}

export const pointerIn = (file: fs.PathLike): Pointer | undefined => parsePointer(startOf(file));

function startOf(file: fs.PathLike): Buffer {
  const [descriptor, start] = [fs.openSync(file, 'r'), Buffer.alloc(MAX_POINTER_BYTES)];
  try {
    return start.subarray(0, fs.readSync(descriptor, start));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** By path. The files are large, and are asked about after each command. */
const hashes = new Map<string, { stamp: string; pointer: Pointer }>();

async function hashOf(file: Buffer | string): Promise<Pointer> {
  const { ino, size, mtimeNs, ctimeNs } = fs.statSync(file, { bigint: true });
  const [key, stamp] = [file.toString('latin1'), `${ino} ${size} ${mtimeNs} ${ctimeNs}`];
  const known = hashes.get(key);
  if (known?.stamp === stamp) return known.pointer;
  const hash = createHash('sha256');
  for await (const chunk of fs.createReadStream(file)) hash.update(chunk);
  const pointer = { oid: hash.digest('hex'), size: Number(size) };
  hashes.set(key, { stamp, pointer });
  return pointer;
}

export function copyContent(from: fs.PathLike, to: fs.PathLike, mode: number): void {
  fs.copyFileSync(from, to, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
  fs.chmodSync(to, mode);
}

/** Only a blob's secrets can be learned and masked, so a credential file stays a pointer wherever code runs. */
export const mayExpand = (name: string): boolean => !isCredentialFile(name);

export class LfsStore {
  private constructor(
    private readonly root: string,
    private readonly hasExtensions: boolean,
  ) {}

  static async of({ git, commonDir }: Repository): Promise<LfsStore> {
    const settings = (await git.ask(['config', '--get-regexp', '^lfs\\.(storage$|extension\\.)'])) ?? '';
    const storage = [...settings.matchAll(/^lfs\.storage (.+)$/gm)].at(-1)?.[1];
    return new LfsStore(path.resolve(commonDir, storage ?? 'lfs'), /^lfs\.extension\./m.test(settings));
  }

  get exists(): boolean {
    return fs.existsSync(path.join(this.root, 'objects'));
  }

  private placeOf({ oid }: Pointer): string {
    return path.join(this.root, 'objects', oid.slice(0, 2), oid.slice(2, 4), oid);
  }

  /** The file that holds a pointer's content. One that is damaged counts as missing. */
  async find(pointer: Pointer): Promise<string | undefined> {
    const file = this.placeOf(pointer);
    if (fs.statSync(file, { throwIfNoEntry: false })?.size !== pointer.size) return undefined;
    return (await hashOf(file)).oid === pointer.oid ? file : undefined;
  }

  /**
   * Stores a plain file. Not an empty one, which is its own pointer, nor one that holds a pointer, be it edited or in
   * conflict, nor any that an extension would have to transform.
   */
  async add(file: Buffer): Promise<Pointer | undefined> {
    const start = startOf(file);
    if (start.length === 0 || start.includes(VERSION) || this.hasExtensions) return undefined;
    const known = await hashOf(file);
    if (await this.find(known)) return known;
    const draft = path.join(this.root, 'tmp', randomUUID());
    fs.mkdirSync(path.dirname(draft), { recursive: true });
    copyContent(file, draft, 0o644);
    // A person may have saved the file again meanwhile.
    const pointer = await hashOf(draft);
    fs.mkdirSync(path.dirname(this.placeOf(pointer)), { recursive: true });
    fs.renameSync(draft, this.placeOf(pointer));
    return pointer;
  }

  /** Where a plain file is a pointer to content that is here, puts that in its place, by way of `draft`. */
  async expand(file: Buffer, draft: fs.PathLike): Promise<void> {
    const pointer = pointerIn(file);
    const content = pointer && (await this.find(pointer));
    if (!content) return;
    fs.rmSync(draft, { force: true });
    copyContent(content, draft, fs.statSync(file).mode & 0o777);
    fs.renameSync(draft, file);
  }
}

/** Does the work of LFS's pre-push hook. It runs in the main checkout, so that no task's `.lfsconfig` names the server. */
export async function pushLfsObjects(repository: Repository, remote: string, pointers: Pointer[]): Promise<void> {
  if (pointers.length === 0) return;
  const { git } = inMainCheckout(repository);
  const push = [...withConfig(['lfs.allowincompletepush=false']), 'lfs', 'push', '--object-id', '--', remote];
  const result = await git.run([...push, ...pointers.map(({ oid }) => oid)], { timeoutMs: PUSH_TIMEOUT_MS });
  if (result.code !== 0) throw new CannotRun(`cannot push the Git LFS files to ${remote}: ${complaint(result)}`);
}
