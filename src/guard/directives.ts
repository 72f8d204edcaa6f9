// Comments that a compiler, bundler, runner or checker reads.
import { mentions, type Syntax } from '../infra/syntax/tree.ts';

export const TOOL_COMMENT = new RegExp(
  [
    /@(ts-|jsx|flow|noflow|type\b|satisfies|vite|vitest|jest|refresh|preserve|license|internal|deprecated|ngInject|format|module-tag)/,
    /[#@]__[A-Z_]+__|webpack[A-Z]\w*:|source(Mapping)?URL=|<(reference|amd-)|\{(any|\*)\}/,
    /\b(es|ox|ts|style|deno-|py)lint\b|\b(istanbul|[cv]8|node:coverage) (ignore|disable)|-ignore\b|\bjshint\b|\bStryker\b/,
    /\b(noqa|nosec|nolint|nosemgrep|NOSONAR|NOPMD|CHECKSTYLE|LCOV_EXCL|GRCOV_EXCL|noinspection|shellcheck|doctest)/,
    /\b(type|pragma|mypy|pyright|pyre|pytype|ty|ruff|flake8|fmt|isort|yapf|cython|distutils|coding|lint|revive|zizmor|renovate)[:=]/,
    /^(#!|\/\*!|\/\/(go:|export |extern |line |sys|[a-z]+:\S)|\/\*line |\/\/ ?\+[a-z]|\/[/*] *(globals?|exported) |# \/\/\/|\/\/~|\/\/@)/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
const GOVERNS_THE_NEXT_LINE = /@ts-(ignore|expect-error)|next-line|biome-ignore/;

/** What the comment tells a tool, with the code that it applies to. `undefined` for a plain comment. */
export function directiveIn(comment: Syntax): string | undefined {
  const { text, source } = comment;
  if (TOOL_COMMENT.test(text)) {
    const isEncoding = /coding[:=]/.test(text) && comment.line <= 2;
    return [text.trim(), isEncoding, governedLine(comment).replace(/\s/g, '')].join(' ');
  }
  // A line break in a comment ends a `return`.
  const splitsAStatement =
    text.includes('\n') && /\b(return|throw|yield|break|continue|async) *$/.test(lineBefore(comment));
  const matters =
    splitsAStatement ||
    // Java reads these escapes before it looks for comments, and refuses a broken one.
    (source.path.endsWith('.java') && text.includes('\\u')) ||
    (source.path.endsWith('.go') && isReadByGo(comment)) ||
    (source.path.endsWith('.rs') && isReadByRust(comment)) ||
    isInScriptBlock(comment);
  // An empty line ends a run of comments.
  const endsItsRun = /^[ \t]*\n[ \t]*\n/.test(source.text.slice(comment.end, comment.end + 200));
  return matters ? `${text.trimEnd()} ${endsItsRun}` : undefined;
}

const lineBefore = ({ source: { text }, start }: Syntax) =>
  text.slice(text.lastIndexOf('\n', start - 1) + 1, start).replace(/^.*\n/s, '');

/** The line of code that an ignore comment covers. */
export function governedLine(comment: Syntax): string {
  if (!GOVERNS_THE_NEXT_LINE.test(comment.text)) return comment.start === 0 ? '' : lineBefore(comment);
  const pattern = /.*\n(?:[ \t]*(?:\/\/.*)?\n)*(.*)/y;
  pattern.lastIndex = comment.end;
  return pattern.exec(comment.source.text)?.[1] ?? '';
}

interface Run {
  attributes: Syntax[];
  next?: Syntax;
  /** All their text, a line each. */
  text: string;
}

const runs = new WeakMap<Syntax, Run>();

/** The comments and attributes that stand next to a node with no code between, and the code after them. */
function runAround(node: Syntax): Run {
  if (!runs.has(node)) {
    let run: Run = { attributes: [], text: '' };
    for (const sibling of node.parent?.children ?? [node]) {
      runs.set(sibling, run);
      if (sibling.isComment || sibling.type === 'attribute_item') {
        if (!sibling.isComment) run.attributes.push(sibling);
        run.text += `${sibling.text}\n`;
      } else if (sibling.isNamed || sibling.text.trim()) {
        run.next = sibling;
        run = { attributes: [], text: '' };
      }
    }
  }
  return runs.get(node) ?? { attributes: [], text: '' };
}

const MAY_BE_READ_BY_GO = /\/[/*]\s*(unordered )?output:|^(import)?\s*\(?"C"/im;
const SCRIPT_BLOCK = /^# \/\/\/ /m;

/** An example's expected output, or C source above `import "C"`. */
function isReadByGo(comment: Syntax): boolean {
  if (!mentions(comment.source, MAY_BE_READ_BY_GO)) return false;
  return /^(import\s*\(?\s*)?"C"/.test(runAround(comment).next?.text ?? '') || isInAnExample(comment);
}

/** An example's output must be its last comment. */
const isInAnExample = ({ parent }: Syntax): boolean =>
  parent !== undefined &&
  (parent.type === 'function_declaration' ? /^func Example/.test(parent.text) : isInAnExample(parent));

const HOLDS_CODE = /```|~~~|^[ \t]*(\/\/[/!]|\*)( {5}| ?\t)/m;
const STANDARD_ATTRIBUTE =
  /^#\[(derive\(((Debug|Clone|Copy|(Partial)?(Eq|Ord)|Hash|Default|Serialize|Deserialize)[\s,]*)+\)|(test|cfg|inline|must_use|allow|repr|non_exhaustive)\b)/;

/** A doc comment is a test where it holds code, and data where a macro such as clap's may read it. */
function isReadByRust(comment: Syntax): boolean {
  if (!/^\/(\/[/!]|\*[*!])/.test(comment.text)) return false;
  if (mentions(runAround(comment), HOLDS_CODE)) return true;
  for (let item: Syntax | undefined = comment; item?.parent; item = item.parent) {
    const { attributes } = runAround(item);
    if (item.type.startsWith('token_') || attributes.some(({ text }) => !STANDARD_ATTRIBUTE.test(text))) return true;
  }
  return false;
}

/** A Python script may list its dependencies in comments. */
const isInScriptBlock = ({ source, start }: Syntax) =>
  mentions(source, SCRIPT_BLOCK) && start < source.text.lastIndexOf('\n# ///') && start > source.text.indexOf('# /// ');
