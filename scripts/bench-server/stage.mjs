import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { Hub } from '../../test/support/github/hub.js';
import { Server } from '../../test/support/github/server.js';
import { fakeModel } from '../../test/support/model.js';
import { scratch } from '../../test/support/repo.js';
import { appEnv, launch, serviceEnv, until } from '../../test/support/service.js';

export const fileOf = (number) => `src/part${number}.js`;

/** One import makes them all: for each pull request a chain of commits, of which its branch has the first. */
function commitsFor(bare, pushes) {
  const commit = (ref, from, file, text) =>
    `commit ${ref}\ncommitter Test <test@example.com> 1700000000 +0000\ndata 7\nChange\n${from ? `from ${from}\n` : ''}` +
    `M 644 inline ${file}\ndata ${text.length}\n${text}\n`;
  const refs = pushes.map((count, at) =>
    Array.from({ length: count }, (_, push) => `refs/heads/pull-${at + 1}-${push}`),
  );
  const stream = refs.flatMap((chain, at) =>
    chain.map((ref, push) =>
      commit(
        ref,
        chain[push - 1] ?? 'refs/heads/main',
        fileOf(at + 1),
        `export function part${at + 1}(size) {\n  const step = ${push};\n  return step / size;\n}\n`,
      ),
    ),
  );
  const input = [commit('refs/heads/main', '', 'README.md', '# Shop\n'), ...stream].join('');
  execFileSync('git', ['fast-import', '--quiet'], { cwd: bare.dir, env: bare.env, input });
  const heads = refs.map((chain) => bare.git('rev-parse', ...chain).split('\n'));
  // Or a mirror would hold every push before it is made.
  const later = refs.flatMap((chain) => chain.slice(1).map((ref) => `delete ${ref}\n`)).join('');
  execFileSync('git', ['update-ref', '--stdin'], { cwd: bare.dir, env: bare.env, input: later });
  return heads;
}

/** `pushes` says how many heads each pull request will have had. `serve` only takes deliveries. */
export async function stage(postgres, pushes, script) {
  const listener = http.createServer((request, response) =>
    forge.handle(request, response).catch(() => response.destroy()),
  );
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const hub = new Hub(`http://127.0.0.1:${listener.address().port}`, {
    isPrivate: true,
    hasGraphql: true,
    isUnlimited: true,
  });
  const forge = new Server(hub);
  const heads = commitsFor(hub.bare, pushes);
  const env = {
    ...{ ...serviceEnv(), ...appEnv(hub.url), ...(await fakeModel(script)).env },
    COUNTERPROOF_DATABASE_URL: await postgres.database(),
    COUNTERPROOF_CAP_MONTH: '1000000000 tokens',
  };
  const server = await launch(['serve', '--port', '0', '--jobs', '0'], env);
  await until('it caught up', () => server.log.some(({ message }) => message === 'caught up'));
  const workers = [];
  const isIdle = async () =>
    (await (await fetch(`${server.url}/metrics`)).text()).includes('counterproof_pulls_waiting 0\n');
  return {
    ...{ hub, forge, heads, server, workers, isIdle },
    /** As on a machine of its own, it has its own mirror. The model knows it by `key`. */
    async addWorker(jobs, key = '') {
      const own = { COUNTERPROOF_DATA_DIR: scratch(), COUNTERPROOF_API_KEY: key };
      workers.push(await launch(['worker', '--jobs', `${jobs}`], { ...env, ...own }));
    },
    open: () => hub.open({ head: `pull-${hub.pulls.length + 1}-0` }),
    jobs: () => workers.flatMap(({ log }) => log.filter(({ message }) => message === 'job ended')),
    async close() {
      await Promise.all([server, ...workers].map(({ stop }) => stop()));
      listener.close().closeAllConnections();
    },
  };
}
