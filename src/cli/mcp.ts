import fs from 'node:fs';
import path from 'node:path';
import { finished } from 'node:stream/promises';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { assetPath } from '../domain/assets.ts';
import { CannotRun } from '../domain/errors.ts';
import { createServer } from '../mcp/server.ts';
import { EXIT, type GlobalOptions, VERSION } from './output.ts';

export async function run(options: GlobalOptions): Promise<number> {
  const folder = path.resolve(options.C ?? '.');
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new CannotRun(`${folder} is not a folder`);
  const command = [process.execPath, assetPath('#dist/counterproof.js')];
  const server = serveStdio(() => createServer({ version: VERSION, command, folder, env: process.env }));
  await finished(process.stdin, { writable: false });
  await server.close();
  return EXIT.ok;
}
