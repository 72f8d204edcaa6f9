import { CannotRun } from '../domain/errors.ts';
import { dismisses } from '../domain/mark.ts';
import { OUTCOMES } from '../domain/outcome.ts';
import { oneLine } from '../domain/text.ts';
import { ObjectStore } from '../git/objects.ts';
import { currentBranch, openRepository } from '../git/repository.ts';
import { caveatOn, recordMark } from '../learn/marking.ts';
import { inert } from '../report/terminal-text.ts';
import { place } from '../report/wording.ts';
import { openLocalStore } from '../store/sqlite.ts';
import { EXIT, type GlobalOptions, notice, printJson } from './output.ts';

interface Options extends GlobalOptions {
  note?: string;
}

export async function run(options: Options, typed = '', word = ''): Promise<number> {
  const outcome = OUTCOMES.find((known) => known === word.toLowerCase());
  if (!outcome) throw unknownOutcome(word);
  const repository = await openRepository(options.C ?? process.cwd());
  const store = await openLocalStore(repository.commonDir);
  const objects = new ObjectStore(repository);
  try {
    const found = await store.findFinding(typed.trim(), (await currentBranch(repository)) ?? 'HEAD');
    if (!found) throw new CannotRun(`no receipt has a finding "${typed.trim()}": counterproof show lists the keys`);
    const { receipt, finding } = found;
    const mark = await recordMark({ repository, objects, store }, { receipt, finding, outcome, note: options.note });

    const effect = dismisses(outcome) ? '\nIt no longer blocks. Run the review again for the new verdict.' : '';
    if (options.json) printJson(mark);
    else
      process.stdout.write(`${inert(`Marked ${outcome}: ${oneLine(finding.title)} (${place(finding)})${effect}`)}\n`);
    const caveat = caveatOn({ receipt, finding, outcome });
    if (caveat) notice(caveat);
    return EXIT.ok;
  } finally {
    objects.close();
    await store.close();
  }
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
