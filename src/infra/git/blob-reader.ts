import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { CannotRun } from '../../util/errors.ts';
import type { Git } from './process.ts';

export const MAX_BLOB_BYTES = 5_000_000;
const SAMPLE_BYTES = 8000;

export interface Blob {
  size: number;
  /** All of it, or only the start where `size` is over `MAX_BLOB_BYTES`. */
  bytes: Buffer;
}

/** A partial clone may lack an object of its past. */
export class MissingObject extends CannotRun {}

type IncomingBlob = Blob & { id: string; received: number };

interface BlobRequest {
  resolve(blob: Blob & { id: string }): void;
  reject(error: Error): void;
}

/** Reads any number of blobs through one `git cat-file --batch`. */
export class BlobReader {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly waiting: BlobRequest[] = [];
  private header = '';
  private body?: IncomingBlob;
  private failure?: Error;

  constructor(git: Git) {
    // A review that winds down after Ctrl+C still reads files. Git ends when its input closes.
    this.child = git.spawn(['cat-file', '--batch'], { detached: true });
    let stderr = '';
    this.child.stderr.on('data', (text) => {
      stderr += text;
    });
    this.child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    this.child.on('error', (error) => this.fail(error.message));
    this.child.on('close', () => this.fail(stderr.trim() || 'git stopped'));
  }

  /** `name` is an id, or another name of any object. */
  read(name: string): Promise<Blob & { id: string }> {
    if (this.failure) return Promise.reject(this.failure);
    this.child.stdin.write(`${name}\n`);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  close(): void {
    this.child.stdin.end();
  }

  private receive(chunk: Buffer): void {
    let rest = chunk;
    while (rest.length > 0) rest = this.body ? this.receiveBody(rest, this.body) : this.receiveHeader(rest);
  }

  private receiveHeader(chunk: Buffer): Buffer {
    const end = chunk.indexOf('\n') + 1 || chunk.length;
    this.header += chunk.toString('latin1', 0, end);
    if (this.header.endsWith('\n')) {
      const [id = '', , digits] = this.header.trim().split(' ');
      const size = Number(digits);
      this.header = '';
      if (digits)
        this.body = { id, size, bytes: Buffer.alloc(size > MAX_BLOB_BYTES ? SAMPLE_BYTES : size), received: 0 };
      else this.waiting.shift()?.reject(new MissingObject(`the repository lacks object ${id}: run git fsck`));
    }
    return chunk.subarray(end);
  }

  private receiveBody(chunk: Buffer, body: IncomingBlob): Buffer {
    // A line break follows the content.
    const taken = Math.min(chunk.length, body.size + 1 - body.received);
    if (body.received < body.bytes.length) chunk.copy(body.bytes, body.received, 0, taken);
    body.received += taken;
    if (body.received > body.size) {
      this.body = undefined;
      this.waiting.shift()?.resolve({ id: body.id, size: body.size, bytes: body.bytes });
    }
    return chunk.subarray(taken);
  }

  private fail(reason: string): void {
    this.failure ??= new CannotRun(`cannot read from the repository: ${reason}`);
    for (const request of this.waiting.splice(0)) request.reject(this.failure);
  }
}
