import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { ToolResult } from '../../domain/pass.ts';
import type { ScratchFolder } from '../../infra/git/scratch.ts';
import { CannotRun } from '../../util/errors.ts';
import { type Relay, SERVER_NAME } from './adapters/adapter.ts';

export interface Toolbox {
  tools: { name: string; description: string; inputSchema: { type: 'object' } }[];
  call(tool: string, input: unknown): Promise<ToolResult>;
}

/** On macOS. A longer path is cut short, which would put the socket outside its private folder. */
const MAX_SOCKET_PATH_LENGTH = 103;

const RELAY = `const socket = require('node:net').connect(process.argv[2]);
process.stdin.pipe(socket).pipe(process.stdout);
`;

/**
 * Serves the tools over MCP, on a socket in a folder that only this user can enter. No port is opened. An agent reaches
 * it by starting the relay as it would any server.
 */
export async function serveTools(scratch: ScratchFolder, toolbox: Toolbox): Promise<{ relay: Relay; close(): void }> {
  const [address, script] = [scratch.file('mcp'), scratch.file('relay.cjs')];
  if (Buffer.byteLength(address) > MAX_SOCKET_PATH_LENGTH)
    throw new CannotRun('the path of the temporary folder is too long for a socket: set TMPDIR to a shorter one');
  fs.writeFileSync(script, RELAY);

  const sockets = new Set<net.Socket>();
  const listener = net.createServer((socket) => {
    // An agent that is stopped breaks off in mid-message.
    sockets.add(socket.on('error', () => {}));
    serveStdio(() => serverFor(toolbox), { transport: new StdioServerTransport(socket, socket) });
  });
  await once(listener.listen(address), 'listening');
  return {
    relay: { command: process.execPath, args: [script, address] },
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** The plain server, since the pass checks arguments itself, and keeps what is sound in a malformed submission. */
function serverFor({ tools, call }: Toolbox): Server {
  const server = new Server({ name: SERVER_NAME, version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    const { ok, text } = await call(params.name, params.arguments ?? {});
    return { content: [{ type: 'text', text }], isError: !ok };
  });
  return server;
}
