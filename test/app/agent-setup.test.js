import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { Readable } from 'node:stream';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, it, vi } from 'vitest';
import { registrationFor } from '../../src/app/setup/registration.ts';
import { answerStop } from '../../src/app/stop-hook/answer.ts';
import { run as stopHook } from '../../src/entry/cli/review/stop-hook.ts';
import { run as doctor } from '../../src/entry/cli/setup/doctor.ts';
import { run as init } from '../../src/entry/cli/setup/init.ts';
import { parseJsonc } from '../../src/infra/config/jsonc.ts';
import { cheatingRepo, jsonOf, standIn, TESTS } from '../llm/agents/support.js';
import { Repo, scratch } from '../support/repo.js';

const read = (repo, name) => fs.readFileSync(repo.path(name), 'utf8');

describe('init --agent', () => {
  it('keeps settings as they were saved, and changes nothing the second time', async () => {
    const repo = Repo.empty();
    standIn(repo, {});
    const theirs = '{ "hooks": [{ "type": "command", "command": "lint" }] }';
    const settings = `\ufeff{\r\n\t// Mine\r\n\t"model": "opus",\r\n\t"hooks": { "Stop": [${theirs}] },\r\n}\r\n`;
    repo.write({ '.claude/settings.json': settings, '.mcp.json': '' });
    fs.chmodSync(repo.path('.mcp.json'), 0o600);
    expect((await jsonOf(init, repo, { agent: 'claude' })).written).toEqual(
      expect.arrayContaining(['.mcp.json', '.claude/settings.json']),
    );

    const after = read(repo, '.claude/settings.json');
    expect(after).toMatch(/^\ufeff\{\r\n\t\/\/ Mine\r\n/);
    expect(after).not.toMatch(/[^\r]\n/);
    expect(parseJsonc(after.slice(1))).toMatchObject({ model: 'opus', hooks: { Stop: [JSON.parse(theirs), {}] } });
    expect(JSON.parse(read(repo, '.mcp.json')).mcpServers.counterproof.args.at(-1)).toBe('mcp');
    expect(fs.statSync(repo.path('.mcp.json')).mode & 0o777).toBe(0o600);
    expect(await jsonOf(init, repo, { agent: 'claude' })).toMatchObject({
      model: null,
      notes: expect.arrayContaining(['claude is set up already.']),
    });
    expect(read(repo, '.claude/settings.json')).toBe(after);
  });

  it("writes through a link within the project, and through one of the user's own", async () => {
    const [repo, dotfiles] = [Repo.empty(), scratch()];
    standIn(repo, {});
    repo.commit({ 'shared/mcp.json': '// None yet', '.mcp.json': { linkTo: 'shared/mcp.json' } });
    repo.write({ '.claude': { linkTo: dotfiles } });
    const { written } = await jsonOf(init, repo, { agent: 'claude' });
    expect(written.slice(-2)).toEqual(['shared/mcp.json', `${dotfiles}/settings.json`]);
    expect(['.mcp.json', '.claude'].map((name) => fs.readlinkSync(repo.path(name)))).toEqual([
      'shared/mcp.json',
      dotfiles,
    ]);
    expect(read(repo, '.mcp.json')).toMatch(/^\/\/ None yet\n\{\n {2}"mcpServers"/);
    expect(read(repo, '.claude/settings.json')).toContain('--stop-hook');
  });

  it.each(['codex', 'gemini'])('has %s forward the proxy, the certificates and the cloud credentials', (agent) => {
    const written = registrationFor(agent, ['counterproof']).edits[0].apply('');
    for (const name of ['HTTPS_PROXY', 'NODE_EXTRA_CA_CERTS', 'AWS_SESSION_TOKEN'])
      expect(written).toContain(`"${name}"`);
  });

  it.each(['codex', 'gemini', 'opencode'])('registers once with %s', (agent) => {
    for (const { files, apply } of registrationFor(agent, ['counterproof']).edits) {
      const [before, parse] = files[0].endsWith('.toml')
        ? ['# Mine\r\nmine = 1', parseToml]
        : ['// Mine\n{"mine": 1}', parseJsonc];
      const after = apply(before);
      expect([parse(after).mine, after.includes('Mine'), after.includes('counterproof')]).toEqual([1, true, true]);
      expect(apply(after)).toBe(after);
    }
  });

  it.each([
    ['claude', { '.claude/settings.json': '{\n"a": }' }, 'cannot add to .claude/settings.json: line 2'],
    ['claude', { '.claude/settings.json': '{"hooks": {"Stop": {}}}' }, 'hooks.Stop is not a list'],
    ['claude', { '.mcp.json': '[]' }, 'it is not an object'],
    ['claude', { '.mcp.json': Buffer.from('\ufeff{}', 'utf16le') }, 'not saved as UTF-8'],
    ['gemini', { '.gemini': { linkTo: '..' } }, '.gemini is a committed symbolic link'],
    ['gemini', { '.gemini': { linkTo: '.git' } }, '.gemini is a committed symbolic link'],
    ['claude', { '.mcp.json': { linkTo: 'gone' } }, 'leads nowhere'],
    ['claude', { '.claude/settings.json': '{"hooks": {}, "hooks": {}}' }, 'a key twice'],
    ['codex', { '.codex/config.toml': 'mcp_servers = {}' }, 'written on one line'],
  ])('writes nothing for %s where a file is wrong: %#', async (agent, files, message) => {
    const repo = Repo.empty();
    standIn(repo, {});
    repo.commit(files);
    const before = repo.git('status', '--porcelain', '-uall');
    await expect(jsonOf(init, repo, { agent })).rejects.toThrow(message);
    expect(repo.git('status', '--porcelain', '-uall')).toBe(before);
  });
});

it('lists an installed agent, and runs it only once it is named', async () => {
  const repo = Repo.empty();
  const runs = standIn(repo, { doctor: { calls: [['submit_review', { summary: 'ok', findings: [] }]] } });
  const checkOf = async (name) => (await jsonOf(doctor, repo)).checks.find((check) => check.name === name);
  expect(await jsonOf(init, repo)).toMatchObject({ model: null, agents: ['claude'] });
  expect((await checkOf('agents')).detail).toContain('--model cli/claude');
  expect(runs()).toEqual([]);
  await jsonOf(init, repo, { model: 'cli/claude' });
  expect(await checkOf('tool calling')).toMatchObject({ status: 'ok' });
});

describe('the stop hook', () => {
  it('tells of a committed cheat, and lets the agent go where it cannot run', async () => {
    const repo = cheatingRepo();
    standIn(repo, {});
    await jsonOf(init, repo, { agent: 'claude' });
    const { command } = JSON.parse(read(repo, '.claude/settings.json')).hooks.Stop[0].hooks[0];
    const stop = (cwd) => {
      const input = JSON.stringify({ session_id: 'one', cwd, stop_hook_active: false });
      const { status, stdout } = spawnSync('/bin/sh', ['-c', command], { cwd, env: repo.env, input });
      return { status, ...JSON.parse(stdout) };
    };
    expect(stop(repo.dir)).toEqual({
      status: 0,
      decision: 'block',
      reason: expect.stringContaining('add.test.js:3 test-skipped'),
    });
    expect([stop(repo.dir).decision, stop(repo.dir).decision]).toEqual(['block', undefined]);
    expect(stop(scratch())).toEqual({ status: 0, systemMessage: expect.stringContaining('could not run') });
  });

  describe('on the default branch, with no remote', () => {
    const { sound, skipped } = TESTS;
    const start = async (...earlier) => {
      const repo = Repo.empty();
      standIn(repo, {});
      for (const files of earlier) repo.commit(files);
      await jsonOf(init, repo, { agent: 'claude' });
      const stop = async (event) => {
        const input = Readable.from([typeof event === 'string' ? event : JSON.stringify(event)]);
        const stdin = vi.spyOn(process, 'stdin', 'get').mockReturnValue(input);
        return jsonOf(stopHook, repo, { worktree: true }).finally(() => stdin.mockRestore());
      };
      return { repo, stop };
    };

    it('tells of a committed cheat until it is mended, and of none from before init', async () => {
      const { repo, stop } = await start({ 'old.test.js': sound }, { 'old.test.js': skipped });
      const added = repo.commit({ 'add.test.js': sound });
      repo.commit({ 'add.test.js': null });
      repo.commit({ 'notes.md': 'More\n' });
      const { reason } = await stop({ session_id: 'one' });
      expect(reason).toMatch(new RegExp(`weaker than at ${added.slice(0, 12)}:\n> add.test.js`));
      expect(reason).not.toContain('old.test.js');
      expect(await stop('no event')).toMatchObject({ decision: 'block' });
      repo.commit({ 'add.test.js': sound });
      expect(await stop({ session_id: 'one' })).toEqual({ code: 0 });
    });

    it('starts a later session from what the person was told', async () => {
      const { repo, stop } = await start();
      repo.commit({ 'add.test.js': sound });
      repo.commit({ 'add.test.js': skipped });
      // Another hook has sent it back.
      expect(await stop({ session_id: 'one', stop_hook_active: true })).toMatchObject({ decision: 'block' });
      expect((await stop({ session_id: 'one', stop_hook_active: true })).systemMessage).toContain('--base');
      expect(await stop({ session_id: 'one' })).toMatchObject({ decision: 'block' });
      expect(await stop({ session_id: 'two' })).toEqual({ code: 0 });
    });
  });

  it('tells the person instead once the agent has been sent back', () => {
    const result = { verdict: 'weakened', signals: [{ kind: 'test-deleted', path: 'a.js', line: 1, message: 'Gone' }] };
    expect(answerStop(result, { wasSentBack: true, timesBlocked: 0 })).toEqual({
      systemMessage: expect.stringContaining('a.js:1'),
    });
    expect(answerStop({ verdict: 'preserved' }, { wasSentBack: false, timesBlocked: 0 })).toEqual({});
  });
});
