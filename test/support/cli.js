import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const COMMAND = fileURLToPath(new URL('../../dist/counterproof.js', import.meta.url));

export const start = (repo, args, env = {}, options = {}) =>
  spawn(process.execPath, [COMMAND, ...args], {
    cwd: repo.dir,
    env: { ...repo.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    ...options,
  });

export async function cli(repo, args, env) {
  const child = start(repo, args, env);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr };
}

export async function review(repo, model, ...flags) {
  const result = await cli(repo, ['review', '--json', ...flags], model?.env);
  return { ...result, receipt: JSON.parse(result.stdout) };
}

export const statuses = ({ coverage }) => Object.fromEntries(coverage.files.map(({ path, status }) => [path, status]));
export const passes = (receipt) => receipt.passes.map(({ name, status }) => `${name} ${status}`);
