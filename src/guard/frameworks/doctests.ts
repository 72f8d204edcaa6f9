// Examples in documentation that a runner checks.
import type { Parse, Syntax } from '../../infra/syntax/tree.ts';
import { Lowering } from '../terms/lowering.ts';
import { rustRules } from '../terms/rust.ts';
import { name, string } from '../terms/term.ts';
import { applyMatcher } from '../tests/matchers.ts';
import { skipped } from '../tests/model.ts';
import type { TestDeclaration } from './framework.ts';

const RUNS_AS_RUST = /^(rust|should_panic|edition\d+|test_harness|standalone_crate)$/;
const isDoc = ({ type, text }: Syntax) => type === 'line_comment' && /^\/\/[/!]/.test(text);
/** As in `#[cfg_attr(unix, doc = "```")]`, which has a twin for each platform. */
const isFenceByAttribute = ({ type, text }: Syntax) => type === 'attribute_item' && /\bdoc\s*=\s*"\s*```/.test(text);
const tagOf = (fence: Syntax) =>
  fence.text
    .replace(/.*`/, '')
    .match(/[\w-]+/g)
    ?.find((word) => !RUNS_AS_RUST.test(word));

/** Each runs from its fence to the next, or to the end of the item's documentation. */
function examplesIn(root: Syntax) {
  const examples: { fence: Syntax; lines: string[] }[] = [];
  let [open, end]: [(typeof examples)[number] | undefined, number] = [undefined, 0];
  for (const comment of root
    .ofType('line_comment', 'attribute_item')
    .filter((one) => isDoc(one) || isFenceByAttribute(one))) {
    if (/[{};,]\s*\n/.test(root.source.text.slice(end, comment.start))) open = undefined;
    end = comment.end;
    const line = comment.text.slice(3).trim();
    if (isDoc(comment) && !line.startsWith('```')) open?.lines.push(line.replace(/^#( |$)/, ''));
    else if (!open) {
      open = { fence: comment, lines: [] };
      examples.push(open);
    } else if (isDoc(comment)) open = undefined;
    else if (!tagOf(comment)) open.fence = comment;
  }
  return examples;
}

export function rustDoctests(root: Syntax, parse: Parse): TestDeclaration[] {
  if (!root.source.text.includes('```')) return [];
  return examplesIn(root).flatMap(({ fence, lines }): TestDeclaration[] => {
    const item = fence.parent?.children.find((one) => one.start > fence.start && one.field('name'));
    const tag = tagOf(fence);
    const tree = parse({ path: root.source.path, text: `fn main(){${lines.join('\n')}\n}`, firstLine: fence.line + 1 });
    const body = new Lowering(rustRules, parse).term(tree?.root.named[0]);
    const blockers = tag ? [skipped(`is marked \`${tag}\`, so it is not run`, fence)] : [];
    const title = `doc example of ${fence.text.startsWith('//!') ? 'the module' : item?.field('name')?.text}`;
    return body.kind === 'function' ? [{ role: 'test', title, body, blockers, node: fence }] : [];
  });
}

/** Each `>>>` line that is followed by output. */
export function pythonDoctests(root: Syntax): TestDeclaration[] {
  if (!root.source.text.includes('>>> ')) return [];
  const docstrings = root
    .ofType('string_content')
    .filter(({ parent }) => parent?.parent?.type === 'expression_statement');
  return docstrings.flatMap((content) =>
    [...content.text.matchAll(/>>> (.+)\n((?:[ \t]*(?!>>>)\S.*\n?)+)/g)].map(
      ({ 0: all, 1: source = '', 2: output = '', index }): TestDeclaration => {
        const node = content.stretch('doctest', content.start + index, content.start + index + all.trimEnd().length);
        const title = source.replace(/\s*# doctest:.*/, '');
        const claims = applyMatcher('equal', name(title, node), [string(output.trim().replace(/\s+/g, ' '), node)]);
        return {
          role: 'test',
          title,
          claims,
          blockers: /\+SKIP/.test(source) ? [skipped('is skipped (`+SKIP`)', node)] : [],
          node,
        };
      },
    ),
  );
}
