// What every use case that reviews a change needs: the pinned change, its settings, and the store.
// Whatever takes long to load is imported when git has work.

import type { Settings } from '../../infra/config/settings.ts';
import { ObjectStore } from '../../infra/git/objects.ts';
import { type Pin, type PinRequest, pin } from '../../infra/git/pin.ts';
import type { Repository } from '../../infra/git/repository.ts';
import type { Store } from '../../infra/store/store.ts';
import type { Reviewed, ReviewRequest } from '../../review/review.ts';
import { once } from '../../util/collections.ts';
import { messageOf, startEarly } from '../../util/errors.ts';
import type { Caller, Observer } from '../caller.ts';
import type { ReviewOptions, SettingOptions } from '../options.ts';
import { repositoryOf, storeOf } from '../repository.ts';
import type { BaseConfig } from '../settings/base-config.ts';
import { type ChangeName, keysOf, nameChange, priorState } from './history.ts';
import { filesNamed, linterResults } from './narrowing.ts';

export interface ReviewContext {
  repository: Repository;
  pinned: Pin;
  objects: ObjectStore;
  settings: Settings;
  name: ChangeName;
  /** The trees of the merge base and the head. */
  trees: string;
  store: Store;
  caller: Caller;
}

/** Its owner closes the store. */
export interface ContextSource {
  repository: Repository;
  caller: Caller;
  openStore(): Promise<Store>;
  settingsOf(config: BaseConfig): Settings | Promise<Settings>;
}

export async function withReviewContext<T>(
  options: Caller & SettingOptions,
  revisions: PinRequest | Pin,
  work: (context: ReviewContext) => Promise<T>,
): Promise<T> {
  const repository = await repositoryOf(options);
  let store: Store | undefined;
  const openStore = async () => {
    store = await storeOf(repository);
    return store;
  };
  const settingsOf = async (config: BaseConfig) =>
    (await import('../settings/settings.ts')).loadSettings(options, config);
  try {
    return await withReviewContextIn({ repository, caller: options, openStore, settingsOf }, revisions, work);
  } finally {
    await store?.close();
  }
}

export async function withReviewContextIn<T>(
  { repository, caller, openStore, settingsOf }: ContextSource,
  revisions: PinRequest | Pin,
  work: (context: ReviewContext) => Promise<T>,
): Promise<T> {
  const isPinned = 'mergeBase' in revisions;
  const loadReader = () => import('../settings/base-config.ts');
  const pinned = isPinned ? revisions : await pin(repository, revisions, loadReader);
  const { readBaseConfig, workingCopyNotice } = await loadReader();
  const objects = new ObjectStore(repository);
  // Git looks for renames while the settings and the store load.
  startEarly(objects.changes(pinned.mergeBase, pinned.head), objects.entries(pinned.head));
  const { base, baseName } = pinned.authority ?? pinned;

  try {
    const [config, name, ...treeIds] = await Promise.all([
      readBaseConfig(objects, base, baseName),
      isPinned ? { changeName: pinned.headName } : nameChange(repository, pinned, revisions.snapshot),
      objects.treeId(pinned.mergeBase),
      objects.treeId(pinned.head),
    ]);
    const staleConfig = workingCopyNotice(repository, config);
    if (staleConfig) caller.onNotice?.(staleConfig);
    const settings = { ...(await settingsOf(config)), signal: caller.signal };
    const store = await openStore();
    return await work({ repository, pinned, objects, settings, name, trees: treeIds.join('..'), store, caller });
  } finally {
    objects.close();
  }
}

export const withoutModels = (settings: Settings): Settings => ({
  ...settings,
  models: new Map(),
  classifier: undefined,
});

const loadReview = () => import('../../review/review.ts');

export type LocalRequest = Omit<ReviewRequest, 'savePass' | 'report' | 'startedAt'>;

export async function reviewRequestFor(
  context: ReviewContext,
  asked: Pick<ReviewOptions, 'intent' | 'full' | 'paths' | 'leads'>,
  env = process.env,
): Promise<LocalRequest> {
  const { pinned, objects, settings, store } = context;
  const { checkModels, compatibleHost, connectModels } = await import('../settings/models.ts');
  await checkModels(settings, env);
  const [prior, marks] = await Promise.all([priorState(context), store.marks(), loadReview()]);
  const host = compatibleHost(settings, env);
  const runner = once(async () => (await import('../../gates/run-program.ts')).sandboxRunner(context));
  return {
    pin: pinned,
    objects,
    settings,
    host,
    full: asked.full,
    only: await filesNamed(context, asked.paths ?? []),
    linted: await linterResults(context, asked.leads),
    prior,
    marks,
    intent: asked.intent,
    connect: () => connectModels(settings, env),
    proofs: settings.proofs ? { runner } : undefined,
    commands: settings.proofs ? { runner } : undefined,
  };
}

/** Reviews the change where the caller can watch and stop it, and stores the receipt. */
export async function runReview(
  context: ReviewContext,
  request: LocalRequest,
  startedAt = context.caller.startedAt ?? performance.now(),
): Promise<Reviewed> {
  const { caller } = context;
  const run = ({ signal, onProgress = () => {} }: Observer) =>
    reviewAndStore(context, {
      ...request,
      control: caller.control ?? (signal && { signal }),
      report: onProgress,
      startedAt,
    });
  const reviewed = await (caller.hooks?.watchReview(run) ?? run(caller));
  caller.signal?.throwIfAborted();
  return reviewed;
}

export async function reviewAndStore(
  context: ReviewContext,
  request: Omit<ReviewRequest, 'savePass'>,
): Promise<Reviewed> {
  const { store } = context;
  const [{ review }, keys] = await Promise.all([loadReview(), keysOf(context)]);
  const reviewed = await review({
    ...request,
    savePass: store.savePass.bind(store),
    onPlanned: (ledger) => store.facts.saveLedger(ledger, keys),
    async onFacts(facts, finished) {
      await store.facts.add(facts, finished);
      if (facts.length > 0) await request.onFacts?.(facts);
    },
  });
  const { receipt, ledger } = reviewed;
  if (ledger) await store.facts.saveLedger(ledger, keys);
  await store.saveReceipt(receipt, keys);
  // The verdict does not depend on it.
  await reviewed.saveDiff(store.diffs).catch((error) => {
    context.caller.onNotice?.(`The dashboard will lack this review's diff: ${messageOf(error)}`);
  });
  return reviewed;
}
