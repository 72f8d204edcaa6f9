// `npm start -- COMMAND …` runs the command. With no command, it checks the example in a temporary repository.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const inProject = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const counterproof = (args, options) =>
  spawnSync(process.execPath, [inProject('dist/counterproof.js'), ...args], { stdio: 'inherit', ...options }).status ??
  2;

function reviewExample(flags) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'counterproof-example-'));
  try {
    execFileSync(process.execPath, [inProject('examples/shop/create.js'), folder]);
    // The example costs nothing unless a model is named on this very command line.
    const unnamed = { ...process.env, COUNTERPROOF_MODEL: '', XDG_CONFIG_HOME: folder };
    const options = { cwd: folder, env: flags.length > 0 ? process.env : unnamed };
    const show = (...command) => {
      console.log(`\n$ counterproof ${command.join(' ')}\n`);
      return counterproof([...command, '--exit-zero'], options);
    };
    return show('guard') || show('review', ...flags);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

const args = process.argv.slice(2);
const isExample = args.length === 0 || args[0].startsWith('--model');
// npm runs scripts in the package's folder, and names the caller's in INIT_CWD.
process.exitCode = isExample ? reviewExample(args) : counterproof(args, { cwd: process.env.INIT_CWD });
