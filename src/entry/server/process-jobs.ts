// Works off the jobs of one pull request, and decides what becomes of each.

import type { MergeGroup, ReviewJob } from '../../domain/job.ts';
import type { PullRequest } from '../../infra/forge/forge.ts';
import type { Pending } from '../../infra/store/server/jobs.ts';
import type { QueueClaim } from '../../infra/store/server/queue.ts';
import { Interrupted, Overtaken } from '../../pulls/host.ts';
import { groupBy } from '../../util/collections.ts';
import { messageOf } from '../../util/errors.ts';
import { type ServerContext, submit } from './context.ts';
import { branchesAt } from './origin.ts';
import { notePosted, wasJustPosted } from './posted.ts';
import { PermanentFailure, runJob } from './run-job.ts';
import { repeat } from './timing.ts';

const RETRY_PAUSES_MS = [2000, 15_000, 120_000, 600_000, 3_600_000, 21_600_000, 64_800_000];
const WATCH_MS = 500;
/** A forge's API can lag behind its webhook. */
const SECOND_LOOK_MS = 5000;
const GROUP_ENDED = 'the merge group left the queue';

/** `halt` stops the review under way, which a later run then continues. */
export async function processJobs(context: ServerContext, claim: QueueClaim, halt: AbortSignal): Promise<void> {
  const now = new Date().toISOString();
  const pending = await context.store.jobs.pendingIn(claim.queueKey);
  // However many deliveries there were, one look at the pull request answers them all.
  for (const batch of groupBy(pending, ({ group }) => group?.head).values())
    if (!halt.aborted && batch.some(({ dueAt }) => dueAt <= now)) await settle(context, batch, claim, halt);
}

async function settle(context: ServerContext, batch: Pending[], claim: QueueClaim, halt: AbortSignal): Promise<void> {
  const { store, queue, forges, log, metrics } = context;
  const { id: _, dueAt, attempts, ...latest } = batch.at(-1) as Pending;
  const ids = batch.map(({ id }) => id);
  const fields = { repository: latest.source.slug, pull: latest.number, attempt: attempts + 1 };
  const stopTimer = metrics.jobSeconds.startTimer();
  const report = (outcome: string, more = {}) => {
    metrics.jobs.inc({ outcome });
    const isFault = ['declined', 'failed', 'abandoned'].includes(outcome) || 'fault' in more;
    log[isFault ? 'warn' : 'info']('job ended', { ...fields, outcome, ...more, ms: Math.round(stopTimer() * 1000) });
  };
  if (attempts > RETRY_PAUSES_MS.length) return store.jobs.finish(ids).then(() => report('abandoned'));

  // Counted first, so that a job which kills its worker is not tried for ever.
  await store.jobs.countAttempt(ids, 1);
  try {
    // After a failure the verdict may be up while the rest is not.
    const job = { ...latest, isForced: batch.some((one) => one.isForced || one.attempts > 0) };
    const { outcome, ...more } = await run(context, job, batch, claim, halt);
    await store.jobs.finish(ids);
    report(outcome, more);
  } catch (error) {
    const [why, pause] = [messageOf(error), RETRY_PAUSES_MS[attempts]];
    if (error instanceof Overtaken || error instanceof Interrupted) {
      await store.jobs.countAttempt(ids, -1);
      await queue.offer([claim.queueKey]);
      return report(error instanceof Overtaken ? 'overtaken' : 'interrupted', { why });
    }
    for (const app of forges.apps.values()) app.forgetTokens();
    if (error instanceof PermanentFailure || pause === undefined) await store.jobs.finish(ids);
    else await store.jobs.postpone(ids, pause);
    report(error instanceof PermanentFailure ? 'declined' : pause === undefined ? 'abandoned' : 'failed', { why });
  }
}

async function run(context: ServerContext, asked: ReviewJob, batch: Pending[], claim: QueueClaim, halt: AbortSignal) {
  const { store, forges, log } = context;
  const { number, group } = asked;
  const ids = batch.map(({ id }) => id);
  const fields = { repository: asked.source.slug, pull: number };
  const forge = forges.forgeFor(asked.source, {
    // A worker that has lost its claim must not write over the one that has it now.
    async beforeWrite() {
      if (!(await claim.renew())) throw new Interrupted('another worker has taken over');
    },
    keepLogin: (login) => store.setValue('login', login),
    lastLogin: () => store.value('login'),
  });
  const pull = await forge.pull(number);
  const { id = asked.source.id, slug = asked.source.slug, cloneUrl = asked.source.cloneUrl } = pull.home;
  const source = { ...asked.source, id, slug, cloneUrl };
  const job = { ...asked, source, repository: forges.keyOf(source) };
  if (job.repository !== asked.repository) {
    await submit(context, `${ids.at(-1)} moved`, job);
    return { outcome: 'skipped', why: 'that name is of another repository now' };
  }
  const tipOf = async ({ headRef }: MergeGroup) =>
    forge.groupOf ? (await forge.groupOf(number))?.head : (await branchesAt(context, source, forge)).get(headRef);
  const queued = !group && pull.state === 'open' && (await forge.groupOf?.(number));
  if (queued)
    await submit(context, `${ids.at(-1)} queued`, { repository: job.repository, source, number, group: queued });
  const tip = group ? await tipOf(group) : pull.head;
  // A retry may have to finish what a failure left, whoever asked.
  const isComments = batch.every(({ commenter, attempts }) => commenter && attempts === 0);
  const commenters = isComments ? batch.flatMap(({ commenter }) => commenter ?? []) : undefined;
  if (batch.some(({ head }) => head && head !== tip)) {
    const again = { ...job, head: undefined, commenter: commenters?.at(-1), isForced: false };
    await store.jobs.add(`${ids.at(-1)} again`, again, SECOND_LOOK_MS);
  }
  await store.remember({ key: job.repository, name: slug, source });
  const justPosted = (await wasJustPosted(store, job, pull)) && !group ? pull : undefined;
  // The command behind a mark can still be deleted on one that is closed.
  if (pull.state !== 'open' && (await store.pullMarks(job.repository, number)).length === 0)
    return { outcome: 'skipped', why: `it is ${pull.state}` };
  if (group && tip !== group.head) return { outcome: 'skipped', why: GROUP_ENDED };

  const [stop, seen] = [new AbortController(), new Set(ids)];
  const onHalt = () => stop.abort(halt.reason);
  halt.addEventListener('abort', onHalt);
  if (halt.aborted) onHalt();
  let pinned: Pick<PullRequest, 'head' | 'baseBranch'> | undefined;
  // Deliveries come in any order, so only the forge can say that the pull request has moved.
  async function watch(): Promise<void> {
    const news = (await store.jobs.pendingIn(claim.queueKey)).filter(
      (one) => !seen.has(one.id) && Date.parse(one.dueAt) <= Date.now(),
    );
    if (!pinned || news.length === 0) return;
    const now = await forge.pull(number);
    const why = group ? (await tipOf(group)) !== group.head && GROUP_ENDED : whyMoved(pinned, now);
    if (why) stop.abort(new Overtaken(`${why} during the review`));
    for (const { id } of news) seen.add(id);
  }
  void repeat(WATCH_MS, stop.signal, watch, (error) => log.error('cannot look for a push', error, fields));

  try {
    const handled = await runJob(context, {
      ...{ job, forge, pull, commenters, justPosted, signal: stop.signal },
      notice: (text) => log.warn(text, fields),
      onPinned(head, baseBranch) {
        pinned = { head, baseBranch };
      },
    });
    // A webhook may not be set to tell of a base that was pushed over, so the job stays.
    if (handled.outcome === 'overtaken') throw new Overtaken(handled.why);
    if (handled.outcome === 'skipped') return { outcome: 'skipped', why: handled.why };
    const { head, verdict, receipt } = handled.judgement;
    if (pinned && !group) await notePosted(store, job, head, pinned.baseBranch);
    // A key that a provider rejects, or a cap that is reached, is the operator's to mend.
    const fault = handled.refusal ?? receipt?.passes.find(({ status }) => status !== 'completed')?.reason;
    return { outcome: 'judged', head, verdict, receipt: receipt?.id, ...(fault && { fault }) };
  } finally {
    halt.removeEventListener('abort', onHalt);
    // A review that fails leaves its other passes running.
    stop.abort(new Interrupted('the job has ended'));
  }
}

function whyMoved(pinned: Pick<PullRequest, 'head' | 'baseBranch'>, now: PullRequest): string | undefined {
  if (now.state !== 'open') return `it was ${now.state}`;
  if (now.head !== pinned.head) return 'the head changed';
  return now.baseBranch === pinned.baseBranch ? undefined : 'the base changed';
}
