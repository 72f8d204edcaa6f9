// Usage: node create.js NEW_FOLDER
// Makes the example's repository there, with the faulty change checked out.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';

const [folder] = process.argv.slice(2);
if (!folder || (fs.existsSync(folder) && fs.readdirSync(folder).length > 0)) {
  console.error('Name a new or empty folder: node create.js FOLDER');
  process.exit(2);
}

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: os.devNull, GIT_CONFIG_NOSYSTEM: '1' };
const git = (...args) => execFileSync('git', args, { cwd: folder, env });

function commit(files, message) {
  fs.cpSync(new URL(files, import.meta.url), folder, { recursive: true });
  git('add', '--all');
  git('commit', '--quiet', '--message', message);
}

fs.mkdirSync(folder, { recursive: true });
git('init', '--quiet', '--initial-branch=main');
git('config', 'user.name', 'Example');
git('config', 'user.email', 'example@example.com');
commit('base', 'Open the shop');
git('checkout', '--quiet', '-b', 'currencies');
git('mv', 'src/server.js', 'src/app.js');
commit('change', 'Support other currencies');
