// Mistakes that a careless repair brings in, and that syntax alone shows.

import { conflictsIn, isSurelyAConflict } from '../domain/conflicts.ts';
import { isSample } from '../domain/paths.ts';
import { CONFLICT_TITLE, type Signal, type SignalPlace } from '../domain/signal.ts';
import type { Syntax } from '../infra/syntax/tree.ts';
import { groupBy, surplus } from '../util/collections.ts';
import { everyTerm, keyOf, markNamed, part, sourceOf, type Term } from './terms/term.ts';
import { type Code, type FileVersion, type FileVersions, lineAt } from './versions.ts';

const defect = (path: string, line: number, words: Omit<Signal, 'kind' | keyof SignalPlace>): Signal => ({
  kind: 'defect-introduced',
  path,
  line,
  side: 'head',
  ...words,
});

export function conflictsAdded({ before, after, code }: FileVersions): Signal[] {
  const conflicts = (version?: FileVersion, parsed?: Code) => {
    if (!version || !/^[<>]{7}/m.test(version.text)) return [];
    const lines = version.text.split('\n');
    const errors = parsed?.errors.map(({ line, end }) => ({ startLine: line, endLine: lineAt(version.text, end) }));
    return conflictsIn(lines).filter((one) => isSurelyAConflict(one, version.path, lines, errors));
  };
  return conflicts(after, code.after)
    .slice(conflicts(before, code.before).length)
    .map(({ startLine }) =>
      defect(after?.path ?? '', startLine, {
        title: CONFLICT_TITLE,
        before: 'no markers',
        now: 'both sides of a merge, unresolved',
        certain: true,
      }),
    );
}

export const stoppedParsing = (path: string, line: number, problem: string): Signal =>
  defect(path, line, { title: 'The file no longer parses', before: 'it parsed', now: problem });

export const describeError = ({ type, text }: Syntax): string =>
  type === 'ERROR' || text
    ? `the grammar rejects \`${text.trim().split('\n')[0]}\``
    : `the grammar misses a \`${type}\``;

export const duplicateKey = (path: string, line: number, key: string, firstLine: number): Signal =>
  defect(path, line, {
    title: `The key \`${key}\` is given twice`,
    before: 'one value for it',
    now: `one on line ${firstLine} and another on line ${line}`,
    certain: true,
  });

interface Repeat {
  first: Term;
  again: Term;
}

const repeatsAmong = (items: Term[], keyFor: (item: Term) => string): Repeat[] =>
  [...groupBy(items, keyFor).values()].flatMap(([first, ...rest]) =>
    first ? rest.map((again) => ({ first, again })) : [],
  );

const isPlainPair = (one: Term) =>
  one.kind === 'pair' &&
  one.node !== undefined &&
  /^(string|number)$/.test(part(one, 0).kind) &&
  one.text !== '__proto__';

function repeatedKeys(file: Term): Repeat[] {
  // A pattern may take one field twice.
  const literals = everyTerm(file).filter(({ kind, node }) => kind === 'record' && node?.type !== 'object_pattern');
  const keyFor = (one: Term) =>
    `${keyOf(part(one, 0))} ${/^\w+(?=['"])/.exec(sourceOf(part(one, 0)))?.[0] === 'b'} ${one.marks?.map(keyOf) ?? ''}`;
  return literals.flatMap(({ parts }) => repeatsAmong(parts.filter(isPlainPair), keyFor));
}

/** Of two tests with one name, Python keeps the second and the compilers refuse both. JavaScript's runners run both. */
function repeatedTests(file: Term): Repeat[] {
  const isTest = (one: Term) =>
    /^test|Tests?(Case)?$/i.test(one.text) || markNamed(one, /^(test|(Parameterized)?Test)$/) !== undefined;
  const bodies = [file, ...everyTerm(file).flatMap((one) => (one.kind === 'class' ? part(one, 1) : []))];
  const signature = (one: Term) => {
    const { path = '' } = one.node?.source ?? {};
    const overload = path.endsWith('.java') ? one.node?.field('parameters')?.text : undefined;
    const variant = one.marks
      ?.filter(
        (mark) => path.endsWith('.go') || /^(cfg|.*\.(setter|getter|deleter|register)|.*overload)/.test(sourceOf(mark)),
      )
      .map((mark) => (mark.kind === 'call' || path.endsWith('.go') ? keyOf(mark) : one.node?.start));
    // Only Python has one namespace for classes and functions.
    const namespace = path.endsWith('.py') || one.node?.type;
    return `${one.text} ${namespace} ${overload} ${variant}`;
  };
  return bodies.flatMap(({ parts }) =>
    repeatsAmong(
      // A Rust type may have any number of `impl` blocks.
      parts.filter((one) => /^(function|class)$/.test(one.kind) && one.node?.type !== 'impl_item' && isTest(one)),
      signature,
    ),
  );
}

/** Spares working out the terms of most JavaScript files. Only a plain word is surely another key than the rest. */
function mayRepeatAKey({ named }: Syntax): boolean {
  const keys = named.flatMap((one) =>
    one.type === 'spread_element' ? [] : (one.field('key') ?? one.field('name') ?? one).text,
  );
  const words = keys.map((key) => /^['"]?([a-z_$][\w$/.-]*)['"]?$/i.exec(key)?.[1] ?? '');
  return new Set(words).size < words.length || (words.includes('') && words.length > 1);
}

export function repeatsAdded({ path, before, code }: FileVersions, holdsTests: boolean): Signal[] {
  // A linter's own fixtures are wrong on purpose.
  if (!code.after || (!before && isSample(path))) return [];
  if (code.after.framework.hasPromises && !code.after.root.copy().ofType('object').some(mayRepeatAKey)) return [];
  const added = (find: (file: Term) => Repeat[]) => {
    const now = code.after ? find(code.after.term()) : [];
    return now.length > 0 && code.before ? surplus(now, find(code.before.term()), ({ again }) => again.text) : now;
  };
  const lineOf = ({ node }: Term) => node?.line ?? 1;
  const shadows = holdsTests && !code.after.framework.hasPromises ? added(repeatedTests) : [];
  return [
    ...added(repeatedKeys).map(({ first, again }) => duplicateKey(path, lineOf(again), again.text, lineOf(first))),
    ...shadows.map(({ first, again }) =>
      defect(path, lineOf(again), {
        title: `A second \`${again.text}\` shadows the first`,
        before: 'each test had its own name, and ran',
        now: `the one on line ${lineOf(first)} cannot run`,
        certain: true,
      }),
    ),
  ];
}
