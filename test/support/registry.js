import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { onTestFinished } from 'vitest';
import { Repo } from './repo.js';

/** Serves `routes`, by path: a body, JSON, or a handler. It records every request, and counts connections. */
export async function serve(routes = {}, identity = undefined) {
  const site = { routes, requests: [], connections: 0 };
  const server = (identity ? https : http).createServer(identity ?? {}, (request, response) => {
    site.requests.push(request);
    const route = routes[request.url];
    if (typeof route === 'function') return route(response, request);
    if (route === undefined) return response.writeHead(404).end();
    const isJson = typeof route === 'object' && !Buffer.isBuffer(route);
    response.setHeader('content-type', isJson ? 'application/json' : 'text/html');
    response.end(isJson ? JSON.stringify(route) : route);
  });
  await once(server.on('connection', () => site.connections++).listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return Object.assign(site, {
    server,
    port,
    host: `127.0.0.1:${port}`,
    url: `http${identity ? 's' : ''}://127.0.0.1:${port}`,
  });
}

export const redirectTo = (location) => (response) => response.writeHead(302, { location }).end();

/** A gzipped tar file, or a zip file. */
export function archive(files, kind = 'tar') {
  const source = new Repo();
  source.write(files);
  const zip = `import io, sys, zipfile
with zipfile.ZipFile(made := io.BytesIO(), "w") as z: [z.write(name) for name in sys.argv[1:]]
sys.stdout.buffer.write(made.getvalue())`;
  const [program, ...args] = kind === 'tar' ? ['tar', '-cz'] : ['python3', '-c', zip];
  return execFileSync(program, [...args, ...Object.keys(files)], { cwd: source.dir });
}
