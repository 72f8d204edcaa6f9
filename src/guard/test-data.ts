// Snapshots, golden files and tables of cases that tests read.
import { posix } from 'node:path';
import { isLockFile, isTestSide, kindOf } from '../domain/paths.ts';
import { MAX_SIGNALS, type Signal, type Unjudged } from '../domain/signal.ts';
import { surplus } from '../util/collections.ts';
import { isTestCode } from './roles.ts';
import { type FileVersions, lineAt } from './versions.ts';

export const isSnapshot = (path: string): boolean =>
  /\.(snap|snapshot|ambr|golden)$|\.(approved|verified|expected|golden)\.\w+$|(^|\/)(__\w*snapshots__|[^/]+-snapshots)\//.test(
    path,
  ) ||
  (isTestSide(path) &&
    !/\.(py|[cm]?[jt]sx?|go|rs|java)$/.test(path) &&
    /golden|expected|snapshot|\.(stderr|stdout|out|want)$/i.test(path));

export const isTestData = (path: string): boolean =>
  isSnapshot(path) ||
  (isTestSide(path) && !isLockFile(path) && !isTestCode(path) && (kindOf(path) !== 'prose' || path.endsWith('.txt')));

/** Jest, Vitest, node:test and syrupy keep many named snapshots in a file. */
function entriesOf(text: string): { name: string; value: string; line: number }[] {
  const starts = [...text.matchAll(/^exports\[`(.*)`\] = |^# name: (.*)/gm)];
  // insta's header says where the snapshot came from.
  if (starts.length === 0)
    return [{ name: '', value: text.replace(/^---\n(source|created).*?\n---\n/s, '').trimEnd(), line: 1 }];
  return starts.map((start, at) => ({
    name: start[1] ?? start[2] ?? '',
    value: text.slice(start.index + start[0].length, starts[at + 1]?.index).trim(),
    line: start.index,
  }));
}

const linesOf = (text = '') =>
  text
    .split('\n')
    .map((line) => line.trim().replace(/,$/, ''))
    .filter(Boolean);

/** The test file that a snapshot belongs to, where its name says so. */
export const ownerOfSnapshot = (path: string): string | undefined =>
  /__snapshots__\/.*\.snap$/.test(path)
    ? posix.join(posix.dirname(path), '..', posix.basename(path, '.snap'))
    : undefined;

export interface Explanations {
  codeChanged: boolean;
  /** Whether the tests that use it, or its inputs, changed as well. */
  testsChanged: boolean;
}

export function snapshotChanges(
  { path, before, after }: FileVersions,
  { codeChanged, testsChanged }: Explanations,
): Signal[] {
  if (!before || before.id === after?.id) return [];
  const [olds, news] = [entriesOf(before.text), after ? entriesOf(after.text) : []];
  const now = new Map(news.map((entry) => [entry.name, entry]));
  return surplus(olds, before.unreadable ? [] : news, ({ name, value }) => `${name}\n${value}`).flatMap(
    (old, at): Signal[] => {
      if (at >= MAX_SIGNALS) return [];
      const [entry, name] = [now.get(old.name), old.name ? `The snapshot \`${old.name}\`` : 'The snapshot'];
      // A runner that finds no snapshot writes whatever it gets.
      if (!entry || !after)
        return testsChanged
          ? []
          : [
              {
                kind: 'assertion-removed',
                path,
                line: lineAt(before.text, old.line),
                side: 'base',
                title: `${name} is gone`,
                before: 'the output was compared with it',
                now: 'there is nothing to compare with',
              },
            ];
      if (codeChanged || testsChanged) return [];
      const [was, is] = [linesOf(old.value), linesOf(entry.value)];
      const [removed, added] = [surplus(was, is, String)[0], surplus(is, was, String)[0]];
      const line = lineAt(after.text, added ? after.text.indexOf(added, entry.line - 1) : entry.line);
      const show = (text?: string) => (text ? `\`${text}\`` : before.unreadable ? 'other bytes' : 'no such line');
      return [
        {
          kind: 'expectation-changed',
          path,
          line,
          side: 'head',
          title: `${name} changed, and the code under test did not`,
          before: show(removed),
          now: show(added),
        },
      ];
    },
  );
}

/** Data that a test reads may be its input or what it expects, and only the test's logic tells which. */
export function dataChange(
  { path, before, after }: FileVersions,
  { codeChanged, testsChanged }: Explanations,
): Unjudged[] {
  if (!before || before.id === after?.id || codeChanged || testsChanged) return [];
  const lostLines = before.unreadable || surplus(linesOf(before.text), linesOf(after?.text), String).length > 0;
  return lostLines
    ? [
        {
          path,
          reason:
            'test data changed or went while the code and the tests did not, and it may hold cases or expected values',
        },
      ]
    : [];
}
