import { describe, expect, it } from 'vitest';
import { doctor } from '../../src/app/setup/doctor.ts';
import { init } from '../../src/app/setup/init.ts';
import { useEnv } from '../support/gates.js';
import { Repo } from '../support/repo.js';
import { needsSandbox } from '../support/sandbox.js';

async function tried(repo, options) {
  useEnv(repo.env);
  const { checks } = await doctor({ cwd: repo.dir, ...options });
  return checks.filter(({ name }) => /^(setup|gate)/.test(name));
}
const configured = (config, files) => Repo.of({ '.counterproof/config.yml': JSON.stringify(config), ...files });

describe('doctor', () => {
  needsSandbox();

  it('tries each gate after the setup, and shows the masked end of one that fails', async () => {
    const gates = [
      { name: 'leaky', run: 'cut -d= -f2 .env; echo 1 failed; exit 1' },
      { name: 'unit', run: 'test -f installed' },
    ];
    const repo = configured({ setup: 'touch installed', gates }, { '.env': 'DB_PASSWORD=plainwords\n' });
    expect(await tried(repo)).toMatchObject([
      { name: 'setup', status: 'ok' },
      {
        name: 'gate leaky',
        status: 'failed',
        detail: expect.stringMatching(/status 1\n> \[MASKED_SECRET\]\n> 1 failed$/),
      },
      { name: 'gate unit', status: 'ok' },
    ]);
    expect(await tried(repo, { gates: false })).toEqual([]);
  });

  it('stops at a setup that fails', async () => {
    const repo = configured({ setup: 'echo no lock file; exit 4', gates: [{ name: 'unit', run: 'true' }] });
    expect(await tried(repo)).toEqual([
      { name: 'setup', status: 'failed', detail: 'on main, the setup exited with status 4\n> no lock file' },
    ]);
  });

  it('passes what init proposes for a workspace whose packages import built files', async () => {
    const member = (name, more, source) => ({
      [`packages/${name}/package.json`]: JSON.stringify({ name, version: '1.0.0', main: 'dist/index.js', ...more }),
      [`packages/${name}/source.js`]: source,
    });
    const build = 'node source.js && mkdir -p dist && cp source.js dist/index.js';
    const repo = Repo.of({
      ...{ 'package.json': '{ "workspaces": ["packages/*"] }', '.gitignore': 'dist\n' },
      ...member('a', { scripts: { test: 'node source.js' }, dependencies: { b: '*' } }, "require('b');"),
      ...member('b', { scripts: { build }, dependencies: { c: '*' } }, "require('c');"),
      ...member('c', { scripts: { build } }, ''),
    });
    useEnv(repo.env);
    await init({ cwd: repo.dir });
    repo.commit({}, 'Add the settings');
    const checks = await tried(repo, { base: 'HEAD' });
    expect(checks.map(({ name, status }) => `${name} ${status}`)).toEqual([
      'setup ok',
      'gate test ok',
      'gate build ok',
    ]);
  });
});
