import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { throwawayCopy } from '../../src/gates/throwaway-copy.ts';
import { ObjectStore } from '../../src/infra/git/objects.ts';
import { openRepository } from '../../src/infra/git/repository.ts';
import { listCopy } from '../../src/infra/git/worktree/checkout.ts';
import { WorkArea } from '../../src/infra/sandbox/folders.ts';
import * as sandbox from '../../src/infra/sandbox/sandbox.ts';
import { bundleScript } from '../support/bundle.js';
import { gate, settingsOf } from '../support/gates.js';
import { Repo, scratch } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';

vi.mock('../../src/infra/sandbox/sandbox.ts', { spy: true });

const NOBODY = 65_534;
const USERS = [['this user', undefined], ...(process.getuid() === 0 ? [['a user other than root', NOBODY]] : [])];

/** Installs one file three times, as a package manager does that keeps its downloads unpacked. */
const SETUP = `mkdir -p node_modules/a node_modules/b ~/store && seq 300000 > ~/store/file
  cp ~/store/file node_modules/a && cp ~/store/file node_modules/b && chmod 555 ~/store`;
const INSTALL_KB = 2000;
const SPOIL = `echo spoilt > node_modules/a/file && wc -l < node_modules/b/file && rm -r node_modules/b source
  mkdir node_modules/b && ls node_modules/b && echo spoilt > ~/store/file && chmod 0 node_modules/a`;
const LOOK = 'cat source; cat node_modules/*/file ~/store/file | wc -l';

const cacheOf = (repo) => repo.path('.git/counterproof/setups');
const kilobytesIn = (folder) => Number.parseInt(execFileSync('du', ['-sk', folder], { encoding: 'utf8' }), 10);

/** Asks the kernel itself, so that a fault of ours cannot turn into a skipped check. */
function hasOverlays(folder, uid) {
  const trial = 'mkdir l u w && mount -t overlay -o lowerdir=l,upperdir=u,workdir=w,volatile,userxattr overlay u';
  return spawnSync('unshare', ['-Urm', 'sh', '-c', trial], { cwd: folder, uid, gid: uid }).status === 0;
}

describe.each(USERS)('a cached setup, for %s', (_, uid) => {
  needsSandbox(uid && { uid, gid: uid });
  let program;
  beforeAll(async () => {
    program = await bundleScript('run-gates.js');
  });

  it('takes the room of one install for three commits, and no run alters it', () => {
    const repo = Repo.of({ source: 'one\n' }, { source: 'two\n' });
    repo.commit({ added: '' });
    const [first, edited, grown] = repo.git('rev-parse', 'HEAD~2', 'HEAD~', 'HEAD').split('\n');
    const [temporary, trial] = [scratch(), scratch()];
    if (uid) execFileSync('chown', ['-R', `${uid}:${uid}`, repo.dir, temporary, trial]);
    const runs = [
      ...[
        [first, SPOIL],
        [first, LOOK],
        [edited, LOOK],
        [grown, SPOIL],
        [grown, LOOK],
      ],
      [first, 'stat -f -c %T .'],
    ];
    const env = { PATH: '/usr/bin:/bin', HOME: temporary, TMPDIR: temporary };
    const request = JSON.stringify({ uid, setup: SETUP, runs });
    const results = JSON.parse(execFileSync(process.execPath, [program, request], { cwd: repo.dir, env }));

    expect(results.slice(0, 5).map(({ outcome, output }) => `${outcome} ${output}`)).toEqual([
      'passed 300000\n',
      'passed one\n900000\n',
      'passed two\n900000\n',
      'passed 300000\n',
      'passed two\n900000\n',
    ]);
    expect(results[1].setup).toBe('cached');
    if (hasOverlays(trial, uid)) expect(results[5].output).toBe('overlayfs\n');
    expect(kilobytesIn(cacheOf(repo))).toBeLessThan(INSTALL_KB * 1.2);
    expect(fs.readdirSync(temporary)).toEqual([]);
  });
});

describe('a cached setup', () => {
  needsSandbox();

  it('is copied where there are no overlays, with equal files apart again', async () => {
    vi.mocked(sandbox.canOverlay).mockResolvedValue(false);
    const repo = Repo.of({ source: 'one\n' });
    const run = (command) => gate(repo, command, { config: { setup: SETUP } });
    try {
      expect(await run(SPOIL)).toMatchObject({ outcome: 'passed', output: '300000\n' });
      expect(await run(LOOK)).toMatchObject({ setup: 'cached', output: 'one\n900000\n' });
      expect(sandbox.canOverlay).toHaveBeenCalled();
    } finally {
      vi.mocked(sandbox.canOverlay).mockReset();
    }
  });

  it('still serves its run where the cache cannot be written', async () => {
    const repo = Repo.of({ source: 'one\n' });
    repo.write({ '.git/counterproof/setups': 'in the way' });
    expect(await gate(repo, LOOK, { config: { setup: SETUP } })).toMatchObject({ output: 'one\n900000\n' });
  });

  it('is evicted once it is old, but not while a run uses it', async () => {
    const repo = Repo.of({ source: '' });
    const repository = await openRepository(repo.dir);
    const [objects, area] = [new ObjectStore(repository), new WorkArea()];
    const entries = await listCopy(objects, repo.git('rev-parse', 'HEAD'));
    await throwawayCopy({ repository, objects, entries, area, settings: settingsOf({ setup: 'echo held' }) });
    objects.close();
    const held = path.join(cacheOf(repo), fs.readdirSync(cacheOf(repo))[0]);
    const isKeptAfter = async (setup) => {
      fs.utimesSync(held, 0, 0);
      await gate(repo, 'true', { config: { setup } });
      return fs.existsSync(held);
    };
    expect(await isKeptAfter('echo 1')).toBe(true);
    area.remove();
    expect(await isKeptAfter('echo 2')).toBe(false);
  });
});
