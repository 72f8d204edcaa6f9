import fs from 'node:fs';
import net from 'node:net';
import { systemTool } from './folders.ts';

/**
 * Collects standard output and error in the order written. It is a named pipe, because Node's own are sockets, on
 * which `echo > /dev/stderr` fails.
 */
export class OutputPipe {
  readonly writeEnd: number;
  isFull = false;
  private readonly readEnd: number;
  private readonly socket: net.Socket;
  private readonly bytes: Buffer;
  private length = 0;
  onFull = () => {};

  static async open(file: string, maxBytes: number): Promise<OutputPipe> {
    await systemTool('mkfifo', '-m', '622', file);
    return new OutputPipe(file, maxBytes);
  }

  private constructor(file: string, maxBytes: number) {
    this.bytes = Buffer.alloc(maxBytes);
    this.readEnd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    this.writeEnd = fs.openSync(file, 'w');
    this.socket = new net.Socket({ fd: this.readEnd, writable: false }).on('data', (chunk) => this.add(chunk));
  }

  /** Takes what is left without waiting for the end, which a process outside a sandbox could put off for ever. */
  close(): string {
    const chunk = Buffer.alloc(65_536);
    try {
      // Our own write end is still open, so an empty pipe throws.
      while (!this.isFull) this.add(chunk.subarray(0, fs.readSync(this.readEnd, chunk)));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    } finally {
      this.socket.destroy();
      fs.closeSync(this.writeEnd);
    }
    const text = this.bytes.toString('utf8', 0, this.length);
    // Half a secret would escape masking.
    return this.isFull ? text.slice(0, text.lastIndexOf('\n') + 1 || -1000) : text;
  }

  private add(chunk: Buffer): void {
    if (this.isFull) return;
    const copied = chunk.copy(this.bytes, this.length);
    this.length += copied;
    this.isFull = copied < chunk.length;
    if (this.isFull) this.onFull();
  }
}
