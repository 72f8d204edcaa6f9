import { type Case, isScorable, type Location, type Mined } from '../domain/case.ts';
import { groupBy } from '../util/collections.ts';
import { clip, count, listSome } from '../util/text.ts';
import { renderTable } from './table.ts';
import { place, short } from './wording.ts';

export const placesText = (locations: readonly Location[], max: number): string => listSome(locations.map(place), max);

export function renderCases(cases: readonly Case[]): string {
  if (cases.length === 0) return 'No case is frozen. Run counterproof mine, or mark a finding.';
  return renderTable([
    ['Case', 'Kind', 'Set', 'Head', 'About'],
    ...cases.map(({ id, kind, split, head, title, locations }) => [
      ...[id, kind, split, short(head)],
      clip(title, 60) + (locations.length > 0 ? ` (${placesText(locations, 1)})` : ''),
    ]),
  ]);
}

export function renderMined({ commits, cases, skipped }: Mined): string {
  const groups: [string, (one: Case) => boolean][] = [
    ['Regressions, at lines that the fix removed', ({ rule }) => rule === 'removed_by_fix'],
    ['Regressions, in a declaration that it changed', ({ rule }) => rule === 'same_declaration'],
    ['Regressions with no location, not scored', (one) => !isScorable(one)],
    ['Controls', ({ kind }) => kind === 'control'],
    ['From marks and misses', ({ origin }) => origin !== 'history'],
  ];
  const rows = groups.map(([name, test]) => {
    const some = cases.filter(test);
    const learning = some.filter(({ split }) => split === 'learning').length;
    return [name, learning, some.length - learning];
  });
  const reasons = [...groupBy(skipped, ({ reason }) => reason)].sort(([, a], [, b]) => b.length - a.length);
  return [
    `${count(cases.length, 'case')} frozen, from ${count(commits, 'commit')}.`,
    cases.length > 0 && renderTable([['', 'Learning', 'Held out'], ...rows]),
    skipped.length > 0 &&
      `Skipped (--json names each):\n${reasons
        .slice(0, 10)
        .map(([reason, all]) => `  ${count(all.length, 'link')}: ${reason}`)
        .join('\n')}`,
    cases.length > 0
      ? 'counterproof cases lists them, and counterproof eval replays them.'
      : 'No message blames an earlier change. When you fix a regression, end its message with "Fixes-Regression-Of: #1234".',
  ]
    .filter(Boolean)
    .join('\n\n');
}
