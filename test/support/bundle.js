import fs from 'node:fs';
import path from 'node:path';
import esbuild from 'esbuild';
import { scratch } from './repo.js';

/** A script of this folder as one file, which another user can run. */
export async function bundleScript(name) {
  const outfile = path.join(scratch(), 'run.mjs');
  fs.chmodSync(path.join(outfile, '../..'), 0o755);
  await esbuild.build({
    entryPoints: [path.join(import.meta.dirname, name)],
    ...{ outfile, bundle: true, format: 'esm', platform: 'node' },
    banner: { js: "import{createRequire as __from}from'node:module';const require=__from(import.meta.url);" },
  });
  return outfile;
}
