// Wires a forge to the local repository and its store.

import { connectForge } from '../../forge/connect.ts';
import { originUrl, withAccess } from '../../git/fetch-refs.ts';
import { FactsRef } from '../../pulls/facts-ref.ts';
import type { Bench, Host } from '../../pulls/host.ts';
import type { Reviewed } from '../../review/review.ts';
import { type Caller, noticeTo } from '../caller.ts';
import type { SettingOptions } from '../options.ts';
import { repositoryOf } from '../repository.ts';
import { classifierNamed } from '../settings/models.ts';
import { atDesk, type Desk, type LocalRequest, requestAt, reviewAt } from './context.ts';
import { priorState } from './history.ts';

export interface HostOptions extends Caller, SettingOptions {
  /** The page of this run. */
  runUrl?: string;
  intent?: string;
  /** Use no model or classifier, whatever the settings name. */
  keyless?: boolean;
}

/** `target` is a pull request's number or URL. */
export async function openHost(options: HostOptions, target?: string): Promise<{ host: Host; number?: number }> {
  const { env } = process;
  const notice = noticeTo(options);
  const repository = await repositoryOf(options);
  const remoteUrl = await originUrl(repository);
  const { forge, repository: slug, number } = await connectForge({ env, target, remoteUrl, notice });
  const reaching = withAccess(repository, forge.gitAccess());
  const stateSecret = env.COUNTERPROOF_STATE_SECRET?.trim() || undefined;
  const host: Host = {
    ...{ forge, slug, notice, stateSecret, savingOnSignal: options.hooks?.savingOnSignal },
    repository: reaching,
    shared: new FactsRef(reaching, { secret: stateSecret, scope: slug.toLowerCase() }, notice),
    runUrl: options.runUrl,
    atBench: (revisions, changeName, work) =>
      atDesk(options, revisions, (desk) => {
        const settings = options.keyless
          ? { ...desk.settings, models: new Map(), classifier: undefined }
          : desk.settings;
        return work(benchAt({ ...desk, settings }, changeName, reviewAt, options.intent));
      }),
  };
  return { host, number };
}

export function benchAt(
  unnamed: Desk,
  changeName: string,
  review: (desk: Desk, request: LocalRequest) => Promise<Reviewed>,
  ownIntent?: string,
): Bench {
  const desk = { ...unnamed, name: { changeName } };
  const { pinned, objects, settings, store } = desk;
  return {
    ...{ pin: pinned, objects, settings },
    classifier: classifierNamed(settings.classifier),
    save: (recheck, packet) => store.rechecks.add(recheck, packet),
    stored: async () => ({
      prior: await priorState(desk),
      marks: await store.marks(),
    }),
    async review({ intent, ...asked }) {
      const request = await requestAt(desk, { intent: [ownIntent, intent].filter(Boolean).join('\n\n') });
      // This process holds the forge's token, so it may write a proof and never runs one.
      const proofs = settings.proofs && settings.pullRequests.proofs ? {} : undefined;
      return review(desk, { ...request, ...asked, proofs });
    },
  };
}
