// The tests that name changed code, and how to run them.

import { posix } from 'node:path';
import { extensionOf, foldersAbove, isSample, isTestSide } from '../../domain/paths.ts';
import { languageOf } from '../../infra/syntax/parser.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { shellWord } from '../../util/shell.ts';
import type { ChangedFile } from './change.ts';
import type { Investigation } from './investigation.ts';
import { areKin } from './leads/lead.ts';
import { NEAR, nearnessTo } from './leads/nearness.ts';
import { isCommon, isDistinctive, moduleName, searchName } from './names.ts';
import type { Revision } from './revision.ts';

const MAX_TESTS = 5;
const MAX_HITS = 200;

export interface TestRun {
  /** At the head. One that the change adds is missing at the base. */
  paths: string[];
  /** For `sh -c` in the root. It is inferred from the project's files, and is missing where they name no known runner. */
  command?: string;
}

/** For some of the changed files, or for all. The changed tests come first, then those that name the most. */
export async function relatedTests(
  investigation: Investigation,
  files: readonly ChangedFile[] = [...investigation.files.keys()],
): Promise<TestRun[]> {
  const { head } = investigation.change;
  const scores = new Map<string, number>();
  for (const file of files)
    for (const [path, score] of testsOf(investigation, file)) scores.set(path, (scores.get(path) ?? 0) + score);
  const paths = [...scores]
    .filter(([path]) => head.hasFile(path) && !isSample(path) && /^[^\p{C}]+$/u.test(path))
    .sort(([, a], [, b]) => b - a)
    .slice(0, MAX_TESTS);
  const runners = await Promise.all(paths.map(async ([path]) => ({ path, ...(await runnerOf(head, path)) })));
  return [...groupBy(runners, ({ folder, program }) => `${folder}\0${program}`).values()].map((group) => {
    const { folder = '.', program } = group[0] ?? {};
    const targets = unique(group.flatMap(({ targets = [] }) => targets.map(shellWord)));
    const enter = folder === '.' ? '' : `cd ${shellWord(`./${folder}`)} && `;
    return { paths: group.map(({ path }) => path), command: program && enter + [program, ...targets].join(' ') };
  });
}

const NAMED_AS_TEST = /(^|[._-])(test|spec)s?[._-]|[a-z](Tests?|tests|Spec)\.\w+$/;

/** Helpers and data lie among the tests, and no runner takes them. */
const isRunnable = (path: string) =>
  isTestSide(path) &&
  (NAMED_AS_TEST.test(posix.basename(path)) || /(^|\/)__tests__\/|(^|\/)tests\/(?!mod\.)[^/]+\.rs$/.test(path));

function testsOf(investigation: Investigation, file: ChangedFile): [path: string, score: number][] {
  const { index, files } = investigation;
  if (isTestSide(file.path)) return isRunnable(file.path) ? [[file.path, 10]] : [];
  if (!languageOf(file.path)) return [];
  const importsOf = (name: string) => index.importsAround(name, file.path, MAX_HITS);
  const nearness = nearnessTo(investigation, file, importsOf);
  const isCandidate = (path: string) => isRunnable(path) && areKin(path, file.path);
  const isUnique = (name: string) =>
    isDistinctive(name) && !isCommon(name) && index.declarationsAround(name, file.path, 2).length <= 1;
  const naming = unique(files.get(file)?.symbols.map(searchName) ?? []).flatMap((name) =>
    unique(index.hitsAround(name, file.path, MAX_HITS).map(({ path }) => path))
      .filter(isCandidate)
      .filter((path) => isUnique(name) || nearness(path) >= NEAR.sameFolder),
  );
  // A file's own test may reach the change only through other functions.
  const stem = posix.parse(file.path).name.toLowerCase();
  const own = [
    ...investigation.change.head.pathsIn(posix.dirname(file.path)),
    ...importsOf(moduleName(file.path)).map(({ path }) => path),
  ]
    .filter((path) => isCandidate(path) && nearness(path) >= NEAR.sameFolder)
    .filter(
      (path) =>
        posix
          .parse(path)
          .name.replace(/^test_|[._-]?(test|spec)s?$/i, '')
          .toLowerCase() === stem,
    );
  const hasInlineTests = file.path.endsWith('.rs') && file.after?.text.includes('#[test]');
  return [
    ...naming.map((path): [string, number] => [path, 1]),
    ...[...unique(own), ...(hasInlineTests ? [file.path] : [])].map((path): [string, number] => [path, 5]),
  ];
}

interface Runner {
  folder?: string;
  program?: string;
  targets?: string[];
}

const SCRIPT_RUNNERS: [sign: RegExp, program: string][] = [
  [/\bvitest\b/, 'npx --no-install vitest run'],
  [/\bjest\b/, 'npx --no-install jest'],
  [/\bmocha\b/, 'npx --no-install mocha'],
  [/\bbun test\b/, 'bun test'],
  [/\bnode\b.* --test\b/, 'node --test'],
];

async function runnerOf(head: Revision, path: string): Promise<Runner> {
  const holding = (...names: string[]) =>
    foldersAbove(path).filter((folder) => names.some((name) => head.hasFile(posix.join(folder, name))));
  // The leading dot keeps a name from being read as an option.
  const inFolder = (folder: string | undefined, program: string, target = path): Runner =>
    folder ? { folder, program, targets: [`./${posix.relative(folder, target)}`] } : {};
  const { name } = posix.parse(path);

  if (languageOf(path)?.family === 'javascript') {
    for (const folder of holding('package.json')) {
      const text = (await head.read(posix.join(folder, 'package.json')))?.text ?? '';
      const script = /"test"\s*:.*/.exec(text)?.[0] ?? '';
      const [found] = [script, text].flatMap((part) => SCRIPT_RUNNERS.filter(([sign]) => sign.test(part)));
      if (found) return inFolder(folder, found[1]);
    }
  }
  switch (extensionOf(path)) {
    case 'py':
      return inFolder(
        holding('pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini')[0] ?? '.',
        'python3 -m pytest -q',
      );
    case 'go':
      return inFolder(holding('go.mod')[0], 'go test', posix.dirname(path));
    case 'rb':
      return name.endsWith('_spec') ? inFolder(holding('Gemfile')[0], 'bundle exec rspec') : {};
    case 'php':
      return inFolder(holding('phpunit.xml', 'phpunit.xml.dist')[0], 'vendor/bin/phpunit');
    case 'rs': {
      const [folder] = holding('Cargo.toml');
      if (!folder || !/^\w+$/.test(moduleName(path))) return {};
      if (posix.dirname(path) === posix.join(folder, 'tests'))
        return { folder, program: `cargo test --offline --test ${name}` };
      return /^(lib|main)$/.test(name)
        ? { folder, program: 'cargo test --offline' }
        : { folder, program: 'cargo test --offline --', targets: [`${moduleName(path)}::`] };
    }
    case 'java':
    case 'kt': {
      if (!/^\w+$/.test(name)) return {};
      const [maven, gradle] = [holding('pom.xml')[0], holding('gradlew')[0]];
      if (maven) return { folder: maven, program: `mvn -o -q test -Dtest=${name}` };
      return gradle ? { folder: gradle, program: `./gradlew --offline test --tests ${name}` } : {};
    }
    default:
      return {};
  }
}
