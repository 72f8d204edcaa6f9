import * as z from 'zod';
import { type Citation, linesIn } from '../../domain/citation.ts';
import { type Claim, frameAround, SEVERITIES } from '../../domain/finding.ts';
import { MASK } from '../../secrets/mask.ts';
import { withoutNulls } from '../../util/collections.ts';
import { holdsSpelling, oneLine } from '../../util/text.ts';
import type { Change } from '../evidence/change.ts';
import { checkCitation } from '../evidence/citations.ts';
import { isNotebook } from '../evidence/notebook.ts';
import { findingSchema, type Reported } from './schemas.ts';

export type Unfounded = Claim & { problem: string };

export const isUnfounded = (claim: Claim): claim is Unfounded => 'problem' in claim;

/** Turns what a model reported into a masked claim, anchored in the source or marked as unfounded. */
export async function toClaim(
  change: Change,
  pass: string,
  { suggestion, kind, ...reported }: Reported,
): Promise<Claim> {
  const wording = {
    pass,
    ...(kind === 'remark' && { kind, severity: 'P3' as const }),
    title: oneLine(await change.maskReply(reported.title)),
    explanation: await change.maskReply(reported.explanation),
  };
  const checked = await checkCitation(change, reported);
  if ('problem' in checked) {
    const unfounded: Unfounded = {
      ...reported,
      ...wording,
      quote: await change.maskReply(reported.quote),
      problem: checked.problem,
    };
    return unfounded;
  }
  const { citation, lines, sameSpan } = checked;
  const replacement = (await change.maskReply(suggestion ?? '')).replace(/\r?\n$/, '');
  // A replacement is written for what was shown, and applied to the file's own bytes.
  const isShownAsSaved = !isNotebook(citation.path) && !holdsSpelling(replacement);
  const isUsable = sameSpan && isShownAsSaved && canReplace(replacement, citation, linesIn(lines, citation).join('\n'));
  return {
    ...reported,
    ...wording,
    ...citation,
    frame: frameAround(lines, citation),
    ...(isUsable && { suggestion: replacement }),
  };
}

/** Applied, a mask would overwrite the real value, and an edit of the quote alone would erase the rest of its line. */
function canReplace(replacement: string, { side, quote }: Citation, cited: string): boolean {
  const wordsIn = (text: string): string[] => text.match(/\w+/g) ?? [];
  const keepsSomeOf = (text: string) => wordsIn(text).some((word) => wordsIn(replacement).includes(word));
  const rest = cited.replace(quote, ' ');
  const editsQuoteOnly = wordsIn(rest).length > 0 && keepsSomeOf(quote) && !keepsSomeOf(rest);
  return (
    side === 'head' &&
    replacement.trim() !== '' &&
    replacement !== cited &&
    !replacement.includes(MASK) &&
    !editsQuoteOnly
  );
}

/** Anything with a title and a path was meant as a finding. Until the model says otherwise, it is a serious one. */
const roughFinding = z.object({
  title: z.string().min(1),
  path: z.string().min(1),
  severity: z.enum(SEVERITIES).catch('P1'),
  explanation: z.string().catch(''),
  startLine: z.int().min(1).catch(1),
  endLine: z.int().min(1).catch(1),
  quote: z.string().catch(''),
});

/** The findings that can be made out in a malformed submission. */
export function salvageFindings(input: unknown): Reported[] {
  const items = z.object({ findings: z.array(z.unknown()) }).safeParse(input).data?.findings ?? [];
  return items.flatMap((item) => {
    const tidied = withoutNulls(item ?? {});
    // With no quote it is unfounded, so it has to be sent again properly.
    const rough = roughFinding.safeParse(tidied).data;
    return findingSchema.safeParse(tidied).data ?? (rough ? { ...rough, quote: '' } : []);
  });
}
