import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { scratch } from './support/repo.js';

const inProject = (name) => path.join(import.meta.dirname, '..', name);
/** Receipt ids, token counts and times differ between runs. */
const steady = (line) => line.replace(/(review|Receipt) +[0-9a-f]{12}/, '$1 ID').replace(/ calls, .*/, ' calls');

it('prints what the first guide shows', { timeout: 180_000 }, async () => {
  const model = spawn(process.execPath, [inProject('examples/shop/scripted-model.js'), '0']);
  onTestFinished(() => model.kill());
  const [url] = String(await once(model.stdout, 'data')).match(/http\S+/);
  const cwd = path.join(scratch(), 'shop');
  const env = {
    ...{ PATH: process.env.PATH, HOME: scratch(), GIT_CONFIG_NOSYSTEM: '1' },
    ...{ COUNTERPROOF_MODEL: 'compatible/scripted', COUNTERPROOF_BASE_URL: url },
  };
  execFileSync(process.execPath, [inProject('examples/shop/create.js'), cwd], { env });

  const guide = fs.readFileSync(inProject('docs/guides/first-review.md'), 'utf8');
  const blocks = [...guide.matchAll(/```console\n(.*?)```/gs)].map(([, block]) => block.split('\n'));
  expect(blocks).toHaveLength(3);
  for (const lines of blocks) {
    const script = [
      `counterproof() { node '${inProject('dist/counterproof.js')}' "$@"; }`,
      ...lines.filter((line) => line.startsWith('$ ')).map((line) => line.slice(2)),
    ];
    const { stdout } = spawnSync('sh', ['-c', script.join('\n')], { cwd, env, encoding: 'utf8' });
    const printed = stdout.split('\n').map((line) => steady(line.trimEnd()));
    for (const line of lines.filter((one) => !/^(\$ |…|$)/.test(one))) expect(printed).toContain(steady(line));
  }
});
