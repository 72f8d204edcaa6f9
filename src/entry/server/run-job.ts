// One job: a pull request is answered as a workflow would answer it, from a mirror and under the operator's rules.

import type { SettingOptions } from '../../app/options.ts';
import { reviewAndStore, withReviewContextIn } from '../../app/review/context.ts';
import { type ChangeRunner, pinnedChangeOf } from '../../app/review/pull-host.ts';
import type { BaseConfig } from '../../app/settings/base-config.ts';
import { loadSettings } from '../../app/settings/settings.ts';
import type { ReviewJob } from '../../domain/job.ts';
import type { Usage } from '../../domain/pass.ts';
import type { Forge, PullRequest } from '../../infra/forge/forge.ts';
import { dropLocks, fetchingFrom, openMirror } from '../../infra/git/remote/mirror.ts';
import { importOutcomes } from '../../learn/cases/freeze.ts';
import { handlePullRequest } from '../../pulls/handle.ts';
import type { PinnedChange, PullRequestHost } from '../../pulls/host.ts';
import { nameOf } from '../../pulls/read/pinning.ts';
import type { PullRequestRequest, PullRequestResult } from '../../pulls/request.ts';
import { classifierPrice, MAX_CLASSIFIER_TOKENS } from '../../recheck/classify.ts';
import { CannotRun, messageOf } from '../../util/errors.ts';
import { SpendingCaps } from './caps.ts';
import type { ServerContext } from './context.ts';
import { mirrorOf, originOf } from './origin.ts';
import { underPolicy } from './policy.ts';
import { adoptEarlierMarks, sharedIn } from './shared.ts';

/** Trying again would end the same way. The check says why. */
export class PermanentFailure extends CannotRun {}

export interface JobAttempt extends Pick<PullRequestRequest, 'commenters' | 'justPosted'> {
  job: ReviewJob;
  forge: Forge;
  pull: PullRequest;
  /** Its reason is thrown, once what was finished is stored. */
  signal: AbortSignal;
  notice(text: string): void;
  /** Told which head and base branch are about to be judged. */
  onPinned(head: string, baseBranch: string): void;
}

export async function runJob(context: ServerContext, attempt: JobAttempt): Promise<PullRequestResult> {
  const { options, flags, stateSecret, log } = context;
  const { job, forge, pull, commenters, justPosted, signal, notice } = attempt;
  const { repository: key, source, number, group } = job;
  const origin = () => originOf(context, source, forge);
  const mirror = await openMirror(mirrorOf(context, key), origin(), pull.head);
  dropLocks(mirror, nameOf(pull));

  const store = context.store.storeOf(key);
  const spending = new SpendingCaps(context.store.spend, options.caps, job, (error) =>
    log.error('cannot settle a call', error),
  );
  const settingsOf = (config: BaseConfig, more?: SettingOptions) => {
    try {
      return underPolicy(loadSettings({ ...flags, ...more }, config), loadSettings(flags), options, notice);
    } catch (error) {
      throw new PermanentFailure(messageOf(error));
    }
  };
  const host: PullRequestHost = {
    ...{ forge, stateSecret, notice, slug: source.slug, hasOwnAccount: true },
    shared: sharedIn(context.store, key),
    pageOf: (receiptId) => options.publicUrl && `${options.publicUrl}/#/reviews/${encodeURIComponent(receiptId)}`,
    // With the token that is in use by then.
    get repository() {
      return fetchingFrom(mirror, origin());
    },
    withChange(revisions, changeName, work) {
      attempt.onPinned(revisions.head, revisions.baseName);
      const control = { signal, reserve: spending.reserve };
      const runner: ChangeRunner = {
        review: (pinned, request) =>
          reviewAndStore(pinned, { ...request, control, report() {}, startedAt: performance.now() }),
        // A task's calls to a classifier would pass the caps by.
        settingsOf: (more, config) => ({ ...settingsOf(config, more), classifier: undefined }),
        runsProofs: true,
      };
      return withReviewContextIn(
        { repository: host.repository, caller: { signal, control }, openStore: async () => store, settingsOf },
        revisions,
        (pinned) =>
          withClassifierPaid(stoppable(pinnedChangeOf(pinned, changeName, runner), signal, context), spending, work),
      );
    },
    marksOn: async (on) => (await context.store.pullMarks(key, on)).filter((mark) => mark.pull === undefined),
    adoptMarks: (change) =>
      adoptEarlierMarks(context.store, key, host, change).catch((error) => {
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
  const request = { number, group, commenters, justPosted, onlyIfNew: !job.isForced, holdsForks: options.holdsForks };
  return handlePullRequest(host, { ...request, post: true }).finally(() => spending.close());
}

function stoppable(change: PinnedChange, signal: AbortSignal, { metrics }: ServerContext): PinnedChange {
  const countSpent = (usage: Usage) => {
    metrics.tokens.inc({ kind: 'input' }, usage.inputTokens);
    metrics.tokens.inc({ kind: 'output' }, usage.outputTokens);
    metrics.dollars.inc(usage.costUsd ?? 0);
  };
  return {
    ...change,
    async answer(inquiry) {
      const answer = await change.answer(inquiry);
      countSpent(answer.usage);
      return answer;
    },
    async repair(order) {
      const repair = await change.repair(order);
      countSpent(repair.task.usage);
      return repair;
    },
    async review(asked) {
      signal.throwIfAborted();
      const reviewed = await change.review(asked).catch((error) => {
        throw error instanceof CannotRun ? new PermanentFailure(error.message) : error;
      });
      const { verdict, mode, usage } = reviewed.receipt;
      metrics.reviews.inc({ verdict, mode });
      countSpent(usage);
      signal.throwIfAborted();
      return reviewed;
    },
  };
}

/** Where the caps have no room for the classifier, it is not asked. */
async function withClassifierPaid<T>(
  change: PinnedChange,
  spending: SpendingCaps,
  work: (change: PinnedChange) => Promise<T>,
): Promise<T> {
  const { classifier } = change;
  if (!classifier) return work(change);
  const amountOf = (tokens: number) => ({ tokens, usd: classifierPrice(classifier.id, tokens) ?? 0 });
  const reservation = await spending.reserve(amountOf(MAX_CLASSIFIER_TOKENS));
  if ('refusal' in reservation) return work({ ...change, classifier: undefined });
  const settle = (tokens: number) => reservation.settle(amountOf(tokens));
  try {
    return await work({
      ...change,
      review(asked) {
        // The classifier has had its turn by now, and the review must not wait for what it holds.
        settle(0);
        return change.review(asked);
      },
      save(recheck, packet) {
        if (recheck.classifier) settle(recheck.classifier.inputTokens ?? MAX_CLASSIFIER_TOKENS);
        return change.save(recheck, packet);
      },
    });
  } finally {
    settle(0);
  }
}
