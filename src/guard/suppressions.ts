// Ways to tell a type checker, a linter or a coverage tool to look away.

import { MAX_SIGNALS, type Signal } from '../domain/signal.ts';
import { isCommentType, type Syntax } from '../infra/syntax/tree.ts';
import { memoize, surplus } from '../util/collections.ts';
import { governedLine } from './directives.ts';
import { isTestCode, isVendored } from './roles.ts';
import { isTypeTest, movedInside, newlyTyped } from './suppression-reach.ts';
import { likeness } from './terms/values.ts';
import { type Code, type FileVersions, linesOnlyIn, placeOf, trimmedLines } from './versions.ts';

interface Suppression {
  /** The means, and the rule that it silences if it names one. */
  means: string;
  rule?: string;
  node: Syntax;
  /** The lines of code that it covers, without it. */
  covered: string[];
  /** It is part of the code, as a cast is, and so is common in code that is new. */
  isInCode?: boolean;
  /** It weakens only a line that matched this. */
  needs?: RegExp;
}

/** Each captures its list of rules, where it has one. */
const COMMENTS: [means: string, pattern: RegExp][] = [
  ['@ts-nocheck', /^\W*@ts-nocheck/],
  ['@ts-ignore', /^\W*@ts-ignore/],
  ['@ts-expect-error', /^\W*@ts-expect-error/],
  ['eslint-disable-line', /^\W*(?:es|ox|ts)lint[-:]disable(?:-next)?-line\b(.*?)(?:--|\*\/|$)/s],
  ['eslint-disable', /^\W*(?:es|ox|ts)lint[-:]disable(?!-)(.*?)(?:--|\*\/|$)/s],
  ['eslint off', /^\W*eslint\s+([\w@/-]+):\s*\[?['"]?(?:off|0|warn|1)/],
  ['biome-ignore', /^\W*(?:biome|deno-lint)-ignore\S*\s+(?!format)([\w/-]+)/],
  [
    'coverage ignore',
    /^\W*(?:(?:istanbul|[cv]8|node:coverage) (?:ignore|disable)(?! stop)|coverage[:-]ignore|LCOV_EXCL_(?!STOP))|#\s*pragma:? no ?(?:cover|branch)/,
  ],
  ['@type {any}', /@type \{(?:any|\*)\}/],
  ['any', /^#\s*type:.*\bAny\b/],
  ['type: ignore', /#\s*(?:type|pyright|ty|pyrefly):\s*ignore(?:\[(.*?)\])?/],
  [
    'a file-wide setting',
    /^#\s*(?:(mypy:.*(?:ignore|disable|allow|no-).*)|(pyright:.*(?:basic|false|none).*)|(pyre-(?:ignore|fixme|unsafe)))/,
  ],
  ['noqa for the file', /^#\s*(?:ruff|flake8):\s*noqa(?::([\w, ]+))?/i],
  ['noqa', /#\s*noqa(?::\s*(\w+(?:\s*,\s*\w+)*))?/i],
  ['pylint: disable', /#\s*pylint:\s*(?:skip-file|disable(?:-next)?\s*=([\w, -]+))/],
  ['nolint', /^\/\/\s*nolint(?::([\w,-]+))?/],
  ['lint:ignore', /^\/\/\s*(?:lint:(?:file-)?ignore (\S+)|revive:disable)/],
  ['a scanner exemption', /(?:^\W*|#\s*)(nosec|nosemgrep|NOSONAR|NOPMD|CHECKSTYLE[:.]OFF)\b/i],
];
/** A suppression that gives way to one of these has become narrower. */
const NARROWER: Record<string, string[]> = {
  '@ts-nocheck': ['@ts-ignore', '@ts-expect-error', 'any', 'a cast', 'a non-null assertion'],
  '@ts-ignore': ['@ts-expect-error', 'any', 'a cast', 'a non-null assertion'],
  '@ts-expect-error': ['any', 'a cast', 'a non-null assertion'],
  'type: ignore': ['a cast'],
  'eslint-disable': ['eslint-disable-line'],
  'eslint-disable-line': ['biome-ignore'],
  'noqa for the file': ['noqa'],
  any: ['a cast', 'a non-null assertion'],
  'a cast': ['a non-null assertion'],
  'a non-null assertion': ['a cast'],
};

/** In `T extends Box<any>`, `any` only stands for whatever is there. */
const isInATypePattern = ({ parent }: Syntax): boolean =>
  parent !== undefined &&
  (/^(conditional_type|constraint)$/.test(parent.type) || (/type/.test(parent.type) && isInATypePattern(parent)));

/** What Python leaves with no annotation is `Any` already. A variable's type is inferred. */
function annotationAt({ parent }: Syntax): RegExp | undefined {
  if (parent?.type === 'function_definition') return /->/;
  const parameter = /^typed_(default_)?parameter$/.test(parent?.type ?? '') && /\w+/.exec(parent?.text ?? '');
  return parameter ? new RegExp(`\\b${parameter[0]}\\s*:`) : undefined;
}

function suppressionsAt(node: Syntax, lines: string[]): Suppression[] {
  const { type, parent } = node;
  const lineOf = (at: Syntax) => lines[at.line - 1] ?? '';
  const each = (means: string, rules: string | undefined, covered: string[]) =>
    (rules?.match(/[\w@/:.-]+/g) ?? [undefined]).map((rule) => ({ means, rule, node, covered }));
  const inCode = (means: string, own?: Syntax): Suppression[] => {
    const covered = [lineOf(node), lineOf(own ?? node)].map((line) => line.replace(own?.text ?? '', ''));
    return [{ means, node, covered, isInCode: true }];
  };
  if (node.isComment && !parent?.isComment) {
    const covered = [governedLine(node).trim() || (lines[node.line] ?? '')];
    return COMMENTS.flatMap(([means, pattern]) => {
      const found = pattern.exec(node.text);
      return found ? each(means, found.slice(1).find(Boolean), covered) : [];
    });
  }
  switch (type) {
    case 'predefined_type': {
      // The default of a type parameter loosens only one that was there.
      const parameter = parent?.type === 'default_type' && /\w+/.exec(parent.parent?.field('name')?.text ?? '');
      const needs = parameter ? new RegExp(`\\b${parameter[0]}\\b`) : undefined;
      return node.text === 'any' && !isInATypePattern(node)
        ? inCode('any', node).map((one) => ({ ...one, needs }))
        : [];
    }
    case 'as_expression':
    case 'type_assertion': {
      const target = node.named.length > 1 ? node.named.at(type === 'as_expression' ? -1 : 0) : undefined;
      return !target || /^<?(any|unknown|const)>?$/.test(target.text) ? [] : inCode('a cast', target);
    }
    case 'non_null_expression':
      return inCode('a non-null assertion');
    case 'type':
      // A bare generic takes `Any` already.
      return /^(\w+\.)?Any$/.test(node.text) && !/^(type_parameter|subscript)$/.test(parent?.type ?? '')
        ? inCode('any', node).map((one) => ({ ...one, needs: annotationAt(node) }))
        : [];
    case 'call': {
      const callee = node.field('function')?.text ?? '';
      if (/^((t|typing)\.)?cast$/.test(callee)) return inCode('a cast', node.field('arguments')?.named[0]);
      return /(filterwarnings|simplefilter)$/.test(callee) && /\(\s*['"]ignore/.test(node.text)
        ? each('a warning filter', undefined, [lines[node.line] ?? ''])
        : [];
    }
    case 'decorator':
    case 'attribute_item':
    case 'inner_attribute_item':
    case 'annotation': {
      const found =
        /^(?:#(!?)\[(?:cfg_attr\(.*?,\s*)?(?:allow|expect)|@(?:\w+\.)*Suppress\w*Warnings)\((.*)\)|no_type_check/s.exec(
          node.text,
        );
      const means = found?.[1] ? '#![allow]' : type.endsWith('item') ? '#[allow]' : node.text.replace(/\(.*/s, '');
      const item = lines
        .slice(node.line, node.line + 20)
        .find((line) => !/^\s*(@\w+(\(.*\))?|#\[.*|\/\/.*)?\s*$/.test(line));
      return found
        ? each(means, found[2]?.replace(/(reason|justification)\s*=\s*".*?"|value\s*=/gs, ''), [item ?? ''])
        : [];
    }
    default:
      return [];
  }
}

const MAY_SUPPRESS = new Set(
  'predefined_type as_expression type_assertion non_null_expression type call decorator attribute_item inner_attribute_item annotation'.split(
    ' ',
  ),
);

function suppressionsIn(code: Code | undefined): Suppression[] {
  const lines = code?.version.text.split('\n') ?? [];
  const nodes = code?.root.copy().findAll((type) => MAY_SUPPRESS.has(type) || isCommentType(type)) ?? [];
  return nodes.flatMap((node) => suppressionsAt(node, lines));
}

const wordsOf = (line: string) =>
  new Set(line.match(/\w+/g)?.filter((word) => !/^(as|any|Any|cast|unknown)$/.test(word)));
const isFileWide = ({ means }: Suppression) => /nocheck|file|^#!|^eslint-disable$/.test(means);
/** Over the same line, one named rule is silenced in place of another. */
const isRuleSwapped = (was: Suppression, now: Suppression) =>
  was.means === now.means &&
  was.covered[0] === now.covered[0] &&
  !isFileWide(now) &&
  [was, now].every(({ rule = 'all' }) => !/^(all|warnings)$|::all$/.test(rule));
const NAMED_AS_GENERATED = /[._](gen|generated|pb)\.\w+$|_pb2\.py$/;
const MAX_LINES_COMPARED = 2000;

type Line = { text: string; words: Set<string> };

/** Whether code that was checked before is what the suppression now covers. */
function coversOldCode({ covered, isInCode, needs }: Suppression, removed: Line[], old: Set<string>): boolean {
  if (!isInCode && covered.some((line) => old.has(line.trim()))) return true;
  return covered
    .map(wordsOf)
    .some((words) => removed.some((line) => likeness(words, line.words) >= 0.6 && (needs?.test(line.text) ?? true)));
}

export function suppressionsAdded(files: FileVersions[]): Signal[] {
  const exactly = ({ means, rule, covered }: Suppression) => [means, rule, covered[0]?.replace(/\s/g, '')].join();
  // One that moved with its code is not new. Within a file first, so that a twin elsewhere is not taken for it.
  const found = files
    .filter(({ path }) => !isVendored(path) && !NAMED_AS_GENERATED.test(path))
    .map((file) => {
      const [before, after] = [suppressionsIn(file.code.before), suppressionsIn(file.code.after)];
      return { file, before: surplus(before, after, exactly), after: surplus(after, before, exactly) };
    });
  const [gone, came] = [found.flatMap(({ before }) => before), found.flatMap(({ after }) => after)];
  const [lost, fresh] = [new Set(surplus(gone, came, exactly)), new Set(surplus(came, gone, exactly))];

  return found.flatMap(({ file, before, after }) => {
    const added = after.filter((one) => fresh.has(one)).slice(0, 4 * MAX_SIGNALS);
    if (added.length === 0) return [];

    const newLines = trimmedLines(file.after);
    const removed = linesOnlyIn(file.before, file.after)
      .slice(0, MAX_LINES_COMPARED)
      .map((text) => ({ text, words: wordsOf(text) }));
    const came = new Set(linesOnlyIn(file.after, file.before));
    const old = new Set(trimmedLines(file.before).filter((line) => !came.has(line)));

    // One whose code is still there did not move with that code.
    const isLeftBehind = ({ isInCode, node, covered: [line = ''] }: Suppression, one: Suppression) =>
      !isInCode &&
      !(isFileWide(one) && one.node.line >= node.line) &&
      line.trim() !== one.covered[0]?.trim() &&
      line.trim() !== '' &&
      (node.text !== one.node.text || coversOldCode(one, removed, old)) &&
      newLines.includes(line.trim());
    const replaced = before.filter((one) => lost.has(one));
    const [wide, isNewlyTyped] = [[...replaced], newlyTyped(file.code.before?.root.copy())];
    // One that reads as before, on the line most like its old one, has the first claim on what went.
    const lineOf = memoize(({ covered }: Suppression) => wordsOf(covered[0] ?? ''));
    const claimOn = (was: Suppression, one: Suppression) =>
      was.node.text === one.node.text ? 1 + likeness(lineOf(was), lineOf(one)) : 0;
    const claimOf = memoize((one: Suppression) =>
      Math.max(0, ...wide.slice(0, MAX_SIGNALS).map((was) => claimOn(was, one))),
    );
    return added
      .toSorted((a, b) => claimOf(b) - claimOf(a))
      .flatMap((one): Signal[] => {
        if (wide.some((was) => was.means === one.means && was.rule === one.rule && movedInside(was.node, one.node)))
          return [];
        if (isTestCode(file.path) && isTypeTest(one.node, one.covered[0] ?? '')) return [];
        if (/^(type: ignore|a cast|any)$/.test(one.means) && isNewlyTyped(one.node)) return [];
        const standsFor = replaced.findIndex(
          (was) =>
            (was.means === one.means && (!was.rule || was.rule === one.rule) && !isLeftBehind(was, one)) ||
            isRuleSwapped(was, one) ||
            NARROWER[was.means]?.includes(one.means),
        );
        const was = replaced[standsFor];
        if (was) {
          if ((was.rule === one.rule || isRuleSwapped(was, one)) && was.means !== '@ts-nocheck')
            replaced.splice(standsFor, 1);
          return [];
        }
        const isBlunt = !one.isInCode || (one.means === 'any' && one.node.parent?.type === 'as_expression');
        // New tests often break the rules on purpose, so there it must cover old code.
        const counts =
          coversOldCode(one, removed, old) || (file.before && (isFileWide(one) || (isBlunt && !isTestCode(file.path))));
        const now = `\`${newLines[one.node.line - 1]}\``;
        const title = `A check is silenced by ${/^an? /.test(one.means) ? one.means : `\`${one.means}\``}`;
        const place = placeOf(one.node, 'head', file.path);
        const signal = { ...place, title, before: 'the checker saw all of this code', now };
        return counts ? [{ kind: 'check-suppressed', ...signal }] : [];
      });
  });
}
