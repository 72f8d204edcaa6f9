import { randomBytes } from 'node:crypto';
import type { DismissedFinding, Finding } from '../../domain/finding.ts';
import { dismisses, type Mark } from '../../domain/mark.ts';
import type { Outcome } from '../../domain/outcome.ts';
import type { Receipt } from '../../domain/receipt.ts';
import { currentUser } from '../../infra/git/history.ts';
import { maskRemark, reopenChange } from '../../review/evidence/masking.ts';
import type { OpenRepository } from '../open-repository.ts';
import { importOutcomes } from './freeze.ts';

/** What a person says of one of a receipt's findings. */
export interface Marking {
  receipt: Receipt;
  finding: Finding;
  outcome: Outcome;
  note?: string;
  clears?: true;
}

const SET_ASIDE: Partial<Record<DismissedFinding['reason'], string>> = {
  refuted: 'the verifier refuted this finding',
  fixed: 'this finding was closed as fixed',
  evidence_invalid: "this finding's citation was not valid",
};

/** With `objects`, the note is also masked by the secrets that the change holds. */
export async function newMark(marking: Marking, by: string, objects?: OpenRepository['objects']): Promise<Mark> {
  const { receipt, finding, outcome, clears } = marking;
  const others = [...receipt.findings, ...receipt.dismissed.filter(({ reason }) => reason === 'marked')];
  const written = marking.note?.trim();
  const note = written && (await maskRemark(written, finding, objects && (await reopenChange(objects, receipt))));
  return {
    id: randomBytes(6).toString('hex'),
    outcome,
    by,
    at: new Date().toISOString(),
    ...(note && { note }),
    ...(clears && { clears }),
    findingId: finding.id,
    receiptId: receipt.id,
    mergeBase: receipt.mergeBase,
    head: receipt.head,
    finding,
    apartFrom: others.filter(({ path, key }) => path === finding.path && key !== finding.key).map(({ key }) => key),
  };
}

/** Signs it as git's user, stores it and freezes its case. */
export async function recordMark(opened: OpenRepository, marking: Marking): Promise<Mark> {
  const mark = await newMark(marking, await currentUser(opened.repository), opened.objects);
  await importOutcomes(opened, [mark]);
  return mark;
}

/** Where the mark does less than its writer would expect. */
export function caveatOn({ receipt, finding, outcome, clears }: Marking): string | undefined {
  const setAside = SET_ASIDE[receipt.dismissed.find((one) => one === finding)?.reason ?? 'marked'];
  return setAside && !clears && !dismisses(outcome)
    ? `The mark is recorded, but ${setAside}, and a mark does not reopen it. review --full reads the code again.`
    : undefined;
}
