// One job: a pull request is answered as a workflow would answer it, from a mirror and under the operator's rules.

import path from 'node:path';
import { atDeskIn, type Desk, type LocalRequest, reviewAndStore } from '../app/review/context.ts';
import { benchAt } from '../app/review/pull-host.ts';
import type { BaseConfig } from '../app/settings/base-config.ts';
import { loadSettings } from '../app/settings/settings.ts';
import { digest } from '../domain/digest.ts';
import { CannotRun, messageOf } from '../domain/errors.ts';
import type { Wish } from '../domain/wish.ts';
import type { Forge, PullRequest } from '../forge/forge.ts';
import { dropLocks, fetchingFrom, openMirror } from '../git/mirror.ts';
import { importOutcomes } from '../learn/freeze.ts';
import { attend } from '../pulls/attend.ts';
import type { Bench, Host } from '../pulls/host.ts';
import { nameOf } from '../pulls/pinning.ts';
import type { Attended, Errand } from '../pulls/request.ts';
import { classifierPrice, MOST_CLASSIFIER_TOKENS } from '../recheck/classify.ts';
import { Purse } from './caps.ts';
import type { Context } from './context.ts';
import { originOf } from './origin.ts';
import { underPolicy } from './policy.ts';
import { adoptEarlierMarks, sharedIn } from './shared.ts';

/** Trying again would end the same way. The check says why. */
export class Declined extends CannotRun {}

export interface Job extends Pick<Errand, 'commenters' | 'justPosted'> {
  wish: Wish;
  forge: Forge;
  pull: PullRequest;
  /** Its reason is thrown, once what was finished is stored. */
  signal: AbortSignal;
  notice(text: string): void;
  /** Told which head and base branch are about to be judged. */
  onPinned(head: string, baseBranch: string): void;
}

export const mirrorsIn = (dataDir: string): string => path.join(dataDir, 'mirrors');

export async function grant(context: Context, job: Job): Promise<Attended> {
  const { options, flags, stateSecret, log } = context;
  const { wish, forge, pull, commenters, justPosted, signal, notice } = job;
  const { repository: key, source, number, group } = wish;
  const origin = () => originOf(context, source, forge);
  const folder = path.join(mirrorsIn(options.dataDir), `${digest(key).slice(0, 24)}.git`);
  const mirror = await openMirror(folder, origin(), pull.head);
  dropLocks(mirror, nameOf(pull));

  const store = context.store.storeOf(key);
  const purse = new Purse(context.store.spend, options.caps, wish, (error) => log.error('cannot settle a call', error));
  const settingsOf = (config: BaseConfig) => {
    try {
      return underPolicy(loadSettings(flags, config), loadSettings(flags), options, notice);
    } catch (error) {
      throw new Declined(messageOf(error));
    }
  };
  const host: Host = {
    ...{ forge, stateSecret, notice, slug: source.slug },
    shared: sharedIn(context.store, key),
    // With the token that is in use by then.
    get repository() {
      return fetchingFrom(mirror, origin());
    },
    atBench(revisions, changeName, work) {
      job.onPinned(revisions.head ?? '', revisions.known?.baseName ?? '');
      const oversight = { signal, reserve: purse.reserve };
      const review = (desk: Desk, request: LocalRequest) =>
        reviewAndStore(desk, { ...request, oversight, report() {}, startedAt: performance.now() });
      return atDeskIn(
        { repository: host.repository, caller: {}, openStore: async () => store, settingsOf },
        revisions,
        (desk) => withClassifierPaid(stoppable(benchAt(desk, changeName, review), signal, context), purse, work),
      );
    },
    marksOn: async (on) => (await context.store.pullMarks(key, on)).filter((mark) => mark.pull === undefined),
    adoptMarks: (bench) =>
      adoptEarlierMarks(context.store, key, host, bench).catch((error) => {
        // Without them a finding still blocks, and the next look asks again.
        log.error('cannot look up earlier marks', error);
        return [];
      }),
    async keep(records, { objects }) {
      if (records.length === 0) return;
      // The verdict does not depend on it, and the next look brings them again.
      await importOutcomes({ repository: host.repository, objects, store }, records).catch((error) =>
        log.error('cannot store the marks and misses', error),
      );
    },
  };
  try {
    const onlyIfNew = !wish.isForced;
    return await attend(host, {
      number,
      group,
      onlyIfNew,
      commenters,
      justPosted,
      post: true,
      holdsForks: options.holdsForks,
    });
  } finally {
    await purse.close();
  }
}

function stoppable(bench: Bench, signal: AbortSignal, { metrics }: Context): Bench {
  return {
    ...bench,
    async review(asked) {
      signal.throwIfAborted();
      const reviewed = await bench.review(asked).catch((error) => {
        throw error instanceof CannotRun ? new Declined(error.message) : error;
      });
      const { verdict, mode, usage } = reviewed.receipt;
      metrics.reviews.inc({ verdict, mode });
      metrics.tokens.inc({ kind: 'input' }, usage.inputTokens);
      metrics.tokens.inc({ kind: 'output' }, usage.outputTokens);
      metrics.dollars.inc(usage.costUsd ?? 0);
      signal.throwIfAborted();
      return reviewed;
    },
  };
}

/** Where the caps have no room for the classifier, it is not asked. */
async function withClassifierPaid<T>(bench: Bench, purse: Purse, work: (bench: Bench) => Promise<T>): Promise<T> {
  const { classifier } = bench;
  if (!classifier) return work(bench);
  const amountOf = (tokens: number) => ({ tokens, usd: classifierPrice(classifier.id, tokens) ?? 0 });
  const reservation = await purse.reserve(amountOf(MOST_CLASSIFIER_TOKENS));
  if ('refusal' in reservation) return work({ ...bench, classifier: undefined });
  const settle = (tokens: number) => reservation.settle(amountOf(tokens));
  try {
    return await work({
      ...bench,
      review(asked) {
        // The classifier has had its turn by now, and the review must not wait for what it holds.
        settle(0);
        return bench.review(asked);
      },
      save(recheck, packet) {
        if (recheck.classifier) settle(recheck.classifier.inputTokens ?? MOST_CLASSIFIER_TOKENS);
        return bench.save(recheck, packet);
      },
    });
  } finally {
    settle(0);
  }
}
