// The guard's signals, as the findings of a review.

import type { Claim } from '../../domain/finding.ts';
import type { GuardFindings, Signal } from '../../domain/signal.ts';
import { CONFLICT_TITLE } from '../../domain/signal.ts';
import { languageOf } from '../../infra/syntax/parser.ts';
import { groupBy, sum, unique } from '../../util/collections.ts';
import { digest } from '../../util/digest.ts';
import { listSome, showPath } from '../../util/text.ts';
import type { Change } from '../evidence/change.ts';
import { staticClaim } from '../evidence/checks/claim.ts';
import type { Plan } from './plan.ts';

/** Up to this much source, counting both sides, the guard runs in this thread, and on every push. */
const MAX_SMALL_BYTES = 3_000_000;
const MAX_REPEATS_NAMED = 10;

export interface Guarded {
  claims: Claim[];
  /** What the guard did not judge, or found and did not list. */
  cuts: string[];
  /** Of a large change, for the next review of it. */
  kept?: GuardFindings;
}

/** A large change is judged from now on in a second thread, and another when the result is asked for. */
export async function startGuard(plan: Plan): Promise<() => Promise<Guarded>> {
  const { change } = plan;
  const { objects, base, head, listed } = change;
  const sources = listed.filter(({ path }) => languageOf(path));
  const sizes = await objects.sizes(sources.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat()));
  if (sum(sizes) <= MAX_SMALL_BYTES)
    return async () =>
      claimsOf(await (await import('../../guard/index.ts')).guard(objects, base.id, head.id, listed), change);
  const judging = (await import('./large-guard.ts')).guardLargeChange(plan);
  // Whoever waits for it hears of a failure.
  judging.catch(() => {});
  return async () => ({ ...(await claimsOf(await judging, change)), kept: await judging });
}

async function claimsOf({ signals, unknown }: GuardFindings, change: Change): Promise<Guarded> {
  // The review's own check reports conflict markers.
  const wanted = signals.filter(({ title }) => title !== CONFLICT_TITLE);
  const kinds = groupBy(wanted, (signal) => (signal.certain ? signal : signal.kind));
  return {
    claims: (await Promise.all([...kinds.values()].map((same) => claimOf(same, change)))).flat(),
    cuts: unknown.map(({ path, reason }) => `the guard's view of ${path}: ${reason}`),
  };
}

/** Signals of one kind are one finding, at the first of them. */
async function claimOf([signal, ...repeats]: Signal[], change: Change): Promise<Claim[]> {
  if (!signal) return [];
  const { kind, path, line, side, title, before, now, certain = false } = signal;
  const source = await change[side].read(path);
  if (!source) return [];
  const advice = kind === 'defect-introduced' ? '' : ' If that is not meant, restore the check and mend the code.';
  const places = repeats.map(
    (one) => `${showPath(one.path)}:${one.line}${one.side === 'base' ? ' (base)' : ''} (${one.title})`,
  );
  const also = places.length > 0 ? ` Likewise at ${listSome(places, MAX_REPEATS_NAMED)}.` : '';
  const wording = {
    title: await change.mask(title),
    explanation: await change.mask(`Before: ${before}. Now: ${now}.${also}${advice}`),
  };
  // A finding must quote something, and a file may open with an empty line.
  const cited = source.lines.findIndex((text, at) => at + 1 >= line && text.trim()) + 1 || line;
  return [
    {
      ...staticClaim(source, cited, { ...wording, certain }),
      signal: kind,
      side,
      ...(repeats.length > 0 && {
        alsoIn: unique(repeats.map((one) => one.path)),
        repeats: repeats.map((one) => digest(one.path, one.title, one.before, one.now).slice(0, 8)),
      }),
    },
  ];
}
