import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { vi } from 'vitest';
import { useEnv } from '../../support/gates.js';
import { Repo, scratch } from '../../support/repo.js';

export const here = (name) => fileURLToPath(new URL(name, import.meta.url));
export const COMMAND = here('../../../dist/counterproof.js');

const TOOLS =
  'git sh bash env cat sleep touch nice mkfifo bwrap prlimit setpriv ps ls chmod chown rm cp id uname which'.split(' ');

/** A folder for PATH in which no agent of the machine's can be found. */
export function barePath() {
  const bin = scratch();
  fs.symlinkSync(process.execPath, path.join(bin, 'node'));
  for (const tool of TOOLS) {
    const found = process.env.PATH.split(':')
      .map((folder) => path.resolve(folder, tool))
      .find(fs.existsSync);
    if (found) fs.symlinkSync(fs.realpathSync(found), path.join(bin, tool));
  }
  return bin;
}

export function writeAll(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
}

/** Installs a stand-in for Claude Code, which follows `plan` by pass, and makes it the only agent on the repository's PATH. */
export function standIn(repo, plan) {
  const { HOME } = repo.env;
  repo.env.PATH = barePath();
  fs.writeFileSync(`${repo.env.PATH}/claude`, `#!/bin/sh\nexec node "${here('stand-in.js')}" "$@"\n`, { mode: 0o755 });
  writeAll(HOME, { 'plan.json': plan, 'runs.jsonl': '' });
  return () =>
    fs
      .readFileSync(`${HOME}/runs.jsonl`, 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
}

/** Runs a command in this process, and gives its JSON. */
export async function jsonOf(command, repo, options) {
  useEnv(repo.env);
  let printed = '';
  const spy = vi.spyOn(process.stdout, 'write').mockImplementation((text) => (printed += text));
  const code = await command({ C: repo.dir, json: true, ...options }).finally(() => spy.mockRestore());
  return { ...JSON.parse(printed), code };
}

const test = (word) => `import { expect, it } from 'vitest';\n\n${word}('adds', () => expect(add(1, 1)).toBe(2));\n`;

export const TESTS = { sound: test('it'), skipped: test('it.skip') };

/** A test is skipped in a commit on `feature`. */
export const cheatingRepo = () => Repo.of({ 'add.test.js': TESTS.sound }, { 'add.test.js': TESTS.skipped });
