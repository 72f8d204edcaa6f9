// Wires a forge to the local repository and its store.

import { connectForge } from '../../infra/forge/connect.ts';
import { originUrl, withAccess } from '../../infra/git/remote/fetch-refs.ts';
import type { PinnedChange, PullRequestHost } from '../../pulls/host.ts';
import { FactsRef } from '../../pulls/state/facts-ref.ts';
import type { Reviewed } from '../../review/review.ts';
import { type Caller, noticeTo } from '../caller.ts';
import type { ReviewOptions, SettingOptions } from '../options.ts';
import { repositoryOf } from '../repository.ts';
import { checkModels, classifierNamed, connectModels } from '../settings/models.ts';
import { loadSettings, type SettingsLoader } from '../settings/settings.ts';
import {
  type LocalRequest,
  type ReviewContext,
  reviewRequestFor,
  runReview,
  withoutModels,
  withReviewContext,
} from './context.ts';

import { priorState } from './history.ts';

export interface HostOptions extends Caller, SettingOptions, Pick<ReviewOptions, 'intent' | 'leads'> {
  /** The page of this run. */
  runUrl?: string;
  /** Use no model or classifier, whatever the settings name. */
  keyless?: boolean;
}

/** `target` is a pull request's number or URL. */
export async function openHost(
  options: HostOptions,
  target?: string,
): Promise<{ host: PullRequestHost; number?: number }> {
  const { env } = process;
  const notice = noticeTo(options);
  const repository = await repositoryOf(options);
  const remoteUrl = await originUrl(repository);
  const { forge, repository: slug, number } = await connectForge({ env, target, remoteUrl, notice });
  const reaching = withAccess(repository, forge.gitAccess());
  const stateSecret = env.COUNTERPROOF_STATE_SECRET?.trim() || undefined;
  const host: PullRequestHost = {
    ...{ forge, slug, notice, stateSecret, savingOnSignal: options.hooks?.savingOnSignal },
    repository: reaching,
    shared: new FactsRef(reaching, { secret: stateSecret, scope: slug.toLowerCase() }, notice, forge.scopes.push),
    runUrl: options.runUrl,
    withChange: (revisions, changeName, work) =>
      withReviewContext(options, revisions, (context) => {
        const settings = options.keyless ? withoutModels(context.settings) : context.settings;
        const settingsOf: SettingsLoader = (flags, config) => loadSettings({ ...options, ...flags }, config);
        return work(pinnedChangeOf({ ...context, settings }, changeName, { review: runReview, settingsOf }, options));
      }),
  };
  return { host, number };
}

/** What differs between a runner and a server. */
export interface ChangeRunner {
  review(context: ReviewContext, request: LocalRequest): Promise<Reviewed>;
  /** For a task's reviews, which name a model of their own. */
  settingsOf: SettingsLoader;
  /** The operator lets proofs run in this process's sandbox. Otherwise they are only written. */
  runsProofs?: boolean;
}

export function pinnedChangeOf(
  unnamed: ReviewContext,
  changeName: string,
  { review, settingsOf, runsProofs }: ChangeRunner,
  { intent: ownIntent, leads }: Pick<ReviewOptions, 'intent' | 'leads'> = {},
): PinnedChange {
  const context = { ...unnamed, name: { changeName } };
  const { pinned, objects, settings, store } = context;
  return {
    ...{ pin: pinned, objects, settings },
    classifier: classifierNamed(settings.classifier),
    save: (recheck, packet) => store.rechecks.add(recheck, packet),
    stored: async () => ({
      prior: await priorState(context),
      marks: await store.marks(),
    }),
    async review({ intent, isOwnBranch, isKeyless, ...asked }) {
      const used = isKeyless ? { ...context, settings: withoutModels(settings) } : context;
      const request = await reviewRequestFor(used, {
        intent: [ownIntent, intent].filter(Boolean).join('\n\n'),
        leads,
      });
      // This process holds the forge's token, so it never runs a fork's code.
      const whenWanted = runsProofs ? (isOwnBranch ? request.proofs : undefined) : {};
      const proofs = settings.proofs && settings.pullRequests.proofs ? whenWanted : undefined;
      const commands = isOwnBranch && settings.pullRequests.runCommands ? request.commands : undefined;
      return review(used, { ...request, ...asked, proofs, commands });
    },
    async answer(inquiry) {
      const { signal, control = signal && { signal } } = context.caller;
      await checkModels(settings, process.env);
      const { answerInquiry } = await import('../../review/conversation/answer.ts');
      const models = await connectModels(settings);
      const answer = await answerInquiry({ pin: pinned, objects, settings, models, control }, inquiry);
      signal?.throwIfAborted();
      return answer;
    },
    repair: async (order) => (await import('../tasks/repair.ts')).repairUnattended(context, order, settingsOf),
  };
}
