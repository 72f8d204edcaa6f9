// A pull request on a forge, answered from runners that start empty.
import fs from 'node:fs';
import { openHost } from '../../src/app/review/pull-host.ts';
import { asCaller } from '../../src/entry/cli/caller.ts';
import { handlePullRequest } from '../../src/pulls/handle.ts';
import { markerKind } from '../../src/pulls/state/markers.ts';
import { cli, start } from './cli.js';
import { CALLER, FAULTY, FINDING, SOUND } from './fixtures.js';
import { call, fakeModel, submit } from './model.js';
import { copying, Repo } from './repo.js';

export const LIMIT = 'export const limit = (size: number) => Math.max(size, 100);\n';
export const SECOND = {
  severity: 'P1',
  title: 'The limit is a floor and not a ceiling',
  explanation: 'limit(5000) gives 5000, so a page can have any size.',
  ...{ path: 'src/limit.ts', startLine: 1, endLine: 1, quote: 'Math.max(size, 100)' },
};
export const OUTSIDE = {
  severity: 'P2',
  title: 'The report rounds nothing',
  explanation: 'The average now has a long fraction.',
  ...{ path: 'src/report.ts', startLine: 3, endLine: 3, quote: 'mean([2, 4])' },
};

export const finds =
  (...findings) =>
  ({ pass }) =>
    pass === 'general' ? submit(findings) : undefined;

/** Names the open finding on the mean as fixed. */
export function fixesMean({ pass, text }) {
  const [, key] = /### key (\w+): P1 at src\/mean/.exec(text) ?? [];
  const evidence = [{ ...FINDING, quote: 'values.length' }];
  const fixed = [{ key, reason: 'It divides by the length.', evidence }];
  return pass === 'general' && key
    ? call('submit_review', { summary: 'Mends the mean.', findings: [], fixed })
    : undefined;
}
/** Its line still differs from the base's, so only a model can say that the finding is fixed. */
export const MENDED = { 'src/mean.ts': FAULTY.replace('- 1', '|| 1') };

const repoOf = copying(Repo.of);

export class Pull {
  branch = 'feature';

  static async on(world, { before = {}, after = {}, ...options } = {}) {
    const repo = repoOf(
      { 'src/mean.ts': SOUND, 'src/report.ts': CALLER, ...before },
      { 'src/mean.ts': FAULTY, ...after },
    );
    // The copy's files are newer than its index says.
    repo.git('update-index', '--refresh');
    const pull = Object.assign(new Pull(), { world, repo, script: () => undefined });
    await world.push(repo, 'main', 'main');
    await pull.push();
    pull.number = await world.open(options);
    pull.model = await fakeModel((request) => pull.script(request));
    return pull;
  }

  /** For a run beside another. */
  async withOwnModel() {
    const other = Object.assign(new Pull(), this);
    other.model = await fakeModel((request) => other.script(request));
    return other;
  }

  /** Another pull request with the same faulty line, and a file of its own. */
  async another(branch, options) {
    const other = Object.assign(await this.withOwnModel(), { repo: this.repo.clone(), branch });
    other.repo.git('checkout', '--quiet', '-b', branch, 'origin/main');
    await other.push({ 'src/mean.ts': FAULTY, [`${branch}.md`]: `${branch}\n` });
    other.number = await this.world.open({ head: branch, ...options });
    return other;
  }

  get head() {
    return this.repo.tip(this.branch);
  }

  async push(files) {
    if (files) this.repo.commit(files);
    await this.world.push(this.repo, this.branch, this.branch);
  }

  say(login, text) {
    return this.world.say(this.number, login, text);
  }

  async reply(title, login, text) {
    return this.world.reply(this.number, await this.thread(title), login, text);
  }

  async thread(title) {
    return (await this.world.forge.threads(this.number)).find(({ comments }) => comments[0].body.includes(title));
  }

  runner() {
    const runner = Repo.empty('--bare');
    const fetch = '+refs/heads/*:refs/remotes/origin/*';
    fs.appendFileSync(runner.path('config'), `[remote "origin"]\nurl = ${this.world.cloneUrl}\nfetch = ${fetch}\n`);
    return runner;
  }

  #prepare(script, env) {
    this.script = script ?? (() => undefined);
    this.model.requests.length = 0;
    return { ...this.world.env, ...this.model.env, COUNTERPROOF_STATE_SECRET: 'known to the runners', ...env };
  }

  /** The built command. With `event`, it is started as a workflow starts it. */
  async command(args, { script, env, event, runner = this.runner() } = {}) {
    const [name, payload] = event ?? [];
    const files = { GITHUB_EVENT_PATH: 'event.json', GITHUB_STEP_SUMMARY: 'summary.md', GITHUB_OUTPUT: 'output' };
    runner.write({ 'event.json': JSON.stringify(payload ?? {}), 'summary.md': '', output: '' });
    const actions = { GITHUB_ACTIONS: 'true', GITHUB_EVENT_NAME: name, ...files };
    const workflow = event && (this.world.jobFor?.(event, runner) ?? actions);
    const result = await cli(runner, [...args, '--json'], this.#prepare(script, { ...workflow, ...env }));
    const read = (file) => fs.readFileSync(runner.path(file), 'utf8');
    return {
      ...result,
      json: JSON.parse(result.stdout),
      jobSummary: read('summary.md'),
      output: read('output'),
      runner,
    };
  }

  /** The process of `review --pr --post`, for a test that signals it. */
  start({ script, env } = {}) {
    return start(this.runner(), ['review', '--pr', `${this.number}`, '--post'], this.#prepare(script, env));
  }

  /** Calls `work` with a use case's options, in this process but with a runner's environment. */
  async onRunner(work, { script, env, runner = this.runner(), flags } = {}) {
    const outer = process.env;
    process.env = { ...runner.env, ...this.#prepare(script, env) };
    try {
      return await work({ ...asCaller({ C: runner.dir }), ...flags });
    } finally {
      process.env = outer;
    }
  }

  /** The same as `command` in this process, which is quicker. */
  handlePullRequest({ script, env, runner, flags, ...request } = {}) {
    const handle = async (options) => {
      const { host } = await openHost(options, String(this.number));
      const handled = await handlePullRequest(host, { number: this.number, post: true, ...request });
      return { ...handled, ...handled.judgement };
    };
    return this.onRunner(handle, { script, env, runner, flags });
  }

  /** What was written under a finding, each without its marker. */
  async replies(title) {
    const [, ...replies] = (await this.thread(title)).comments;
    return replies.map(({ body }) => body.replace(/\s*<!-- counterproof:answer \S+ -->$/, ''));
  }

  /** What a person sees. */
  async page(commit = this.head) {
    const { forge, bot } = this.world;
    const [all, threads, comments, checks] = await Promise.all([
      forge.reviews(this.number),
      forge.threads(this.number),
      forge.comments(this.number),
      forge.checks(commit),
    ]);
    const reviews = all.filter(({ author }) => author === bot);
    return {
      reviews,
      threads,
      summaries: reviews.filter(({ body }) => markerKind(body) === 'summary'),
      blocking: reviews.filter(({ stance, isDismissed }) => stance === 'request_changes' && !isDismissed),
      answers: comments.filter(({ author }) => author === bot).map(({ body }) => body),
      check: checks.find(({ name }) => name === 'Counterproof')?.outcome,
    };
  }
}
