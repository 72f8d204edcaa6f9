// The guard's signals, as the findings of a review.

import type { Claim } from '../../domain/finding.ts';
import type { GuardResult } from '../../domain/signal.ts';
import { CONFLICT_TITLE } from '../../domain/signal.ts';
import type { FileChange } from '../../infra/git/diff.ts';
import { languageOf } from '../../infra/syntax/parser.ts';
import { groupBy, sum, unique } from '../../util/collections.ts';
import { digest } from '../../util/digest.ts';
import { formatBytes, listSome, showPath } from '../../util/text.ts';
import type { Change } from '../evidence/change.ts';
import { staticClaim } from '../evidence/checks/claim.ts';

/** The guard holds every changed source file's tree at once, and no model is asked until it is done. */
const MAX_SOURCE_BYTES = 3_000_000;
const MAX_REPEATS_NAMED = 10;

export interface Guarded {
  claims: Claim[];
  /** What the guard did not judge, or found and did not list. */
  cuts: string[];
}

export async function guardClaims(change: Change, earlier: readonly Claim[]): Promise<Guarded> {
  const { objects, base, head } = change;
  const isSource = ({ path }: FileChange) => languageOf(path) !== undefined;
  const sizeOf = async (files: FileChange[]) =>
    sum(
      await objects.sizes(
        files.filter(isSource).flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat()),
      ),
    );
  // Excluded files are checked too, but are the first to give way.
  const included = change.listed.filter(({ path }) => !change.isExcluded(path));
  const [all, withoutExcluded = all] = await Promise.all([
    sizeOf(change.listed),
    included.length < change.listed.length ? sizeOf(included) : undefined,
  ]);
  const over = `as the changed source files hold over ${formatBytes(MAX_SOURCE_BYTES)}: run counterproof guard`;
  const holders = new Set(earlier.flatMap(({ signal, path, alsoIn = [] }) => (signal ? [path, ...alsoIn] : [])));
  const isTooLarge = withoutExcluded > MAX_SOURCE_BYTES;
  // However large the change, a finding closes only when its file has been judged without it.
  const held = change.listed.filter(({ path, before }) => holders.has(path) || holders.has(before?.path ?? ''));
  if (isTooLarge && held.length === 0) return { claims: [], cuts: [`the guard, ${over}`] };
  const files = all > MAX_SOURCE_BYTES ? unique([...held, ...(isTooLarge ? [] : included)]) : change.listed;

  const { guard } = await import('../../guard/index.ts');
  const { signals, unknown } = await guard(objects, base.id, head.id, files);
  // The review's own check reports conflict markers.
  const wanted = signals.filter(({ title }) => title !== CONFLICT_TITLE);
  const kinds = groupBy(wanted, (signal) => (signal.certain ? signal : signal.kind));
  return {
    claims: (await Promise.all([...kinds.values()].map((same) => claimOf(same, change)))).flat(),
    cuts: [
      ...(files === change.listed
        ? []
        : [`the guard's view of ${isTooLarge ? 'most' : 'the excluded'} files, ${over}`]),
      ...unknown.map(({ path, reason }) => `the guard's view of ${path}: ${reason}`),
    ],
  };
}

/** Signals of one kind are one finding, at the first of them. */
async function claimOf([signal, ...repeats]: GuardResult['signals'], change: Change): Promise<Claim[]> {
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
