import type { Syntax } from '../../infra/syntax/tree.ts';
import { everyTerm, isScalar } from '../terms/term.ts';
import { literalsIn } from '../terms/values.ts';
import type { Assertion, TestCase } from './model.ts';

/** Whole, because a secret can be masked only before it is cut. */
export const quote = (node: Syntax | undefined): string =>
  node ? `\`${node.text}\`` : 'something that is not spelled out';

export const capitalized = (text: string): string => text.replace(/^./, (first) => first.toUpperCase());

export function nameOf({ role, title, path, parent }: TestCase): string {
  if (role === 'file') return `the test file \`${path}\``;
  if (role === 'row' && parent) return `the row \`${title}\`${parent.role === 'file' ? '' : ` of ${nameOf(parent)}`}`;
  // A subtest that is named by a variable is known by its place.
  if (parent && parent.role !== 'file' && /^(\w+\.)?\w*[nN]ame$/.test(title)) return nameOf(parent);
  return parent?.role === 'test' && role === 'test'
    ? `the subtest \`${title}\` of ${nameOf(parent)}`
    : `the ${role} \`${title}\``;
}

/** Where two assertions read the same, the difference is in a value that is defined elsewhere. */
export function quoteAssertion(
  { node, expected, tolerance, detail, strictness }: Assertion,
  other?: Assertion,
): string {
  const body = node?.field('consequence');
  const written =
    node && body ? `\`${node.text.slice(0, body.start - node.start).trim()}\` fails the test` : quote(node);
  if (!other || other.node?.text !== node?.text) return written;
  if (detail?.node && detail.text !== other?.detail?.text) return `${written}, with ${quote(detail.node)}`;
  if (strictness !== other.strictness)
    return `${written}, comparing ${(strictness ?? 0) < (other.strictness ?? 0) ? 'loosely' : 'strictly'}`;
  if (tolerance !== other?.tolerance) return `${written}, within ${tolerance}`;
  const theirs = new Set(literalsIn(other.expected));
  const edited = everyTerm(expected).find((one) => isScalar(one) && one.node && !theirs.has(one.text));
  const shown = (expected.node?.text === other.expected.node?.text && edited?.node) || expected.node;
  return `${written}, expecting ${shown ? quote(shown) : expected.text || 'nothing'}`;
}
