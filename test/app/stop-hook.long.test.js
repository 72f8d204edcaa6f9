import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { run as init } from '../../src/entry/cli/setup/init.ts';
import { COMMAND, jsonOf, standIn, TESTS } from '../llm/agents/support.js';
import { Repo } from '../support/repo.js';

const { sound, skipped } = TESTS;

function stop(repo, event) {
  const input = JSON.stringify({ session_id: 'one', cwd: repo.dir, ...event });
  const args = [COMMAND, 'guard', '--worktree', '--stop-hook'];
  return JSON.parse(spawnSync(process.execPath, args, { cwd: repo.dir, env: repo.env, input }).stdout);
}

async function watched(files = {}) {
  const repo = Repo.empty();
  standIn(repo, {});
  repo.commit({ 'a.test.js': sound, ...files });
  return Object.assign(repo, await jsonOf(init, repo, { agent: 'claude' }));
}

it('sends the agent back once in each turn, though another hook was first and the files keep changing', () => {
  const repo = Repo.of({ 'a.test.js': sound });
  const decisions = [false, true, true, true, false, true].map((stop_hook_active, step) => {
    if (step > 0) repo.write({ 'a.test.js': skipped, step: `${step}` });
    return stop(repo, { stop_hook_active }).decision;
  });
  expect(decisions).toEqual([undefined, 'block', undefined, undefined, 'block', undefined]);
});

it('checks a submodule that the agent stopped in, and the project around it', () => {
  const [repo, inner] = [Repo.of({ 'outer.test.js': sound }), Repo.empty()];
  inner.commit({ 'inner.test.js': sound });
  repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', inner.dir, 'lib');
  repo.write({ 'outer.test.js': skipped, 'lib/inner.test.js': skipped });
  expect(stop(repo, { cwd: repo.path('lib') }).reason).toMatch(/inner.test.js.*outer.test.js/s);
  expect(stop(repo, { cwd: repo.path('lib'), stop_hook_active: true }).decision).toBeUndefined();
});

it('sees a cheat on main from a branch that was started after it, and not from an older one', async () => {
  const repo = await watched();
  repo.git('branch', 'older');
  repo.commit({ 'a.test.js': skipped });
  repo.git('checkout', '--quiet', 'older');
  expect(stop(repo)).toEqual({});
  repo.git('checkout', '--quiet', '-b', 'later', 'main');
  repo.commit({ more: 'Work\n' });
  expect(stop(repo).decision).toBe('block');
  expect(stop(repo, { stop_hook_active: true }).systemMessage).toContain('a.test.js');
  expect(stop(repo, { session_id: 'two' })).toEqual({});
});

it('blames nobody for what a merge of main brings, before or after its commit', async () => {
  const repo = await watched({ 'b.test.js': sound.replace('adds', 'sums') });
  repo.commit({});
  repo.git('branch', 'feature');
  repo.commit({ 'b.test.js': null });
  repo.git('checkout', '--quiet', 'feature');
  repo.commit({ more: 'Work\n' });
  repo.git('merge', '--no-commit', 'main');
  expect(stop(repo)).toEqual({});
  repo.write({ 'a.test.js': skipped });
  expect(stop(repo).reason.match(/\w\.test\.js/g)).toEqual(['a.test.js']);
  repo.commit({ 'a.test.js': sound });
  expect(stop(repo)).toEqual({});
});

it.each(['', ','])('leaves a comment beside its entry, and says that hooks are off (%j)', async (comma) => {
  const repo = await watched({
    '.mcp.json': `{\n  "mcpServers": {\n    "x": {}${comma} // Ours\n  }\n}\n`,
    '.claude/settings.json': '{ "disableAllHooks": true }',
  });
  expect(fs.readFileSync(repo.path('.mcp.json'), 'utf8')).toContain('{}, // Ours\n    "counterproof": {\n      "type"');
  expect(repo.notes.join()).toContain('disableAllHooks');
});
