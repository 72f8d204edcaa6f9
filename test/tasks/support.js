import { vi } from 'vitest';
import { approveTask, cancelTask, fix, resumeTask, returnTask, run } from '../../src/entry/cli/tasks/actions.ts';
import { diff, status } from '../../src/entry/cli/tasks/status.ts';
import { useEnv } from '../support/gates.js';
import { call, fakeModel } from '../support/model.js';
import { Repo } from '../support/repo.js';

export const CAST = { implementer: ['compatible/gpt-fake'], reviewer: ['compatible/claude-fake'] };
export const CAST_FLAGS = ['--implementer', 'compatible/gpt-fake', '--reviewer', 'compatible/claude-fake'];

/** `main` is checked out, and holds the files and the config. */
export function project(config = {}, files = {}) {
  const repo = Repo.empty();
  repo.commit({ 'notes.md': 'One\n', '.counterproof/config.yml': JSON.stringify(config), ...files }, 'Start');
  return repo;
}

/** One reply that writes the files and hands them in. */
export const work = (files = {}, responses = undefined) => ({
  calls: [
    ...Object.entries(files).map(([path, content]) => ['write_file', { path, content }]),
    ['submit_work', { summary: 'Did the work.', responses }],
  ],
});

export const keysIn = (text) => [...text.matchAll(/### key (\w+)/g)].map(([, key]) => key);
export const answering = (outcome, files) => (request) =>
  work(
    files,
    keysIn(request.text).map((key) => ({ key, outcome, reason: `I say ${outcome}.` })),
  );

export const findingAt = (path, quote, line = 1) => ({
  ...{ severity: 'P1', title: `${quote} is wrong`, explanation: 'It misleads.' },
  ...{ path, startLine: line, endLine: line, quote },
});

/** Reports the finding while the diff adds its quote, and calls every open finding fixed once it adds `cure`. */
export const objectingTo =
  (finding, cure) =>
  ({ pass, text }) => {
    if (pass !== 'general') return undefined;
    const adds = (quote) => text.split('\n').some((line) => /^\+\d+\|/.test(line) && line.includes(quote));
    const fixed = keysIn(text).map((key) => ({ key, reason: 'Mended.', evidence: [{ ...finding, quote: cure }] }));
    const findings = adds(finding.quote) ? [finding] : [];
    return call('submit_review', { summary: 'Read it.', findings, fixed: adds(cure) ? fixed : [] });
  };

/** The implementer gives one of `rounds` in each conversation, and `others` answers the other passes. */
export async function crew(rounds, others = () => undefined) {
  let begun = 0;
  const model = await fakeModel((request) => {
    if (request.pass !== 'implementer') return others(request);
    if (request.turn === 0) begun++;
    const round = rounds[Math.min(begun, rounds.length) - 1];
    return typeof round === 'function' ? round(request) : round;
  });
  return Object.assign(model, {
    briefs: () => model.of('implementer').flatMap(({ turn, text }) => (turn ? [] : text)),
  });
}

const COMMANDS = {
  run,
  fix,
  approve: approveTask,
  cancel: cancelTask,
  resume: resumeTask,
  return: returnTask,
  diff,
  status,
};

/** The commands, in this process and one at a time. Each gives its JSON with its exit `code`. */
export function commandsIn(repo, model, env = {}) {
  useEnv({ ...repo.env, ...model.env, ...env });
  const invoke = (command, defaults) => async (operand, flags) => {
    let printed = '';
    const spies = [
      vi.spyOn(process.stdout, 'write').mockImplementation((text) => (printed += text)),
      vi.spyOn(process.stderr, 'write').mockImplementation(() => true),
    ];
    try {
      const code = await command({ C: repo.dir, json: true, ...defaults, ...flags }, ...[operand ?? []].flat());
      return { ...JSON.parse(printed), code };
    } finally {
      for (const spy of spies) spy.mockRestore();
    }
  };
  return Object.fromEntries(
    Object.entries(COMMANDS).map(([name, command]) => [name, invoke(command, name === 'run' && CAST)]),
  );
}

/** A task, run until it waits. */
export async function started({ config, files, rounds = [work({ 'new.md': 'New\n' })], others, flags, env } = {}) {
  const [repo, model] = [project(config, files), await crew(rounds, others)];
  const cp = commandsIn(repo, model, env);
  return { repo, model, cp, task: await cp.run('Write it down', flags) };
}

export const subjects = (repo, ref = 'main') => repo.git('log', '--format=%s', ref).split('\n');
export const worktrees = (repo) => repo.git('worktree', 'list').split('\n').length;
