/**
 * Runs inside the sandbox. It passes a port there on to the proxy's socket, and stands in for each allowed server on
 * the user's loopback, for which Go would use no proxy. It prints a line once it listens.
 */
const FORWARDER = `
const [net, http] = [require('node:net'), require('node:http')];
const { socketPath, port, loopback } = JSON.parse(process.argv[1]);
const join = (near, far) => require('node:stream').pipeline(near, far, near, () => {});
const listen = (host, port, accept) => new Promise((resolve, reject) =>
  net.createServer({ allowHalfOpen: true }, (near) => accept(near.on('error', () => {})))
    .on('error', reject).listen(port, host, resolve));
const tunnel = (path) => (near) =>
  http.request({ socketPath, method: 'CONNECT', path })
    .on('connect', (_, far, head) => { near.write(head); join(near, far); }).on('error', () => near.destroy()).end();
Promise.all([
  listen('127.0.0.1', port, (near) => join(near, net.connect({ path: socketPath, allowHalfOpen: true }))),
  // A port below 1024 is refused, and stays within reach through the proxy.
  Promise.allSettled(loopback.map(({ host, port, endpoint }) => listen(host, port, tunnel(endpoint)))),
]).then(() => console.log());
`;

export interface Forwarding {
  socketPath: string;
  port: number;
  loopback: { host: string; port: number; endpoint: string }[];
}

/** Starts `argv` once the forwarder listens. It gets no variable, since NODE_OPTIONS could name the change's code. */
export const afterForwarder = (forwarding: Forwarding, argv: string[]): string[] => [
  ...['/bin/sh', '-c', '(env -i "$1" -e "$2" "$3" 3>&- 4>&- &) | read _ && shift 3 && exec "$@"', 'sh'],
  ...[process.execPath, FORWARDER, JSON.stringify(forwarding), ...argv],
];
