// The guard on a change that takes it seconds.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { GuardFindings, GuardResult } from '../../domain/signal.ts';
import type { Change } from '../evidence/change.ts';
import type { GuardJob } from './guard-worker.ts';
import type { Plan } from './plan.ts';

const MAX_FILES_PUSHED = 30;
/** Far above what a group of tests needs. V8 lets garbage pile up in proportion to the limit. */
const HEAP = { maxOldGenerationSizeMb: 512, maxYoungGenerationSizeMb: 24 };

/** Masked, since the ledger keeps them. */
export async function guardLargeChange(plan: Plan): Promise<GuardFindings> {
  return (await carriedOver(plan)) ?? masked(await inSecondThread(plan.change), plan.change);
}

async function masked({ signals, unknown }: GuardResult, { mask }: Change): Promise<GuardFindings> {
  const all = signals.map(async ({ message: _, title, before, now, ...place }) => ({
    ...place,
    ...{ title: await mask(title), before: await mask(before), now: await mask(now) },
  }));
  return { signals: await Promise.all(all), unknown };
}

/** Meanwhile this thread masks and investigates. What the second one fails at is done here, which also reports the cause. */
async function inSecondThread({ objects, base, head, listed }: Change): Promise<GuardResult> {
  const guardJob: GuardJob = { lent: objects.lend(), range: [base.id, head.id], changes: listed };
  try {
    const worker = new Worker(new URL((await import('./guard-worker.ts')).url), {
      workerData: { guardJob },
      resourceLimits: HEAP,
    });
    return (await once(worker, 'message'))[0];
  } catch {
    return (await import('../../guard/index.ts')).guard(objects, base.id, head.id, listed);
  }
}

/** The last result stands after a push that weakens nothing, takes no file out of the change and mends no signal. */
async function carriedOver({ change, ledger, baseTree, moved }: Plan): Promise<GuardFindings | undefined> {
  const { objects, base, head, listed } = change;
  const earlier = ledger?.guarded;
  if (!earlier || ledger.baseTree !== baseTree) return undefined;
  if (!moved) return earlier;
  const paths = new Set(listed.map(({ path }) => path));
  if (moved.files.length > MAX_FILES_PUSHED || !ledger.files.every(({ path }) => paths.has(path))) return undefined;

  const { guard } = await import('../../guard/index.ts');
  const { signals, unknown } = await guard(objects, ledger.head, head.id, moved.files);
  if (signals.length + unknown.length > 0) return undefined;

  const pushed = listed.filter((file) => moved.files.some(({ path }) => path === file.path));
  const holds = ({ path, before }: (typeof listed)[number], place: { path: string }) =>
    place.path === path || place.path === before?.path;
  const holders = pushed.filter((file) => [...earlier.signals, ...earlier.unknown].some((one) => holds(file, one)));
  if (holders.length === 0) return earlier;
  const others = listed.filter((file) => !holders.includes(file));
  const again = await masked(await guard(objects, base.id, head.id, holders, others), change);
  const isHeld = (one: { path: string }) => holders.some((file) => holds(file, one));
  const titlesOf = (all: GuardFindings['signals']) => all.map(({ path, title }) => `${path}\0${title}`).join('\0');
  if (titlesOf(again.signals) !== titlesOf(earlier.signals.filter(isHeld))) return undefined;
  // Their lines may have moved.
  return {
    signals: earlier.signals.map((one) => (isHeld(one) && again.signals.shift()) || one),
    unknown: [...earlier.unknown.filter((one) => !isHeld(one)), ...again.unknown],
  };
}
