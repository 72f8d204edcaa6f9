// A repair as comments that the author can apply with a click.
import { holds } from '../../domain/citation.ts';
import type { InlineComment } from '../../infra/forge/forge.ts';
import type { Edit } from '../../infra/git/diff.ts';
import { MASK } from '../../secrets/mask.ts';
import { visible } from '../../util/text.ts';
import type { PinnedChange } from '../host.ts';
import { hunksIn, otherLineOf } from '../post/placement.ts';

const MAX_SUGGESTIONS = 20;
const MAX_SUGGESTION_LENGTH = 20_000;

export interface Suggestion extends Omit<InlineComment, 'body'> {
  lines: string[];
}

/** A suggestion replaces lines, so an insertion takes in the line above it. */
function replacementOf({ oldStart, oldCount, newStart, newCount }: Edit, after: string[]) {
  const above = oldCount === 0 ? 1 : 0;
  const lines = after.slice(newStart - 1 - above, newStart - 1 + newCount);
  return { startLine: oldStart - above, endLine: oldStart + oldCount - 1, lines };
}

/** All of the repair or nothing, since the gates saw it whole. `patch` is its masked diff. */
export async function suggestionsFor(
  { objects, pin }: Pick<PinnedChange, 'objects' | 'pin'>,
  repaired: string,
  patch: string,
): Promise<Suggestion[] | undefined> {
  if (patch.includes(MASK)) return undefined;
  const reviewed = await objects.changes(pin.mergeBase, pin.head);
  const suggestions: Suggestion[] = [];
  for (const { path, before, after } of await objects.changes(pin.head, repaired)) {
    const file = reviewed.find((one) => one.after?.path === path);
    if (!file || !after || before?.path !== path || before.mode !== after.mode) return undefined;
    const [was = '', is = ''] = await Promise.all(
      [before, after].map(async ({ id }) => `${(await objects.blob(id)).bytes}`),
    );
    const hunks = await hunksIn(objects, file, 'head');
    const own = (await objects.editsBetween(before.id, after.id)).map((edit) => replacementOf(edit, is.split('\n')));
    const applied = own.reduceRight(
      (lines, { startLine, endLine, lines: put }) => lines.toSpliced(startLine - 1, endLine - startLine + 1, ...put),
      was.split('\n'),
    );
    const fits = ({ startLine, endLine, lines }: (typeof own)[number]) => {
      const code = lines.join('\n');
      // The patch leaves out what may not be shown, and one empty line would read as a deletion.
      const isShown = visible(code) === code && !code.includes('\ufffd') && lines.every((line) => patch.includes(line));
      const isInDiff = hunks.some((hunk) => holds(hunk, startLine) && holds(hunk, endLine));
      return isShown && isInDiff && code.length <= MAX_SUGGESTION_LENGTH && (code !== '' || lines.length === 0);
    };
    if (!own.every(fits) || applied.join('\n') !== is) return undefined;
    for (const one of own) {
      const otherLine = await otherLineOf(objects, file, 'head', one.endLine);
      suggestions.push({ ...one, path, oldPath: file.before?.path, side: 'head', otherLine });
    }
  }
  return suggestions.length > 0 && suggestions.length <= MAX_SUGGESTIONS ? suggestions : undefined;
}
