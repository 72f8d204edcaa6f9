// Reviews pull requests on the fake GitHub, from runners that start empty. Each branch has a pull request of its own.
import { once } from 'node:events';
import { githubWorld } from '../support/github.js';
import { never, stopServers } from '../support/model.js';
import { Pull } from '../support/pull.js';
import { Repo } from '../support/repo.js';
import { Commits } from './commits.js';
import { Models } from './models.js';
import { FAULT, scriptOf } from './served-models.js';

const modelOf = ({ settings }) => ({ COUNTERPROOF_MODEL: `compatible/fake-${settings}` });
const resultOf = ({ verdict, findings }) => ({ verdict, open: findings.filter(({ pass }) => pass !== 'static') });

export class PullDriver {
  repo = Repo.empty();
  commits = new Commits(this.repo);
  numbers = new Map();
  repeats = {};
  /** Few histories run this way, and some of them have to make a mark and take it back. */
  markChance = 0.6;

  static async open(count) {
    const world = await githubWorld();
    world.env = world.envFor('actions-contents');
    return Object.assign(new PullDriver(), { world, count });
  }

  close() {
    return this.world.close();
  }

  async review([run, other], models) {
    stopServers();
    await this.world.push(this.repo, this.commits.idOf(run.main), 'main');
    const pull = await this.#propose(run, run.branch ?? 'unnamed');
    if (run.hazard === 'kill') return [await this.#kill(pull, run, models[0])];
    if (!other) return [await this.#attend(pull, run, models[0])];
    // A run in this process takes over its environment, so two at once are two commands.
    const both = [pull, await this.#propose(other, 'other')].map(async (one, at) => {
      const options = { script: scriptOf(models[at]), env: modelOf(run) };
      const { json } = await one.command(['review', '--pr', `${one.number}`, '--post'], options);
      return { ...resultOf(json), pull: one, run };
    });
    return Promise.all(both);
  }

  async #propose({ head }, branch) {
    const { world, repo, numbers } = this;
    await world.push(repo, this.commits.idOf(head), branch);
    if (!numbers.has(branch)) numbers.set(branch, await world.open({ head: branch }));
    const pull = Object.assign(new Pull(), { world, repo, branch, number: numbers.get(branch) });
    await world.retarget(pull.number, 'main');
    return pull.withOwnModel();
  }

  async #attend(pull, run, models) {
    return { ...resultOf(await pull.handlePullRequest({ script: scriptOf(models), env: modelOf(run) })), pull, run };
  }

  /** A runner owes nothing of what it was killed in the middle of, and all that was known before. */
  async #kill(pull, run, models) {
    const script = scriptOf(models);
    const fatal = models.claims.length > 0 ? 'verifier' : 'general';
    const child = pull.start({
      script: (request) => (request.pass === fatal && child.kill('SIGKILL') ? never() : script(request)),
      env: modelOf(run),
    });
    child.stdout.resume();
    const [, signal] = await once(child, 'close');
    if (signal) this.count('SIGKILL');
    return { isKilled: true, isKept: () => !signal };
  }

  async mark({ key }, { pull, run }) {
    const id = await pull.say('maintainer', `/counterproof accepted-risk ${key} We know`);
    await this.#attend(pull, run, new Models(run));
    return { id, number: pull.number, branch: pull.branch };
  }

  /** Deleting the comment starts a run on its pull request. It has no model that answers, so it learns nothing else. */
  async takeBack({ id, ...place }) {
    await this.world.remove(id);
    const pull = await Object.assign(new Pull(), { world: this.world, repo: this.repo, ...place }).withOwnModel();
    await pull.handlePullRequest({ script: () => FAULT, onlyIfNew: true, commenters: ['maintainer'] });
  }
}
