import fs from 'node:fs';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { CannotRun } from '../../../util/errors.ts';
import { createServer } from '../../mcp/server.ts';
import { EXIT, type GlobalOptions, VERSION } from '../output.ts';

/** A script closes its end as soon as it has asked. A client that has gone must not leave a review running. */
const LAST_ANSWERS_MS = 3000;

export async function run(options: GlobalOptions): Promise<number> {
  const folder = path.resolve(options.C ?? '.');
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new CannotRun(`${folder} is not a folder`);
  const transport = new StdioServerTransport(process.stdin.pipe(new PassThrough(), { end: false }));
  const server = serveStdio(() => createServer(VERSION, folder), { transport });
  await finished(process.stdin, { writable: false });
  setTimeout(() => server.close(), LAST_ANSWERS_MS).unref();
  return EXIT.ok;
}
