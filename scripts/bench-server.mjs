// A server under load, all on loopback: the built command, a real PostgreSQL, a fake GitHub over real git, a scripted model.
// Usage: node scripts/bench-server.mjs [load|scaling] [PULL_REQUESTS]
import os from 'node:os';
import { stopServers } from '../test/support/model.js';
import { NO_POSTGRES, postgresFolder, startPostgres } from '../test/support/postgres.js';
import { removeScratch } from '../test/support/repo.js';
import { load } from './bench-server/load.mjs';
import { scaling } from './bench-server/scaling.mjs';

const [only, pulls = 200] = process.argv.slice(2);
if (!postgresFolder) throw new Error(NO_POSTGRES);
if (![undefined, 'load', 'scaling'].includes(only)) throw new Error('name load or scaling, or nothing for both');
process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));

console.log(`${os.availableParallelism()} cores, load average ${os.loadavg()[0].toFixed(1)}, Node ${process.version}`);
const postgres = await startPostgres();
process.on('exit', removeScratch);
const rows = [
  ...(only === 'scaling' ? [] : await load(postgres, Number(pulls))),
  ...(only === 'load' ? [] : await scaling(postgres)),
];
stopServers();
for (const [what, measured, isMet] of rows)
  console.log(`${isMet === undefined ? '      ' : isMet ? 'met   ' : 'MISSED'} ${what}: ${measured}`);
process.exit(rows.some(([, , isMet]) => isMet === false) ? 1 : 0);
