// A real PostgreSQL on loopback, in a scratch folder.
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { freePort } from './ports.js';

const DEBIAN = '/usr/lib/postgresql';
const folders = [
  ...process.env.PATH.split(path.delimiter),
  ...(fs.existsSync(DEBIAN) ? fs.readdirSync(DEBIAN).map((version) => `${DEBIAN}/${version}/bin`) : []),
];
export const postgresFolder = folders.find((folder) => fs.existsSync(path.join(folder, 'initdb')));
export const NO_POSTGRES = `initdb is neither on PATH nor under ${DEBIAN}`;
export const DATABASE_PASSWORD = 'a-database-password';

export async function startPostgres() {
  const [home, port] = [fs.mkdtempSync(path.join(os.tmpdir(), 'counterproof-postgres-')), await freePort()];
  // PostgreSQL refuses to run as root.
  const user = process.getuid() === 0 && { uid: 65534, gid: 65534 };
  if (user) fs.chownSync(home, user.uid, user.gid);
  const options = { cwd: home, env: { PATH: process.env.PATH }, ...user };
  const run = (program, ...args) => promisify(execFile)(path.join(postgresFolder, program), args, options);
  const control = (...args) => run('pg_ctl', '--pgdata=data', '--log=log', '--wait', ...args);
  fs.writeFileSync(path.join(home, 'password'), DATABASE_PASSWORD, { mode: 0o644 });
  await run(
    'initdb',
    ...'--pgdata=data --username=test --auth=scram-sha-256 --pwfile=password --encoding=UTF8 --no-sync'.split(' '),
  );
  const settings = `listen_addresses = '127.0.0.1'\nport = ${port}\nunix_socket_directories = ''\n`;
  fs.appendFileSync(path.join(home, 'data/postgresql.conf'), settings);
  await control('start');

  function close() {
    process.off('exit', close);
    if (fs.existsSync(path.join(home, 'data/postmaster.pid')))
      execFileSync(path.join(postgresFolder, 'pg_ctl'), ['--pgdata=data', '--mode=immediate', 'stop'], options);
    fs.rmSync(home, { recursive: true, force: true });
  }
  process.once('exit', close);
  const urlOf = (name) => `postgres://test:${DATABASE_PASSWORD}@127.0.0.1:${port}/${name}`;
  let databases = 0;
  return {
    close,
    start: () => control('start'),
    stop: () => control('--mode=fast', 'stop'),
    /** The address of a new, empty one. */
    async database() {
      const name = `test${++databases}`;
      await query(urlOf('postgres'), `create database ${name}`);
      return urlOf(name);
    },
  };
}

export async function query(url, text) {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}
