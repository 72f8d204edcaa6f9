// The built `serve` and `worker`, and what a forge sends them.
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import readline from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { start } from './cli.js';
import { APP_ID, appKeys, INSTALLATION } from './github/app.js';
import { Repo, scratch } from './repo.js';

export const [WEBHOOK_SECRET, UI_TOKEN] = ['known to the forge', 'known-to-the-operator'];

export const serviceEnv = () => ({
  COUNTERPROOF_WEBHOOK_SECRET: WEBHOOK_SECRET,
  COUNTERPROOF_UI_TOKEN: UI_TOKEN,
  COUNTERPROOF_DATA_DIR: scratch(),
});

export const appEnv = (forgeUrl) => ({
  GITHUB_API_URL: `${forgeUrl}/api/v3`,
  COUNTERPROOF_APP_ID: `${APP_ID}`,
  COUNTERPROOF_APP_PRIVATE_KEY: appKeys().privateKey.export({ type: 'pkcs1', format: 'pem' }),
});

export async function until(what, isSo, waitMs = 50_000) {
  for (const deadline = Date.now() + waitMs; ; await sleep(25)) {
    const found = await isSo();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`It never came to be that ${what}`);
  }
}

export const signatureOf = (body, secret = WEBHOOK_SECRET) =>
  `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;

export async function deliver(url, event, payload, { id = randomUUID(), headers, route = 'github' } = {}) {
  const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
  const sent = { 'x-github-event': event, 'x-github-delivery': id, 'x-hub-signature-256': signatureOf(body) };
  const response = await fetch(`${url}/webhooks/${route}`, {
    ...{ method: 'POST', body },
    headers: { 'content-type': 'application/json', ...sent, ...headers },
  });
  return { status: response.status, ...(await response.json()) };
}

/** Of a pull request as the fake GitHub stores it. */
export const payloadOf = (pull, action, more) =>
  structuredClone({
    action,
    pull_request: pull,
    repository: pull.base.repo,
    installation: { id: INSTALLATION },
    ...more,
  });

/** Returns once it is up. `log` fills with its lines, each of which has to be JSON. */
export async function launch(args, env) {
  const home = new Repo();
  // A process that is killed leaves its temporary folders.
  const child = start(home, args, { TMPDIR: home.dir, ...env });
  const [log, exited] = [[], once(child, 'close')];
  readline
    .createInterface(child.stderr)
    .on('line', (line) => log.push(line.startsWith('{') ? JSON.parse(line) : { stray: line }));
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  void exited.then(() => process.off('exit', kill));
  const { url } = await until(`${args[0]} started`, () => {
    if (child.exitCode !== null) throw new Error(`${args[0]} ended: ${JSON.stringify(log)}`);
    return log.find(({ message }) => message === 'listening' || message === 'working');
  });
  const stop = async (signal = 'SIGTERM') => {
    child.kill(signal);
    return (await exited)[0];
  };
  return { url, log, stop };
}
