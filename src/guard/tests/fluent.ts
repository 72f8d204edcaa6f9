import { type ChainLink, call, member, type Term } from '../terms/term.ts';
import { lengthOf, type Predicate } from './claims.ts';
import { applyMatcher, throwing } from './matchers.ts';

/** Words of a fluent chain that assert nothing. */
const CONNECTIVE =
  /^(to|be|been|is|that|which|and|has|have|with|at|of|same|but|does|still|also|deep|own|nested|ordered|all|any|eventually|resolves|as|describedAs|withFailMessage|using\w+|)$/;
const PROJECTION = /^(extracting|first|last|element|get|cause|filteredOn|asString|size|has(Message|Cause)That)$/;

/** The claims of `expect(subject).not.toBe(1)` or `assertThat(subject).hasSize(1).contains(2)`. */
export function fluentClaims(start: Term, links: ChainLink[], apply = applyMatcher): Predicate[] {
  let [subject, negated, ignored] = [start, false, 0];
  const isOrdered = links.some((link) => link.name === 'ordered');
  return links.flatMap(({ name: word, args }, at) => {
    if (word === 'type' && !args && at < links.length - 1) return [];
    if (word === 'not') negated = !negated;
    else if (word.startsWith('ignoring')) ignored += args?.length || 1;
    else if (word === 'rejects') {
      const [action, isLast] = [subject, /^toThrow/.test(links.at(-1)?.name ?? '')];
      if (!isLast) subject = member(subject, 'rejection', subject.node);
      return isLast ? [] : throwing(action, [], false);
    } else if (word === 'length' && !args && at < links.length - 1) subject = lengthOf(subject);
    else if (PROJECTION.test(word) && at < links.length - 1)
      subject = call(member(subject, word), args ?? [], subject.node);
    // Only Chai asserts without a call, and it has no matcher that starts with `to`.
    else if (!CONNECTIVE.test(word) && (args || !/^to[A-Z]/.test(word))) {
      const claims = apply(isOrdered && word === 'members' ? 'eql' : word, subject, args ?? [], negated);
      if (word === 'property' && args?.length === 1 && at < links.length - 1) subject = claims[0]?.subject ?? subject;
      return ignored > 0 ? claims.map((claim) => ({ ...claim, tolerance: ignored })) : claims;
    }
    return [];
  });
}
