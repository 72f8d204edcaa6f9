import { randomBytes } from 'node:crypto';
import type { Model } from '../agent/model.ts';
import type { Settings } from '../config/settings.ts';
import { CannotRun } from '../domain/errors.ts';
import { identifier } from '../domain/finding.ts';
import { GENERAL_PASS, type PassLog, type Receipt } from '../domain/receipt.ts';
import { count } from '../domain/text.ts';
import { loadChange } from '../evidence/change.ts';
import { runStaticChecks } from '../evidence/checks/index.ts';
import { guidanceFor } from '../evidence/guidance.ts';
import { investigate, partsOf } from '../evidence/investigation.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Pin } from '../git/pin.ts';
import type { Store } from '../store/store.ts';
import { fingerprintOf } from './fingerprint.ts';
import { promptsDigest } from './prompts.ts';
import { assembleReceipt, withNoModel } from './receipt.ts';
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

// The model SDK takes a while to load, and a review with no model does without it.
const loadModelPasses = () => import('./model-passes.ts');

/** Reviews a pinned change and stores the receipt. `refusal` says why a model could not be used at all. */
export async function review(request: ReviewRequest): Promise<{ receipt: Receipt; refusal?: string }> {
  const { pin, objects, settings, models, store, report } = request;
  const id = randomBytes(6).toString('hex');
  const model = models.get(GENERAL_PASS)?.name ?? null;

  const change = await loadChange(objects, pin, settings.exclude);
  if (change.files.length === 0) {
    const advice = 'Name other revisions with --base and --head, or review uncommitted work with --worktree';
    throw new CannotRun(`nothing to review: ${pin.headName} adds no change to ${pin.baseName}. ${advice}`);
  }
  const guidance = (paths: string[]) => guidanceFor(change.baseTip, settings.rules, paths);
  const fingerprint = await fingerprintOf(
    change,
    settings,
    models,
    await guidance(change.files.map(({ path }) => path)),
  );

  report({ type: 'stage', text: `Investigating ${count(change.files.length, 'changed file')}` });
  const investigation = await investigate(change, model ? loadModelPasses : undefined);
  const staticClaims = await runStaticChecks(investigation);
  const parts = partsOf(investigation);

  const identify = identifier([pin.mergeBase, pin.head, promptsDigest(settings.lenses)]);
  const background = { investigation, staticClaims, intent: await change.mask(request.intent), guidanceFor: guidance };
  const save = (position: number, log: PassLog) => store.savePass(id, position, log);
  const judged = model
    ? await (await loadModelPasses()).runModelPasses(parts, background, identify, {
        change,
        settings,
        models,
        report,
        save,
      })
    : withNoModel(staticClaims.map(identify));

  const wallMs = Math.round(performance.now() - request.startedAt);
  const receipt = assembleReceipt({ id, pin, fingerprint, model, investigation, parts, judged, wallMs });
  await store.saveReceipt(receipt);
  return { receipt, refusal: judged.refusal };
}
