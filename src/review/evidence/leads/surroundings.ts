// What the diff leaves out of the functions that it alters.
import { holds, spanOf } from '../../../domain/citation.ts';
import { isTestSide } from '../../../domain/paths.ts';
import { conditionsAround } from '../../../infra/syntax/conditionals.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { oneLine } from '../../../util/text.ts';
import { changedLines, distanceToEdit } from '../change.ts';
import { type Investigation, symbolsIn } from '../investigation.ts';
import { spells } from '../names.ts';
import type { Part } from '../units.ts';
import { exitsIn, signatureAt } from './blocks.ts';
import type { Lead } from './lead.ts';

/** A function longer than this is a list of cases, most of which have nothing to do with the edit. */
const MAX_WHOLE_LINES = 400;
const NEAR_LINES = 30;
const MAX_EDITS = 200;
/** A variable that stands on more lines than this is the function's bookkeeping. */
const MAX_VARIABLE_LINES = 12;
const CLEANUP =
  /free|close|release|unlock|destroy|dispose|clean_?up|unref|\b(lock|drop|defer|finally|delete|goto)\b|alloc|dup\(/i;

/** One lead a line. Its rank is the distance from an edit, or less for a line that matters wherever it is. */
export function surroundingsOf(investigation: Investigation, part: Part): Lead[] {
  const { file, rows } = part;
  const { path, before, after } = file;
  if (!before || !after || after.notebook || !languageOf(path) || isTestSide(path)) return [];
  const shown = new Set(rows.filter(({ mark }) => mark === '+' || mark === ' ').map(({ line }) => line));
  const edits = file.edits.filter(({ newStart }) => shown.has(newStart) || shown.has(newStart - 1));
  const starts = edits.slice(0, MAX_EDITS).map(({ newStart }) => newStart);
  const conditions = conditionsAround(after.lines, starts).map(
    (line): Lead => ({ kind: 'condition', subject: 'the change', path, line, rank: -2 }),
  );

  const written = investigation.files.get(file)?.writes ?? [];
  const bodies = symbolsIn(investigation, part)
    .filter(({ change, kind }) => change === 'altered' && (kind === 'function' || kind === 'method'))
    .flatMap((symbol) => {
      const numbers = Array.from({ length: spanOf(symbol) }, (_, offset) => symbol.startLine + offset);
      const own = { ...file, edits: edits.filter(({ newStart }) => holds(symbol, newStart)) };
      const changed = [...changedLines(own, 'base'), ...changedLines(own, 'head')];
      const uses = written
        .filter(({ name }) => changed.some((text) => spells(text, name)))
        .map(({ name }) => numbers.filter((line) => spells(after.lines[line - 1] ?? '', name)));
      const signature = new Set(signatureAt(after.lines, symbol.nameLine));
      const telling = new Set([
        ...uses.filter((lines) => lines.length <= MAX_VARIABLE_LINES).flat(),
        ...(changed.some((text) => CLEANUP.test(text)) ? exitsIn(after.lines, symbol) : []),
      ]);
      const subject = `\`${oneLine(symbol.name)}\``;
      return numbers.flatMap((line): Lead[] => {
        const distance = distanceToEdit(own, line);
        const rank = signature.has(line) ? -1 : telling.has(line) ? Math.min(distance, 10 + distance / 50) : distance;
        return rank <= NEAR_LINES || spanOf(symbol) <= MAX_WHOLE_LINES
          ? [{ kind: 'rest', subject, path, line, rank }]
          : [];
      });
    });
  return [...conditions, ...bodies].filter(({ line }) => !shown.has(line));
}
