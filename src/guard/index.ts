import { posix } from 'node:path';
import { isTestSide, kindOf } from '../domain/paths.ts';
import { type GuardFindings, type GuardResult, type GuardVerdict, MAX_SIGNALS, type Signal } from '../domain/signal.ts';
import type { FileChange } from '../infra/git/diff.ts';
import type { ObjectStore } from '../infra/git/objects.ts';
import { compareText } from '../util/collections.ts';
import { checkGates, isGateFile } from './gates/index.ts';
import { testsDetected } from './special-casing.ts';
import { suppressionsAdded } from './suppressions.ts';
import { checkData, isSnapshot } from './test-data.ts';
import { checkTests } from './tests/index.ts';
import { asUnread, type Triaged, triage } from './triage.ts';
import { CodeUnderTest } from './under-test.ts';
import { RevisionReader } from './versions.ts';

/**
 * Tells from syntax alone whether the change from one revision to another weakened a check, or `only` some of its files
 * did. The `others` are not read, and each is taken to have changed all that it can.
 */
export async function guard(
  objects: ObjectStore,
  from: string,
  to: string,
  only?: FileChange[],
  others: FileChange[] = [],
): Promise<GuardResult> {
  const sides = { before: new RevisionReader(objects, from), after: new RevisionReader(objects, to) };
  // The listings are asked for now, so that git makes them while the files are parsed.
  const read = Promise.resolve(only ?? objects.changes(from, to)).then((changes) =>
    Promise.all(changes.map((change) => triage(change, sides))),
  );
  const [files] = await Promise.all([read, sides.before.entries(), sides.after.entries()]);

  const unread = others.map(asUnread);
  const all = [...unread, ...files];
  const compared = files.filter(({ isComparable, same }) => isComparable && same !== 'layout');
  const active = compared.filter(({ same }) => !same);
  const isGate = ({ path, before }: Triaged) => isGateFile(path) || isGateFile(before?.path ?? '');
  const underTest = new CodeUnderTest(
    sides.after,
    all.filter((file) => !file.same && mayChangeBehaviour(file)),
    all.some(({ same, path }) => same !== 'layout' && /\.[cm]?tsx?$/.test(path) && !isTestSide(path)),
  );
  const code = active.filter((file) => !isGate(file));
  const [tests, gates, data] = await Promise.all([
    checkTests(code, sides, underTest, unread),
    checkGates(active.filter(isGate), sides, all),
    checkData(code, underTest, unread),
  ]);

  const signals = distinct([
    ...files.flatMap(({ defects }) => defects),
    ...tests.signals,
    ...data.signals,
    ...gates.signals,
    ...suppressionsAdded(compared),
    ...testsDetected(code.filter(({ path }) => !isTestSide(path))),
  ]);
  const unjudged = files.flatMap(({ path, doubt }) => (doubt ? { path, reason: doubt } : []));
  const doubts = [...unjudged, ...tests.unknown, ...data.unknown, ...gates.unknown];
  const unknown = [...new Map(doubts.map((one) => [one.path, one])).values()];
  return {
    verdict: verdictOf(
      { signals, unknown },
      all.every(({ same }) => same),
    ),
    signals: signals.length > 0 ? await (await import('./presentation.ts')).present(signals, sides, files) : [],
    unknown,
    changedFiles: files.length,
    typesChanged: files.some(({ same }) => same === 'types'),
  };
}

const verdictOf = ({ signals, unknown }: GuardFindings, isInert: boolean): GuardVerdict =>
  signals.length > 0 ? 'weakened' : unknown.length > 0 ? 'unknown' : isInert ? 'inert' : 'preserved';

/** A manifest counts, since a new version of a dependency can move an expected value. */
const mayChangeBehaviour = ({ path }: Triaged) =>
  !isTestSide(path) &&
  !isSnapshot(path) &&
  kindOf(path) !== 'prose' &&
  !posix.basename(path).startsWith('.') &&
  (!isGateFile(path) || /(^|\/)(package\.json|pyproject\.toml|Cargo\.toml|pom\.xml|build\.gradle.*)$/.test(path));

/** One edit can weaken many tests, rows or jobs, and is reported once. */
function distinct<One extends Signal>(signals: One[]): One[] {
  const byPlace = new Map(
    signals.toReversed().map((one) => [[one.kind, one.path, one.side, one.line].join('\0'), one]),
  );
  const certainFirst = [...byPlace.values()]
    .reverse()
    .sort((a, b) => Number(b.certain ?? false) - Number(a.certain ?? false));
  return certainFirst.slice(0, MAX_SIGNALS).sort((a, b) => compareText(a.path, b.path) || a.line - b.line);
}
