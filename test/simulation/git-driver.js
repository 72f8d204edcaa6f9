// Reviews real commits with the real store, as the command does. A kill is SIGKILL, or a store that stops mid-write.
import { once } from 'node:events';
import { reviewAndStore, reviewRequestFor, withReviewContext } from '../../src/app/review/context.ts';
import { named } from '../../src/domain/facts.ts';
import { openLocalStore } from '../../src/infra/store/sqlite.ts';
import { newMark } from '../../src/learn/cases/marking.ts';
import { start } from '../support/cli.js';
import { fakeModel, never, stopServers } from '../support/model.js';
import { Repo } from '../support/repo.js';
import { Commits } from './commits.js';
import { isAmong } from './models.js';
import { scriptOf } from './served-models.js';

class Killed extends Error {}

/** After `count` writes of facts, nothing more is written. Returns the facts that were. */
function stopAfter(store, count) {
  const [kept, add] = [[], store.facts.add.bind(store.facts)];
  const stop = () => Promise.reject(new Killed());
  let left = count;
  store.facts.add = async (facts, finished) => {
    const room = left;
    left -= facts.length + (finished ? 1 : 0);
    kept.push(...facts.slice(0, Math.max(0, room)));
    await add(facts.slice(0, Math.max(0, room)), left >= 0 ? finished : undefined);
    if (left < 0) store.facts.saveLedger = stop;
  };
  store.saveReceipt = stop;
  return kept;
}

export class GitDriver {
  repo = Repo.empty();
  commits = new Commits(this.repo);
  repeats = { 'same as --full': (run, models) => this.#run(run, models, { full: true }) };

  constructor(count) {
    this.count = count;
  }

  async review(runs, models, random) {
    stopServers();
    const [run, other] = runs;
    this.#checkOut(run);
    if (run.hazard === 'kill' && random.chance(0.4)) return [await this.#kill(run, models[0])];
    const writes = run.hazard === 'kill' ? random.below(5) : undefined;
    const second = other && this.#run(other, models[1], { head: this.commits.idOf(other.head) });
    return Promise.all([this.#run(run, models[0], { writes }), ...(second ? [second] : [])]);
  }

  #checkOut({ head, main, branch, hazard }) {
    const { repo, commits } = this;
    repo.git('update-ref', 'refs/heads/main', commits.idOf(main));
    if (this.branch && branch?.startsWith('renamed') && branch !== this.branch)
      repo.git('branch', '--move', this.branch, branch);
    this.branch = branch;
    repo.git('checkout', '--quiet', '--force', ...(branch ? ['-B', branch] : ['--detach']), commits.idOf(head));
    if (hazard === 'snapshot') repo.git('reset', '--quiet', '--soft', commits.idOf(head.parents[0]));
  }

  async #run(run, models, { full, head, writes }) {
    const { env } = await fakeModel(scriptOf(models));
    const flags = { cwd: this.repo.dir, model: `compatible/fake-${run.settings}`, proofs: false };
    const snapshot = run.hazard === 'snapshot' ? ['worktree', 'staged'][run.head.id % 2] : undefined;
    return withReviewContext(flags, { base: 'main', head, snapshot }, async (context) => {
      const kept = writes !== undefined && stopAfter(context.store, writes);
      const request = { ...(await reviewRequestFor(context, { full }, env)), report() {}, startedAt: 0 };
      try {
        const { receipt } = await reviewAndStore(context, request);
        this.count(`mode: ${receipt.mode}`);
        return { verdict: receipt.verdict, open: receipt.findings.filter(({ pass }) => pass !== 'static'), receipt };
      } catch (error) {
        if (!(error instanceof Killed)) throw error;
        return { isKilled: true, isKept: (answer) => isAmong(kept, answer) };
      }
    });
  }

  /** The built command dies as it asks the verifier, or as it asks the reviewer where there is nothing to report. */
  async #kill(run, models) {
    const fatal = models.claims.length > 0 ? 'verifier' : 'general';
    let wasVerifying = false;
    const script = scriptOf(models);
    const { env } = await fakeModel((request) => {
      if (request.pass !== fatal) return script(request);
      wasVerifying = fatal === 'verifier';
      child.kill('SIGKILL');
      return never();
    });
    const flags = ['--base', 'main', '--no-proofs', '--model', `compatible/fake-${run.settings}`];
    const child = start(this.repo, ['review', ...flags], env, { stdio: 'ignore' });
    const [, signal] = await once(child, 'close');
    if (signal) this.count('SIGKILL');
    return { isKilled: true, isKept: () => wasVerifying || !signal };
  }

  async #inStore(write) {
    const store = await openLocalStore(this.repo.path('.git'));
    await write(store).finally(() => store.close());
  }

  async mark(finding, { receipt }, outcome = 'accepted-risk') {
    const mark = await newMark({ receipt, finding, outcome }, 'Test');
    await this.#inStore((store) => store.saveOutcome(mark));
    return { mark, receipt };
  }

  async takeBack({ mark, receipt }, random) {
    if (random.chance(0.5)) return this.mark(mark.finding, { receipt }, 'confirmed');
    const withdrawal = named({ kind: 'withdrawal', at: new Date().toISOString(), mark: mark.id });
    await this.#inStore((store) => store.facts.add([withdrawal]));
  }
}
