// The guard's signals, as the findings of a review.
import { sum } from '../domain/collections.ts';
import type { Claim } from '../domain/finding.ts';
import type { GuardResult } from '../domain/signal.ts';
import { count, formatBytes } from '../domain/text.ts';
import type { Change } from '../evidence/change.ts';
import { staticClaim } from '../evidence/checks/claim.ts';
import { languageOf } from '../syntax/parser.ts';
import type { Carried } from './carry.ts';

/** The guard holds every changed source file's tree at once, and no model is asked until it is done. */
const MOST_SOURCE_BYTES = 3_000_000;
const MOST_FINDINGS = 50;

export interface Guarded {
  claims: Claim[];
  /** What the guard did not judge, or found and did not list. */
  cuts: string[];
}

export async function guardClaims(change: Change, open: readonly Carried[]): Promise<Guarded> {
  const { objects, base, head, listed } = change;
  const sources = listed
    .flatMap(({ before, after }) => [before, after])
    .filter((one) => one !== undefined && languageOf(one.path));
  if (sum(await objects.sizes(sources.map((one) => one?.id ?? ''))) > MOST_SOURCE_BYTES) {
    const earlier = open.flatMap(({ finding }) => (finding.signal && !finding.outdated ? finding : []));
    const limit = formatBytes(MOST_SOURCE_BYTES);
    return {
      claims: earlier,
      cuts: [`the guard, as the changed source files hold over ${limit}: run counterproof guard`],
    };
  }
  const { guard, CONFLICT_TITLE } = await import('../guard/guard.ts');
  const { signals, unknown } = await guard(objects, base.id, head.id);
  // The review's own check reports conflict markers.
  const wanted = signals.filter(({ title }) => title !== CONFLICT_TITLE);
  const shown = wanted.filter(({ certain }, at) => certain || at < MOST_FINDINGS);
  return {
    claims: (await Promise.all(shown.map((signal) => claimOf(signal, change)))).flat(),
    cuts: [
      ...(wanted.length > shown.length
        ? [`${count(wanted.length - shown.length, 'more signal')} of the guard: run counterproof guard`]
        : []),
      ...unknown.map(({ path, reason }) => `the guard's view of ${path}: ${reason}`),
    ],
  };
}

async function claimOf(signal: GuardResult['signals'][number], change: Change): Promise<Claim[]> {
  const { kind, path, line, side, title, before, now, certain = false } = signal;
  const source = await change[side].read(path);
  if (!source) return [];
  const advice = kind === 'defect-introduced' ? '' : ' If that is not meant, restore the check and mend the code.';
  const wording = {
    title: await change.mask(title),
    explanation: await change.mask(`Before: ${before}. Now: ${now}.${advice}`),
  };
  // A finding must quote something, and a file may open with an empty line.
  const cited = source.lines.findIndex((text, at) => at + 1 >= line && text.trim()) + 1 || line;
  return [{ ...staticClaim(source, cited, { ...wording, certain }), signal: kind, side }];
}
