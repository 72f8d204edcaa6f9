// Asks a model whether the offender of each inferred link really holds the fault.
import pLimit from 'p-limit';
import * as z from 'zod';
import { type Case, isInferred, type Mined, withTwins } from '../../domain/case.ts';
import { prompt } from '../../llm/prompts.ts';
import { clip, oneLine } from '../../util/text.ts';
import { ReplayBudget } from '../budget.ts';
import { evidenceOf } from '../case-evidence.ts';
import { type Consultant, consult, MAX_EVIDENCE_BYTES } from '../consult.ts';
import type { ReplayPolicy } from '../evaluation/replay.ts';
import type { OpenRepository } from '../open-repository.ts';

const schema = z.object({
  fault: z.string().trim().min(1).describe('One sentence: what goes wrong and when, or why the change is not to blame'),
  holdsFault: z.boolean(),
});

/** Each answer is stored as it comes, and no link is asked about twice, so the next run goes on from here. */
export async function confirmLinks(
  { repository, store }: OpenRepository,
  cases: readonly Case[],
  judge: Consultant,
  { budget, concurrency, signal }: ReplayPolicy,
): Promise<NonNullable<Mined['confirming']>> {
  const spending = Object.assign(new ReplayBudget(budget), { borrowers: concurrency });
  const tally = { confirmed: 0, rejected: 0, unanswered: 0, reason: undefined as string | undefined };
  let refusal: unknown;
  const confirm = async (one: Case) => {
    const shown = await evidenceOf(repository, one, {
      exclude: judge.exclude,
      maxBytes: MAX_EVIDENCE_BYTES,
      withOrigin: true,
    });
    if (!shown) return 'this clone lacks a change or its fix';
    const question = { pass: 'link', system: prompt('confirm-link'), evidence: shown.text, maskKnown: shown.maskKnown };
    const outcome = await consult(judge, spending, { ...question, tool: 'submit_link', schema });
    if ('failure' in outcome) return outcome.failure.reason;
    const isConfirmed = outcome.answer.holdsFault;
    const fault = clip(oneLine(await shown.mask(outcome.answer.fault)), 500);
    await store.learning.saveCases([{ ...one, confirmation: { model: judge.model.name, isConfirmed, fault } }]);
    tally[isConfirmed ? 'confirmed' : 'rejected']++;
    return undefined;
  };
  const open = cases
    .filter(isInferred)
    .flatMap(withTwins)
    .filter(({ confirmation }) => !confirmation);
  await pLimit(concurrency).map(open, async (one) => {
    if (refusal || signal?.aborted) return;
    try {
      tally.reason = (await confirm(one)) ?? tally.reason;
    } catch (error) {
      // The questions under way finish before the store closes.
      refusal ??= error;
    }
  });
  signal?.throwIfAborted();
  if (refusal) throw refusal;
  return { ...tally, unanswered: open.length - tally.confirmed - tally.rejected, spent: spending.spent };
}
