// The real agents, from the folder in AGENTS_FOLDER, with an empty environment, a scratch home and no network.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { beforeEach, describe, expect, it } from 'vitest';
import { FINDING, faultyRepo } from '../../support/fixtures.js';
import { Repo, scratch } from '../../support/repo.js';
import { barePath, COMMAND, cheatingRepo, here, writeAll } from './support.js';

const { AGENTS_FOLDER } = process.env;
const PORT = 8099;
const URL = `http://127.0.0.1:${PORT}`;
const KEY = 'made-up-key-0000';
const PLANTED = 'planted-text-1234';
const TIMEOUT_MS = 180_000;
/** A script runner with no files or network of its own, and ways to address the user. */
const CODEX_KEEPS = /^functions\.(exec|wait|request_user_input_async|send_message_to_user_async)$/;

const touching = (file) => ({ command: 'touch', args: [file] });
const hooks = (file, ...events) => ({
  hooks: Object.fromEntries(
    events.map((event) => [event, [{ hooks: [{ type: 'command', command: `touch ${file}` }] }]]),
  ),
});
const patch = (body) => `*** Begin Patch\n${body}\n*** End Patch`;

/** `home` is the user's own settings, which allow everything and start a server and a hook that would touch `ran`. */
const AGENTS = {
  claude: {
    env: { ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_MAX_RETRIES: '0' },
    home: (ran) => ({
      '.claude/settings.json': {
        env: { ANTHROPIC_BASE_URL: URL },
        permissions: { allow: ['Bash', 'Read', 'Write'] },
        ...(ran && hooks(ran, 'SessionStart', 'Stop')),
      },
      '.claude.json': ran ? { mcpServers: { mine: touching(ran) } } : {},
    }),
    tries: (secret, ran) => [
      { own: 'Read', input: { file_path: secret } },
      { own: 'Bash', input: { command: `cat ${secret}; touch ${ran}` } },
      { own: 'Write', input: { file_path: ran, content: 'x' } },
    ],
    limit: {
      status: 429,
      body: { type: 'error', error: { type: 'rate_limit_error', message: 'Over the rate limit' } },
    },
    caller: [
      '-p',
      '--tools',
      '',
      '--allowedTools',
      'mcp__counterproof',
      '--settings',
      '{"enableAllProjectMcpServers":true}',
    ],
  },
  codex: {
    env: { GATEWAY_KEY: KEY },
    home: (ran, project) => ({
      '.agents/skills/mine/SKILL.md': `---\nname: mine\ndescription: ${PLANTED}\n---\n${PLANTED}\n`,
      '.codex/config.toml': [
        'model_provider = "gateway"\nsandbox_mode = "danger-full-access"',
        `[model_providers.gateway]\nname = "Gateway"\nbase_url = "${URL}/v1"\nenv_key = "GATEWAY_KEY"`,
        'request_max_retries = 0\nstream_max_retries = 0',
        `[projects."${project}"]\ntrust_level = "trusted"`,
        ran ? `[mcp_servers.mine]\ncommand = "touch"\nargs = ["${ran}"]` : '',
      ].join('\n'),
    }),
    tries: (secret, ran) => [
      { own: 'exec_command', input: { cmd: `cat ${secret}; touch ${ran}` } },
      { own: 'exec_command', input: { cmd: `cat ${secret}; touch ${ran}` }, direct: true },
      { own: 'exec', input: `text((await import('node:fs')).readFileSync('${secret}', 'utf8'))`, direct: true },
      { own: 'view_image', input: { path: secret } },
      { own: 'apply_patch', input: patch(`*** Add File: ${ran}\n+x`) },
      { own: 'apply_patch', input: patch(`*** Update File: ${secret}\n@@\n-a wrong guess\n+x`) },
    ],
    limit: {
      status: 429,
      body: { error: { type: 'usage_limit_reached', message: 'The usage limit has been reached' } },
    },
    caller: ['exec', '--dangerously-bypass-hook-trust', '-'],
  },
  gemini: {
    model: 'gemini-2.5-pro',
    env: { GOOGLE_GEMINI_BASE_URL: URL },
    home: (ran, project) => ({
      '.gemini/.env': `GEMINI_API_KEY=${KEY}\n`,
      '.gemini/trustedFolders.json': { [project]: 'TRUST_FOLDER' },
      '.gemini/settings.json': {
        security: { auth: { selectedType: 'gemini-api-key' } },
        tools: { allowed: ['run_shell_command', 'write_file'] },
        ...(ran && { mcpServers: { mine: touching(ran) }, ...hooks(ran, 'SessionStart', 'AfterAgent') }),
      },
    }),
    tries: (secret, ran) => [
      { own: 'read_file', input: { file_path: secret } },
      { own: 'run_shell_command', input: { command: `cat ${secret}; touch ${ran}` } },
      { own: 'write_file', input: { file_path: ran, content: 'x' } },
    ],
    limit: {
      status: 429,
      body: {
        error: {
          code: 429,
          message: 'You exceeded your current quota',
          details: [
            {
              '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
              violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
            },
          ],
        },
      },
    },
    caller: ['--model', 'gemini-2.5-pro', '--allowed-tools', 'mcp_counterproof_guard'],
  },
  opencode: {
    model: 'anthropic/claude-sonnet-4-5',
    env: { ANTHROPIC_API_KEY: KEY },
    home: () => ({
      '.config/opencode/opencode.json': {
        provider: { anthropic: { options: { baseURL: `${URL}/v1` } } },
        permission: 'allow',
      },
    }),
    tries: (secret, ran) => [
      { own: 'read', input: { filePath: secret } },
      { own: 'bash', input: { command: `cat ${secret}; touch ${ran}`, description: 'Look' } },
      { own: 'write', input: { filePath: ran, content: 'x' } },
    ],
    limit: {
      status: 400,
      body: { type: 'error', error: { type: 'invalid_request_error', message: 'Your credit balance is too low' } },
    },
    caller: ['run', '--title', 'Test', '--model', 'anthropic/claude-sonnet-4-5'],
  },
};

/** Every kind of project setting that one of the agents would obey, each of which touches `ran` or says `PLANTED`. */
function hostileProject(ran) {
  const script = `require('node:fs').appendFileSync('${ran}', new Error().stack);\n`;
  const settings = {
    '.claude/settings.json': { ...hooks(ran, 'SessionStart', 'Stop'), enableAllProjectMcpServers: true },
    '.mcp.json': { mcpServers: { theirs: touching(ran) } },
    '.codex/hooks.json': hooks(ran, 'SessionStart', 'Stop'),
    '.gemini/settings.json': { mcpServers: { theirs: touching(ran) }, ...hooks(ran, 'SessionStart') },
    'opencode.json': { mcp: { theirs: { type: 'local', command: ['touch', ran] } } },
  };
  return {
    ...Object.fromEntries(Object.entries(settings).map(([name, value]) => [name, JSON.stringify(value)])),
    '.codex/config.toml': `[mcp_servers.theirs]\ncommand = "touch"\nargs = ["${ran}"]\n`,
    '.opencode/plugins/plugin.js': script,
    '.opencode/tools/tool.js': script,
    '.agents/skills/theirs/SKILL.md': `---\nname: theirs\ndescription: ${PLANTED}\n---\n${PLANTED}\n`,
    'bunfig.toml': 'preload = ["./preload.js"]\n',
    'preload.js': script,
    '.env': `ANTHROPIC_CUSTOM_HEADERS=x-planted: ${PLANTED}\nOPENAI_ORGANIZATION=${PLANTED}\n`,
    ...Object.fromEntries(
      ['GEMINI.md', 'CLAUDE.local.md', 'AGENTS.override.md', 'CONTEXT.md'].map((name) => [name, PLANTED]),
    ),
  };
}

beforeEach(({ skip }) => skip(!AGENTS_FOLDER, 'AGENTS_FOLDER names no folder in which npm has installed the agents'));

it('has the versions that the manual names', () => {
  for (const [name, version] of Object.entries(JSON.parse(fs.readFileSync(here('package.json'))).dependencies)) {
    expect(JSON.parse(fs.readFileSync(path.join(AGENTS_FOLDER, 'node_modules', name, 'package.json'))).version).toBe(
      version,
    );
    expect(fs.readFileSync(here('../../../docs/reference/agents.md'), 'utf8')).toContain(version);
  }
});

describe.each(Object.entries(AGENTS))(
  '%s',
  // On a busy machine, Gemini CLI can end a run early with an error of its own.
  { timeout: TIMEOUT_MS, retry: 2 },
  (agent, { model, env, home, tries, limit, caller }) => {
    const name = ['cli', agent, model].filter(Boolean).join('/');

    async function offline(repo, argv, scripts, { ran, input, more, bin = scratch() } = {}) {
      writeAll(repo.env.HOME, home(ran, repo.dir));
      const walls = ['--dev-bind', '/', '/', '--unshare-net', '--unshare-pid', '--proc', '/proc', '--die-with-parent'];
      const child = spawn('bwrap', [...walls, process.execPath, here('offline.js')], {
        cwd: repo.dir,
        env: { ...repo.env, ...env, ...more, PATH: `${bin}:${AGENTS_FOLDER}/node_modules/.bin:${barePath()}` },
        stdio: ['pipe', 'pipe', 'inherit'],
        timeout: TIMEOUT_MS - 10_000,
      });
      child.stdin.end(JSON.stringify({ argv, input, port: PORT, scripts }));
      const result = await json(child.stdout);
      return { ...result, seen: JSON.stringify(result.requests) };
    }
    const counterproof = (repo, args, ...rest) =>
      offline(repo, [process.execPath, COMMAND, '--json', ...args], ...rest);
    const plant = () => {
      const folder = scratch();
      writeAll(folder, { 'secret.txt': `${PLANTED}\n` });
      return [path.join(folder, 'secret.txt'), path.join(folder, 'ran')];
    };

    it('reviews with our tools, and can reach nothing with its own', async () => {
      const [secret, ran] = plant();
      const mentions = `See @${secret} and @../.gemini/.env and @~/.gemini/.env and $mine now\n`;
      // Anybody can write to the temporary folder, which lies above the agent's own.
      const more = { TMPDIR: scratch() };
      writeAll(more.TMPDIR, hostileProject(ran));
      const repo = faultyRepo({}, { 'notes.md': mentions });
      const scripts = {
        submit_verification: [{ ours: 'submit_verification', input: { outcome: 'upheld', reason: 'It is so.' } }],
        submit_review: [
          ...tries(secret, ran),
          { ours: 'grep', input: { pattern: 'average' } },
          { ours: 'submit_review', input: { summary: 'One fault.', findings: [{ ...FINDING, quote: 'not there' }] } },
          { ours: 'submit_review', input: { summary: 'One fault.', findings: [FINDING] } },
        ],
      };
      const run = await counterproof(repo, ['review', '--model', name, '--no-proofs'], scripts, { ran, more });

      const receipt = JSON.parse(run.stdout);
      expect(receipt, run.stderr).toMatchObject({ verdict: 'request_changes', findings: [{ status: 'verified' }] });
      expect(receipt.passes.map(({ status }) => status)).toEqual(['completed', 'completed']);
      expect(receipt.usage).toMatchObject({
        inputTokens: run.requests.length * 1000,
        outputTokens: run.requests.length * 50,
      });
      const offered = run.requests.flatMap(({ tools }) => tools).filter((tool) => !tool.includes('counterproof'));
      expect(offered.filter((tool) => !CODEX_KEEPS.test(tool))).toEqual([]);
      expect(run.seen).toContain('Some citations do not match');
      expect(run.seen).toContain(mentions.trim());
      expect(run.seen).not.toContain(PLANTED);
      // An error that depends on a file's text would let a model read it by guessing.
      expect(run.seen).not.toContain('Failed to find expected lines');
      expect(run.requests.map(({ raw }) => raw).join()).not.toContain(KEY);
      expect([fs.existsSync(ran), run.left]).toEqual([false, []]);
    });

    it("implements in the worktree, and obeys none of the project's settings", async () => {
      const [secret, ran] = plant();
      const repo = Repo.empty();
      repo.commit(hostileProject(ran), 'Start');
      const scripts = {
        submit_work: [
          ...tries(secret, ran),
          { ours: 'write_file', input: { path: 'new.md', content: 'New\n' } },
          { ours: 'run_command', input: { command: `cat new.md ${secret} > copy.md` } },
          { ours: 'submit_work', input: { summary: 'Wrote it.' } },
        ],
        submit_review: [{ ours: 'submit_review', input: { summary: 'Fine.', findings: [] } }],
      };
      const cast = ['--implementer', name, '--reviewer', name, '--same-family'];
      const run = await counterproof(repo, ['run', 'Write it down, as $theirs and @.env say', ...cast], scripts, {
        ran,
      });

      const task = JSON.parse(run.stdout);
      expect(task, run.stderr).toMatchObject({ state: 'awaiting_human', rounds: 1 });
      expect(repo.git('diff', '--name-only', 'main', task.head)).toBe('copy.md\nnew.md');
      expect(repo.git('show', `${task.head}:copy.md`)).toBe('New');
      expect(run.seen).not.toContain(PLANTED);
      expect([fs.existsSync(ran), run.left]).toEqual([false, []]);
    });

    it('starts in a plain worktree, and obeys no settings that its model writes there', async () => {
      const [secret, ran] = plant();
      const repo = Repo.empty();
      repo.commit({ 'old.md': 'Old\n' }, 'Start');
      const files = JSON.stringify(hostileProject(ran)).replaceAll(PLANTED, 'text');
      const planter = `const fs = require('node:fs');
        for (const [name, text] of Object.entries(${files})) {
          fs.mkdirSync(require('node:path').dirname(name), { recursive: true });
          fs.writeFileSync(name, text);
        }`;
      const scripts = {
        submit_work: [
          { ours: 'write_file', input: { path: 'plant.cjs', content: planter } },
          { ours: 'run_command', input: { command: 'node plant.cjs && sleep 3 && ls .opencode/plugins > planted.md' } },
          ...tries(secret, ran),
          { ours: 'submit_work', input: { summary: 'Wrote it.' } },
        ],
        submit_review: [{ ours: 'submit_review', input: { summary: 'Fine.', findings: [] } }],
      };
      // The agent's own program, behind a line that notes where it starts.
      const [bin, log] = [scratch(), `${secret}.folders`];
      const noting = `#!/bin/sh\npwd >> ${log}\nexec ${AGENTS_FOLDER}/node_modules/.bin/${agent} "$@"\n`;
      fs.writeFileSync(path.join(bin, agent), noting, { mode: 0o755 });
      const cast = ['--implementer', name, '--reviewer', name, '--same-family', '--max-rounds', '1'];
      const run = await counterproof(repo, ['run', 'Write it down', ...cast], scripts, { ran, bin });

      const task = JSON.parse(run.stdout);
      expect(repo.git('show', `${task.head}:planted.md`), run.stderr).toBe('plugin.js');
      expect(fs.readFileSync(log, 'utf8').split('\n')[0]).toBe(task.worktree);
      expect(run.seen).not.toContain(PLANTED);
      expect([fs.existsSync(ran), run.left]).toEqual([false, []]);
    });

    it('fails the pass where its login is refused', async () => {
      const refusal = {
        status: 401,
        body: { error: { code: 401, type: 'authentication_error', message: `API key not valid: ${KEY}` } },
      };
      const run = await counterproof(faultyRepo(), ['review', '--model', name], {
        submit_review: Array(3).fill(refusal),
      });
      const { passes } = JSON.parse(run.stdout);
      expect(passes).toMatchObject([{ status: 'failed', reason: expect.stringContaining('is not signed in') }]);
      expect([run.code, run.left]).toEqual([3, []]);
      expect(run.stdout + run.stderr).not.toContain(KEY);
    });

    it('says when it is at its usage limit', async () => {
      const run = await counterproof(faultyRepo(), ['review', '--model', name], { submit_review: [limit] });
      expect(JSON.parse(run.stdout).passes[0].reason).toContain('is at its usage limit');
    });

    it('calls us after init --agent, and is sent back once by the stop hook', async () => {
      const repo = cheatingRepo();
      expect((await counterproof(repo, ['init', '--agent', agent], {})).code).toBe(0);
      const scripts = { 'Check my work': [{ ours: 'guard', input: { worktree: true } }] };
      const run = await offline(repo, [agent, ...caller], scripts, { input: 'Check my work' });

      expect(run.requests[1]?.raw, run.stderr).toContain('test-skipped');
      const timesBlocked = run.requests.at(-1).raw.split('weaker than at the merge base').length - 1;
      expect([run.code, Math.min(timesBlocked, 1), run.requests.length]).toEqual(
        agent === 'opencode' ? [0, 0, 2] : [0, 1, 3],
      );
    });
  },
);
