// Bundles the pure core, which is quicker than running it module by module, and lets a test plant a fault in the copy.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const SOURCE = fileURLToPath(new URL('../../src/', import.meta.url));
const PARTS = ['review/findings/findings', 'review/findings/diff', 'domain/finding', 'domain/scope', 'domain/verdict'];

/** `fault` names a `file` of the core, and text that it has once with what to put in its place. */
export async function loadCore(fault) {
  let isPlanted = !fault;
  const plant = ({ path }) => {
    if (!fault || !path.endsWith(`findings/${fault.file}`)) return undefined;
    const pieces = fs.readFileSync(path, 'utf8').split(fault.sound);
    isPlanted = pieces.length === 2;
    return { contents: pieces.join(fault.faulty), loader: 'ts' };
  };
  const { outputFiles } = await build({
    stdin: { contents: PARTS.map((part) => `export * from './${part}.ts';`).join('\n'), resolveDir: SOURCE },
    ...{ bundle: true, write: false, platform: 'node', format: 'cjs', define: { 'Date.now': 'clock.now' } },
    plugins: [{ name: 'fault', setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, plant) }],
  });
  if (!isPlanted) throw new Error(`${fault.file} does not have this exactly once: ${fault.sound}`);
  const [module, clock] = [{}, { time: 0, now: () => clock.time }];
  new Function('module', 'require', 'clock', outputFiles[0].text)(module, createRequire(import.meta.url), clock);
  return { ...module.exports, clock };
}
