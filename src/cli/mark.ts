import { randomBytes } from 'node:crypto';
import { CannotRun } from '../domain/errors.ts';
import { dismisses, type Mark } from '../domain/mark.ts';
import { OUTCOMES } from '../domain/outcome.ts';
import { nearest, oneLine } from '../domain/text.ts';
import { currentUser } from '../git/history.ts';
import { openRepository } from '../git/repository.ts';
import { inert } from '../report/terminal-text.ts';
import { place } from '../report/wording.ts';
import { maskText } from '../secrets/mask.ts';
import { openLocalStore } from '../store/sqlite.ts';
import { EXIT, type GlobalOptions, printJson } from './output.ts';

interface Options extends GlobalOptions {
  note?: string;
}

export async function run(options: Options, findingId = '', word = ''): Promise<number> {
  const outcome = OUTCOMES.find((known) => known === word.toLowerCase());
  if (!outcome)
    throw new CannotRun(
      `unknown outcome "${word}": the nearest is "${nearest(word, OUTCOMES)}", of ${OUTCOMES.join(', ')}`,
    );
  const repository = await openRepository(options.C ?? process.cwd());
  const store = await openLocalStore(repository.commonDir);
  try {
    const found = await store.findFinding(findingId.trim());
    if (!found) throw new CannotRun(`no receipt has a finding "${findingId}": counterproof show lists the ids`);
    const { receipt, finding } = found;
    const others = [...receipt.findings, ...receipt.dismissed.filter(({ reason }) => reason === 'marked')];
    const note = await maskText(options.note?.trim() ?? '');
    const mark: Mark = {
      id: randomBytes(6).toString('hex'),
      outcome,
      by: await currentUser(repository),
      at: new Date().toISOString(),
      ...(note && { note }),
      findingId: finding.id,
      receiptId: receipt.id,
      mergeBase: receipt.mergeBase,
      head: receipt.head,
      finding,
      apartFrom: others.filter(({ path, key }) => path === finding.path && key !== finding.key).map(({ key }) => key),
    };
    await store.saveOutcome(mark);

    const effect = dismisses(outcome) ? '\nIt no longer blocks. Run the review again for the new verdict.' : '';
    if (options.json) printJson(mark);
    else
      process.stdout.write(`${inert(`Marked ${outcome}: ${oneLine(finding.title)} (${place(finding)})${effect}`)}\n`);
    return EXIT.ok;
  } finally {
    await store.close();
  }
}
