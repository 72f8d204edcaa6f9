import { randomBytes } from 'node:crypto';
import { CannotRun } from '../domain/errors.ts';
import type { DismissedFinding } from '../domain/finding.ts';
import { dismisses, type Mark } from '../domain/mark.ts';
import { OUTCOMES } from '../domain/outcome.ts';
import { oneLine } from '../domain/text.ts';
import { maskRemark, reopenChange } from '../evidence/masking.ts';
import { currentUser } from '../git/history.ts';
import { ObjectStore } from '../git/objects.ts';
import { openRepository } from '../git/repository.ts';
import { importOutcomes } from '../learn/freeze.ts';
import { inert } from '../report/terminal-text.ts';
import { place } from '../report/wording.ts';
import { openLocalStore } from '../store/sqlite.ts';
import type { Store } from '../store/store.ts';
import { EXIT, type GlobalOptions, notice, printJson } from './output.ts';

interface Options extends GlobalOptions {
  note?: string;
}

const SET_ASIDE: Partial<Record<DismissedFinding['reason'], string>> = {
  refuted: 'the verifier refuted this finding',
  fixed: 'this finding was closed as fixed',
  evidence_invalid: "this finding's citation was not valid",
};

export async function run(options: Options, findingId = '', word = ''): Promise<number> {
  const outcome = OUTCOMES.find((known) => known === word.toLowerCase());
  if (!outcome) throw unknownOutcome(word);
  const repository = await openRepository(options.C ?? process.cwd());
  const store = await openLocalStore(repository.commonDir);
  const objects = new ObjectStore(repository);
  try {
    const found = await store.findFinding(findingId.trim());
    if (!found) throw await unknownFinding(store, findingId.trim());
    const { receipt, finding } = found;
    const others = [...receipt.findings, ...receipt.dismissed.filter(({ reason }) => reason === 'marked')];
    const written = options.note?.trim();
    const note = written && (await maskRemark(written, finding, await reopenChange(objects, receipt)));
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
    await importOutcomes({ repository, objects, store }, [mark]);

    const effect = dismisses(outcome) ? '\nIt no longer blocks. Run the review again for the new verdict.' : '';
    if (options.json) printJson(mark);
    else
      process.stdout.write(`${inert(`Marked ${outcome}: ${oneLine(finding.title)} (${place(finding)})${effect}`)}\n`);
    const setAside = SET_ASIDE[receipt.dismissed.find((one) => one === finding)?.reason ?? 'marked'];
    if (setAside && !dismisses(outcome))
      notice(
        `The mark is recorded, but ${setAside}, and a mark does not reopen it. review --full reads the code again.`,
      );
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

async function unknownFinding(store: Store, typed: string): Promise<CannotRun> {
  const byKey = await store.findFinding(typed, 'key');
  return new CannotRun(
    byKey
      ? `"${typed}" is a finding's key, and mark takes its id: the latest is ${byKey.finding.id}`
      : `no receipt has a finding "${typed}": counterproof show lists the ids`,
  );
}
