import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { checkModels, connectModels } from '../../../src/app/settings/models.ts';
import { loadSettings } from '../../../src/app/settings/settings.ts';
import { checkOptions, defaultOptions } from '../../../src/app/tasks/options.ts';
import { familyOf } from '../../../src/domain/family.ts';
import { modelNameProblem } from '../../../src/domain/model-name.ts';
import { isRunning } from '../../../src/infra/sandbox/usage.ts';
import { agentNamed } from '../../../src/llm/agents/adapters/index.ts';
import { mayStartIn } from '../../../src/llm/agents/folder.ts';
import { passes } from '../../support/cli.js';
import { FINDING, faultyRepo } from '../../support/fixtures.js';
import { settingsOf, useEnv } from '../../support/gates.js';
import { scratch } from '../../support/repo.js';
import { Reviewer } from '../../support/reviewer.js';
import { commandsIn, crew, project, work } from '../../tasks/support.js';
import { standIn, writeAll } from './support.js';

const submit = (findings = []) => ['submit_review', { summary: 'Read it.', findings }];
const KEYS = { ANTHROPIC_API_KEY: 'its-own-key', OPENAI_API_KEY: 'other', GITHUB_TOKEN: 'other', DATABASE: 'other' };

async function reviewBy(plan, { env, ...settings } = {}) {
  const repo = faultyRepo();
  const runs = standIn(repo, plan);
  const reviewer = await Reviewer.of(repo, { model: 'cli/claude', ...settings });
  reviewer.model.env = { ...repo.env, ...KEYS, ...env };
  return { receipt: await reviewer.review(), runs: runs() };
}

describe('an agent as reviewer', () => {
  it('works in an empty folder with only its own key, and faces the evidence rule and the verifier', async () => {
    const usage = { input_tokens: 100, cache_read_input_tokens: 900, output_tokens: 7 };
    const result = { usage, num_turns: 2, total_cost_usd: 0.25 };
    const { receipt, runs } = await reviewBy({
      general: { calls: [submit([{ ...FINDING, quote: 'not there' }]), submit([FINDING]), submit()], result },
      verifier: { calls: [['submit_verification', { outcome: 'upheld', reason: 'It is so.' }]], result },
    });
    expect(receipt).toMatchObject({
      verdict: 'request_changes',
      findings: [{ status: 'verified', quote: FINDING.quote }],
      usage: { modelCalls: 4, inputTokens: 2000, cachedInputTokens: 1800, outputTokens: 14, costUsd: 0.5 },
    });
    const [{ args, prompt, env, files, cwd, mode }] = runs;
    expect([files, mode, fs.existsSync(cwd)]).toEqual([[], 0o700, false]);
    expect([prompt, args.join(' ')].map((text) => text.includes(FINDING.quote))).toEqual([true, false]);
    expect(Object.keys(KEYS).filter((name) => env[name])).toEqual(['ANTHROPIC_API_KEY']);
  });

  const failing = (result) => ({ result: { is_error: true, result }, code: 1 });
  it.each([
    ['missing', {}, { env: { PATH: '.' } }, 'failed', 'is not installed: no claude is on PATH'],
    ['signed out', failing('its-own-key: Please run /login'), {}, 'failed', 'run claude auth login ([MASKED_SECRET]'],
    ['chatty', { chatter: true, detach: true }, {}, 'failed', 'printed more than 20 MB'],
    [
      'hung',
      { hang: true, says: 'Press Enter' },
      { budget: { minutes: 0.025 } },
      'failed',
      'stopped. It said: Press Enter',
    ],
    ['gone, with a daemon left', { detach: true, code: 1 }, {}, 'failed', 'exited with status 1'],
    [
      'content with prose',
      { result: { result: 'No findings.' } },
      {},
      'failed',
      'without a valid call of submit_review',
    ],
    ['lost', { calls: [...Array(4).fill(['submit_review', {}]), submit()] }, {}, 'failed', 'no valid submission in 4'],
    [
      'endless',
      { calls: [...Array(8).fill(['find_files', { pattern: '*' }]), submit()] },
      { budget: { steps: 2 } },
      'budget_exhausted',
      '2 steps',
    ],
    [
      'too dear',
      { calls: [...Array(20).fill(['find_files', { pattern: '*' }]), submit()] },
      { budget: { tokens: 20_000 } },
      'budget_exhausted',
      '20,000 tokens',
    ],
  ])('approves nothing, and leaves no process, where it is %s', async (_, general, settings, status, reason) => {
    const { receipt, runs } = await reviewBy({ general }, settings);
    expect([receipt.verdict, ...passes(receipt)]).toEqual(['incomplete', `general ${status}`]);
    expect(receipt.passes[0].reason).toContain(reason);
    expect(runs.flatMap(({ pids }) => pids).filter(isRunning)).toEqual([]);
  });

  it("cannot be a command of the user's own", async () => {
    const asked = reviewBy({}, { model: 'cli/mine', agents: { mine: { command: 'claude' } } });
    await expect(asked).rejects.toThrow('cli/mine can implement but not review');
  });
});

describe('an agent as implementer', () => {
  async function implementBy(implementer, plan, agents = {}) {
    const [repo, model] = [project(), await crew([work({ 'second.md': 'Second\n' })])];
    const runs = standIn(repo, { implementer: plan });
    writeAll(repo.env.HOME, { '.config/counterproof/config.yml': { agents } });
    const cp = commandsIn(repo, model, KEYS);
    const task = await cp.run('Write it down', { implementer, reviewer: ['compatible/gemini-fake'] });
    return { task, runs: runs(), changed: repo.git('diff', '--name-only', 'main', task.head) };
  }

  it('hands over to the next at its usage limit, and its work stays', async () => {
    const { task, changed } = await implementBy(['cli/claude', 'compatible/gpt-fake'], {
      calls: [
        ['write_file', { path: 'first.md', content: 'First\n' }],
        ['write_file', { path: '../out.md', content: '' }],
      ],
      result: { is_error: true, result: "You've hit your limit · resets 3pm" },
    });
    expect([task.state, changed]).toEqual(['awaiting_human', 'first.md\nsecond.md']);
  });

  it("may be a command of the user's own, which works in the worktree and ends with words", async () => {
    const mine = { command: 'claude --mcp-config {mcpConfig} "{model}" {folder}', env: ['DATABASE'] };
    const { task, changed, runs } = await implementBy(
      ['cli/mine/a;$(b)'],
      { files: { 'new.md': 'New\n' }, result: { result: 'Wrote it.', usage: { input_tokens: 700_000 } } },
      { mine },
    );
    const [{ args, cwd, env, prompt }] = runs;
    expect([task.state, changed, ...args.slice(2)]).toEqual(['awaiting_human', 'new.md', 'a;$(b)', cwd]);
    expect(Object.keys(KEYS).filter((name) => env[name])).toEqual(['DATABASE']);
    expect([task.summary, task.usage.inputTokens > 700_000]).toEqual(['Wrote it.', true]);
    expect(prompt).toMatch(/You implement one task.*Write it down/s);
  });
});

it.each([
  ['cli/claude', 'claude'],
  ['cli/claude/fable', 'claude'],
  ['cli/codex', 'gpt'],
  ['cli/gemini/flash', 'gemini'],
  ['cli/opencode/anthropic/claude-sonnet-5-5', 'claude'],
  ['cli/mine/qwen3-coder', 'qwen'],
  ['cli/mine', 'mine'],
])('counts %s as of the family %s', (name, family) => expect(familyOf(name)).toBe(family));

it.each([
  ['gemini', { 'task/a.js': '', '.gemini/settings.json': '' }, 'Do it', true],
  ['gemini', { 'task/.gemini/settings.json': '' }, 'Do it', false],
  ['gemini', { 'task/a.js': '', '.env': '' }, 'Do it', false],
  ['gemini', { 'task/a.js': '' }, 'See @a.js', false],
  ['opencode', { 'task/a.js': '' }, 'Do it', true],
  ['opencode', { 'task/a.js': '', '.opencode/plugins/a.js': '' }, 'Do it', false],
  ['claude', { 'task/.claude/settings.json': '' }, 'See @a.js', true],
])('lets %s start in a worktree among %j, told %j: %s', (agent, files, prompt, may) => {
  const folder = scratch();
  writeAll(folder, files);
  expect(mayStartIn(`${folder}/task`, agentNamed(`cli/${agent}`).adapter, prompt)).toBe(may);
});

it('takes no flag for a model', () =>
  expect(modelNameProblem('cli/claude/--tools=default')).toContain('is not an agent'));

it.each([
  [{ agents: { mine: { command: 'x' } } }, {}, 'only your own config file'],
  [{ tasks: { implementer: 'cli/mine' } }, { agents: { mine: { command: 'x' } } }, 'only a built-in agent'],
  [{ models: { verifier: 'cli/mine' } }, {}, 'only a built-in agent'],
  [{}, { agents: { claude: { command: 'x' } } }, 'it is built in'],
  [{}, { agents: { mine: { env: ['A'] } } }, 'needs a `command`'],
])('refuses the settings %j with %j', (repository, user, message) =>
  expect(() => settingsOf(repository, user)).toThrow(message),
);

describe('an agent that a repository names', () => {
  const inClone = (config, user = {}, flags = {}) => {
    const HOME = scratch();
    writeAll(HOME, { '.config/counterproof/config.yml': user });
    useEnv({ HOME, COUNTERPROOF_BASE_URL: 'http://127.0.0.1:1' });
    return loadSettings(flags, { baseName: 'main', bytes: Buffer.from(JSON.stringify(config)) });
  };
  const REFUSAL = 'runs only once you have named it yourself';

  it.each([
    [{ model: 'cli/claude' }, {}],
    [{ model: 'cli/claude/opus' }, { model: 'cli/codex' }],
    [{ models: { verifier: 'cli/claude' } }, { model: 'compatible/a' }],
  ])('does not run for %j with %j', async (config, user) => {
    for (const use of [checkModels, connectModels])
      await expect(use(inClone(config, user), process.env)).rejects.toThrow(REFUSAL);
  });

  it.each([
    [{ model: 'cli/claude/opus' }, { model: 'cli/claude' }, {}, 'cli/claude/opus'],
    [{ model: 'cli/claude' }, { agents: { claude: {} } }, {}, 'cli/claude'],
    [{ model: 'cli/claude' }, {}, { model: 'cli/claude' }, 'cli/claude'],
    [{ model: 'cli/claude' }, {}, { model: 'cli/codex' }, 'cli/codex'],
    [{ tasks: { implementer: 'cli/claude' } }, { model: 'cli/codex' }, {}, 'cli/codex'],
  ])('is no obstacle for %j with %j and %j', async (config, user, flags, name) =>
    expect((await connectModels(inClone(config, user, flags))).get('general').name).toBe(name),
  );

  it('implements only where the user names it too', async () => {
    const settings = inClone({ tasks: { implementer: 'cli/claude', reviewer: 'compatible/a' } });
    await expect(checkOptions(defaultOptions(settings), settings)).rejects.toThrow(REFUSAL);
    await expect(checkOptions(defaultOptions(settings), settings, ['cli/claude'])).resolves.toBeUndefined();
  });
});

it('lets --no-proofs turn proofs off, and its absence not turn them on', () => {
  useEnv({ HOME: '/nonexistent' });
  expect(loadSettings({ proofs: false }).proofs).toBe(false);
  expect(loadSettings({ proofs: true }, { baseName: 'main', bytes: Buffer.from('proofs: false') }).proofs).toBe(false);
});
