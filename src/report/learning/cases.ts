import { type Case, isInferred, isScorable, type Location, type Mined, type SkippedLink } from '../../domain/case.ts';
import { compareText, groupBy } from '../../util/collections.ts';
import { clip, count, listSome, oneLine } from '../../util/text.ts';
import { renderTable } from '../table.ts';
import { place, short } from '../wording.ts';
import { spentText } from './evaluation.ts';

export const placesText = (locations: readonly Location[], max: number): string => listSome(locations.map(place), max);

export function renderCases(cases: readonly Case[]): string {
  if (cases.length === 0) return 'No case is frozen. Run counterproof mine, or mark a finding.';
  return renderTable([
    ['Case', 'Kind', 'Link', 'Set', 'Head', 'About'],
    ...cases.map(({ id, kind, link = '', confirmation, split, head, title, locations }) => [
      ...[id, kind, confirmation ? `${link}, ${confirmation.isConfirmed ? 'confirmed' : 'rejected'}` : link],
      ...[split, short(head)],
      clip(title, 60) + (locations.length > 0 ? ` (${placesText(locations, 1)})` : ''),
    ]),
  ]);
}

function groupOf(one: Case): string {
  if (one.origin !== 'history') return 'From marks and misses';
  if (one.kind === 'control') return 'Controls';
  if (!isScorable(one)) return 'Regressions with no location or a rejected link, not scored';
  if (!isInferred(one)) return 'Regressions that a message declares';
  return one.link === 'reverted'
    ? 'Regressions inferred from a revert'
    : 'Regressions inferred from the lines of a fix';
}

const reasonsText = (title: string, all: SkippedLink[], noun: string) =>
  all.length > 0 &&
  [
    `${title} (--json names each):`,
    ...[...groupBy(all, ({ reason }) => reason)]
      .sort(([, a], [, b]) => b.length - a.length)
      .slice(0, 10)
      .map(([reason, { length }]) => `  ${count(length, noun)}: ${reason}`),
  ].join('\n');

export function renderMined({ commits, cases, skipped, inference, confirming }: Mined): string {
  const { fixes, examined, leftOut } = inference;
  const rows = [...groupBy(cases, groupOf)]
    .sort(([a], [b]) => compareText(b, a))
    .map(([name, some]) => {
      const learning = some.filter(({ split }) => split === 'learning').length;
      return [name, learning, some.length - learning];
    });
  return [
    `${count(cases.length, 'case')} frozen, from ${count(commits, 'commit')}.`,
    cases.length > 0 && renderTable([['', 'Learning', 'Held out'], ...rows]),
    reasonsText('Declared, and skipped', skipped, 'link'),
    reasonsText('Fixes and reverts left out', leftOut, 'commit'),
    examined < fixes &&
      `Only the newest ${examined} of ${fixes} fixes and reverts were traced. --fixes N or --fixes all goes further.`,
    confirming &&
      `The model confirmed ${count(confirming.confirmed, 'link')} and rejected ${confirming.rejected}. ${spentText(confirming.spent)}`,
    confirming?.unanswered &&
      `No answer for ${count(confirming.unanswered, 'link')}: ${oneLine(confirming.reason ?? '')}. Run it again to go on.`,
    cases.length > 0
      ? 'counterproof cases lists them, and counterproof eval replays them.'
      : 'No fix leads to an earlier change. When you fix a regression, end its message with "Fixes-Regression-Of: #1234".',
  ]
    .filter(Boolean)
    .join('\n\n');
}
