// An expected value can resolve in another way though nobody edited it, as when a helper comes into reach.
import { everyTerm, isScalar, keyOf, type Term } from '../terms/term.ts';
import { isLiteral, isNamedConstant, literalsIn } from '../terms/values.ts';
import type { Assertion } from './model.ts';

const valuesIn = ({ expected }: Assertion): Term[] =>
  everyTerm(expected).filter((one) => one.node && (isScalar(one) || isNamedConstant(one)));

/** Whether a value of `ours` stands on a line that the other side's version of its file lacks. */
function spellsItsOwn(ours: Assertion, theirs: Assertion): boolean {
  const known = new Set(valuesIn(theirs).map(({ text }) => text));
  const files = new Map(everyTerm(theirs.expected).map(({ node }) => [node?.source.path, node?.source.text]));
  files.set(ours.node?.source.path, theirs.node?.source.text);
  return valuesIn(ours).some(({ text, node }) => {
    if (!node || known.has(text)) return false;
    const { source, start, end } = node;
    const lineEnd = source.text.indexOf('\n', end);
    const line = source.text.slice(source.text.lastIndexOf('\n', start) + 1, lineEnd < 0 ? undefined : lineEnd);
    return files.get(source.path)?.includes(line.trim()) === false;
  });
}

/** It reads as before, its expected value is worked out, and no line that the value comes from was edited. */
export const isUnedited = (old: Assertion, now: Assertion): boolean =>
  old.node?.text === now.node?.text &&
  ![old, now].some(({ expected }) => isNamedConstant(expected)) &&
  ![old, now].every(({ expected }) => isLiteral(expected)) &&
  everyTerm(old.expected).length !== everyTerm(now.expected).length &&
  !spellsItsOwn(old, now) &&
  !spellsItsOwn(now, old);

/** It is spelled as before and comes from the same call as the subject, as a body's length does beside its header. */
export function readsTheResult(old: Assertion, now: Assertion): boolean {
  if (old.expected.node === undefined || old.expected.node.text !== now.expected.node?.text) return false;
  const calls = new Set(
    everyTerm(now.subject).flatMap((one) => (one.kind === 'call' && !isLiteral(one) ? keyOf(one) : [])),
  );
  return (
    literalsIn(old.expected).every((text) => old.node?.text.includes(text)) &&
    everyTerm(now.expected).some((one) => calls.has(keyOf(one)))
  );
}
