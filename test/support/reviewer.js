import { connectModels } from '../../src/app/settings/models.ts';
import { NO_PRIOR } from '../../src/domain/state.ts';
import { sandboxRunner } from '../../src/gates/run-program.ts';
import { resolveSettings } from '../../src/infra/config/settings.ts';
import { ObjectStore } from '../../src/infra/git/objects.ts';
import { openRepository } from '../../src/infra/git/repository.ts';
import { review } from '../../src/review/review.ts';
import { fakeModel } from './model.js';

/** Reviews `feature` in this process, as a runner with no database would: the state goes from run to run as JSON. */
export class Reviewer {
  state = NO_PRIOR;
  marks = [];
  script = () => undefined;

  static async of(repo, settings = {}) {
    const reviewer = Object.assign(new Reviewer(), { repo, settings, repository: await openRepository(repo.dir) });
    reviewer.model = await fakeModel((request) => reviewer.script(request));
    return reviewer;
  }

  /** The receipt, with this run's `requests` and all the text that they held as `seen`. `proofs` is `write` or `run`. */
  async review({ script = () => undefined, base = 'main', full, proofs, ...values } = {}) {
    const { repo, repository, model } = this;
    const settings = resolveSettings([{ values: { model: 'compatible/fake', ...this.settings, ...values } }]);
    const [tip, head, mergeBase] = repo
      .git('rev-parse', base, 'feature', `${base}...feature`)
      .split('\n')
      .toSpliced(2, 2);
    const objects = new ObjectStore(repository);
    this.script = script;
    const facts = [...this.state.facts];
    const { receipt, ledger, refusal } = await review({
      pin: { base: tip, head, mergeBase: mergeBase.slice(1), baseName: base, headName: 'feature' },
      objects,
      settings,
      full,
      prior: this.state,
      marks: this.marks,
      intent: '',
      proofs: { write: {}, run: { runner: async () => sandboxRunner({ repository, objects, settings }) } }[proofs],
      connect: () => connectModels(settings, model.env),
      onFacts: async (learnt) => void facts.push(...learnt),
      savePass: async () => {},
      report() {},
      startedAt: performance.now(),
    }).finally(() => objects.close());
    this.state = JSON.parse(JSON.stringify({ facts, ledger, open: receipt.findings, receiptIds: [receipt.id] }));
    this.last = receipt;
    const requests = model.requests.splice(0);
    return { ...receipt, refusal, requests, seen: requests.map(({ text }) => text).join('\n') };
  }

  mark(finding, outcome) {
    const { mergeBase, head, findings } = this.last;
    const apartFrom = findings.map(({ key }) => key).filter((key) => key !== finding.key);
    this.marks.push({ outcome, by: 'Test', at: '2026-01-01T00:00:00.000Z', finding, mergeBase, head, apartFrom });
  }
}

/** Commits on `main`, and returns to `feature`. */
export function advanceMain(repo, files) {
  repo.git('checkout', '--quiet', 'main');
  repo.commit(files, 'Move on');
  repo.git('checkout', '--quiet', 'feature');
}

export function rebaseOnto(repo, files) {
  advanceMain(repo, files);
  repo.git('rebase', '--quiet', 'main');
}
