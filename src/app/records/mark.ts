import type { Mark } from '../../domain/mark.ts';
import { OUTCOMES } from '../../domain/outcome.ts';
import { currentBranch } from '../../infra/git/repository.ts';
import { caveatOn, recordMark } from '../../learn/cases/marking.ts';
import { CannotRun } from '../../util/errors.ts';
import type { MarkOptions } from '../options.ts';
import { withRepository } from '../repository.ts';

export async function mark(options: MarkOptions): Promise<Mark> {
  const key = options.key.trim();
  const outcome = OUTCOMES.find((known) => known === options.outcome.toLowerCase());
  if (!outcome) throw unknownOutcome(options.outcome);
  return withRepository(options, async (opened) => {
    const found = await opened.store.findFinding(key, (await currentBranch(opened.repository)) ?? 'HEAD');
    if (!found) throw new CannotRun(`no receipt has a finding "${key}": counterproof show lists the keys`);
    const { receipt, finding } = found;
    const made = await recordMark(opened, { receipt, finding, outcome, note: options.note });
    const caveat = caveatOn({ receipt, finding, outcome });
    if (caveat) options.onNotice?.(caveat);
    return made;
  });
}

/** A wrong guess could record the opposite judgement, so only initials or the same first letters suggest one. */
function unknownOutcome(word: string): CannotRun {
  const typed = word.toLowerCase();
  const meant = OUTCOMES.find(
    (known) =>
      known.replace(/(\w)\w*-?/g, '$1') === typed || (typed.length >= 3 && known.startsWith(typed.slice(0, 3))),
  );
  return new CannotRun(
    `unknown outcome "${word}": ${meant ? `the nearest is "${meant}", of` : 'use one of'} ${OUTCOMES.join(', ')}`,
  );
}
