import { randomBytes } from 'node:crypto';
import type { Model } from '../agent/model.ts';
import type { Settings } from '../config/settings.ts';
import { unique } from '../domain/collections.ts';
import { CannotRun } from '../domain/errors.ts';
import { identify, mergeDuplicates } from '../domain/finding.ts';
import { NO_USAGE } from '../domain/pass.ts';
import { GENERAL_PASS, type Receipt } from '../domain/receipt.ts';
import { count } from '../domain/text.ts';
import { decide } from '../domain/verdict.ts';
import { loadChange, maskFor } from '../evidence/change.ts';
import { runStaticChecks } from '../evidence/checks/index.ts';
import { measureCoverage } from '../evidence/coverage.ts';
import { diffRows } from '../evidence/diff-rows.ts';
import { guidanceFor } from '../evidence/guidance.ts';
import { investigate } from '../evidence/investigation.ts';
import { Revision } from '../evidence/revision.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Pin } from '../git/pin.ts';
import type { Store } from '../store/store.ts';
import { gapsIn } from './briefing.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Judged } from './model-passes.ts';
import { promptsDigest } from './prompts.ts';
import type { Progress } from './session.ts';

export interface ReviewRequest {
  pin: Pin;
  objects: ObjectStore;
  settings: Settings;
  /** By pass. With none, only the checks that need no model run. */
  models: ReadonlyMap<string, Model>;
  /** What the author says the change is for. Untrusted. */
  intent: string;
  store: Store;
  report(progress: Progress): void;
  /** On the clock of `performance.now`. */
  startedAt: number;
}

/** Reviews a pinned change and stores the receipt. `refusal` says why a model could not be used at all. */
export async function review(request: ReviewRequest): Promise<{ receipt: Receipt; refusal?: string }> {
  const { pin, objects, settings, models, store, report } = request;
  const id = randomBytes(6).toString('hex');

  const [change, base] = await Promise.all([
    loadChange(objects, pin, settings.exclude),
    Revision.open(objects, pin.base),
  ]);
  if (change.files.length === 0) {
    throw new CannotRun(
      `nothing to review: ${pin.headName} adds no change to ${pin.baseName}. Name other revisions with --base and --head, or review uncommitted work with --worktree`,
    );
  }

  report({ type: 'stage', text: `Investigating ${count(change.files.length, 'changed file')}` });
  const investigation = await investigate(change);
  const staticClaims = await runStaticChecks(investigation);
  const guidance = (paths: string[]) => guidanceFor(base, settings.rules, paths);
  const fingerprint = await fingerprintOf(
    change,
    settings,
    models,
    await guidance(change.files.map(({ path }) => path)),
  );
  const parts = [...investigation.files].map(([file, { outline }]) => ({
    file,
    rows: diffRows(file, outline),
    isWhole: true,
  }));

  const model = models.get(GENERAL_PASS)?.name ?? null;
  const identity = [pin.mergeBase, pin.head, promptsDigest(settings.lenses)];
  let judged: Judged = {
    readings: [],
    findings: identify(mergeDuplicates(staticClaims), identity),
    dismissed: [],
    passes: [],
    usage: NO_USAGE,
    refusal: undefined,
  };
  if (model) {
    const { runModelPasses } = await import('./model-passes.ts');
    const background = {
      investigation,
      staticClaims,
      intent: await maskFor(change, request.intent),
      guidanceFor: guidance,
    };
    judged = await runModelPasses(parts, background, identity, {
      change,
      settings,
      models,
      report,
      save: (position, log) => store.savePass(id, position, log),
    });
  }

  const { readings, findings, dismissed, passes, usage, refusal } = judged;
  const coverage = measureCoverage(change.files, model ? readings : [{ unit: parts, failure: 'no model is named' }]);
  const gaps = gapsIn(investigation, parts);
  const receipt: Receipt = {
    format: 1,
    id,
    createdAt: new Date().toISOString(),
    base: pin.base,
    mergeBase: pin.mergeBase,
    head: pin.head,
    headName: pin.headName,
    fingerprint,
    mode: 'full',
    modeReason: 'every review reads the whole change',
    model,
    ...decide({ model, passes, coverage, findings }),
    summary:
      parts.length === 0
        ? 'Nothing was read: no changed file can be shown to a model.'
        : unique(readings.flatMap(({ summary }) => summary ?? [])).join('\n\n'),
    passes,
    coverage,
    investigation: {
      complete: gaps.length === 0,
      gaps,
      cuts: unique(readings.flatMap(({ briefing }) => briefing.cuts)),
    },
    findings,
    dismissed,
    lessons: [],
    usage: { ...usage, wallMs: Math.round(performance.now() - request.startedAt) },
  };
  await store.saveReceipt(receipt);
  return { receipt, refusal };
}
