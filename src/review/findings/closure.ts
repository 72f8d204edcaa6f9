// A fix or a refutation counts only where the code that it was judged on still stands.
import { type Citation, findQuote, linesIn } from '../../domain/citation.ts';
import type { ClosureFact, Witness } from '../../domain/facts.ts';
import { digestOfCode } from '../../domain/finding.ts';
import { unique } from '../../util/collections.ts';
import { digest } from '../../util/digest.ts';
import { type Diff, fileOf } from './diff.ts';
import type { Match } from './locate.ts';

const codeAt = ({ fact, file, range }: Match) => digestOfCode(linesIn(file[fact.finding.side ?? 'head'], range));

const copiesIn = (lines: readonly string[], { quote, code }: Pick<Witness, 'quote' | 'code'>) =>
  findQuote(lines, quote).filter((place) => !code || digestOfCode(linesIn(lines, place)) === code).length;

const standsIn = (lines: readonly string[], witness: Witness): boolean =>
  witness.isRemoved ? copiesIn(lines, witness) <= witness.copies : copiesIn(lines, witness) >= witness.copies;

/** Where its file is gone, it may stand in any file to which the change brings it. */
function stands(diff: Diff, witness: Witness): boolean {
  const lines = fileOf(diff, witness)?.head ?? [];
  if (lines.length > 0 || witness.isRemoved) return standsIn(lines, witness);
  return diff.files.some((file) => standsIn(file.head, witness) && !standsIn(file.base, witness));
}

function causesOf(matches: readonly Match[], isThere: boolean): string[] {
  return matches.flatMap(({ fact, causes }) =>
    (fact.cause?.others ?? [])
      .filter((one) => causes.some(({ kept }) => kept.includes(one)) === isThere)
      .map((one) => digest(one).slice(0, 8)),
  );
}

/** What a closure of these versions rests on in this change. */
export function groundsOf(diff: Diff, matches: readonly Match[], evidence: readonly Citation[]) {
  const witnesses = evidence.map((cited): Witness => {
    const { path, quote, side = 'head', startLine } = cited;
    const file = fileOf(diff, cited);
    const lines = file?.[side] ?? [];
    const place = findQuote(lines, quote).find(({ endLine }) => endLine >= startLine) ?? cited;
    // The whole line counts, so a guard that is commented out is gone.
    const code = digestOfCode(linesIn(lines, place));
    const copies = copiesIn(file?.head ?? [], { quote, code });
    return { path, quote, code, copies, ...(copies === 0 && { isRemoved: true }) };
  });
  return { witnesses, stood: unique(matches.map(codeAt)), gone: unique(causesOf(matches, false)) };
}

/** Its evidence stands, the finding's lines are as they were then, and no cause that was gone is back. */
export function counts(closure: ClosureFact, diff: Diff, matches: readonly Match[]): boolean {
  const { witnesses, stood, gone, tree } = closure;
  // A fix is neither made nor found in a tree where a pass saw the defect, and a verdict outweighs a doubt.
  const isOutweighed = matches.some(({ fact, isSure }) =>
    closure.reason === 'fixed'
      ? [tree, diff.tree].includes(fact.tree) && !fact.finding.carried
      : isSure && fact.finding.status === 'verified',
  );
  if (isOutweighed) return false;
  if (tree === diff.tree) return true;
  return (
    witnesses?.every((witness) => stands(diff, witness)) === true &&
    matches.every((match) => (stood ? stood.includes(codeAt(match)) : !match.isSameCode)) &&
    !causesOf(matches, true).some((cause) => gone.includes(cause))
  );
}
