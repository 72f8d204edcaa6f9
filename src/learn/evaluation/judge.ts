// Asks a model which findings describe a regression's fault, since overlapping lines are a weak test of that.
import * as z from 'zod';
import type { Case } from '../../domain/case.ts';
import type { Judgement, ReplayReceipt } from '../../domain/evaluation.ts';
import type { PassFailure } from '../../domain/pass.ts';
import { prompt } from '../../llm/prompts.ts';
import { digest } from '../../util/digest.ts';
import { clip, oneLine, quoted, showPath } from '../../util/text.ts';
import type { ReplayBudget } from '../budget.ts';
import { evidenceOf } from '../case-evidence.ts';
import { type Consultant, consult, MAX_EVIDENCE_BYTES } from '../consult.ts';
import type { OpenRepository } from '../open-repository.ts';
import { scoredFindings } from './score-case.ts';

const MAX_FINDINGS_LENGTH = 8000;

const schema = z.object({
  reason: z.string().describe('One or two sentences: the fault, and what decides it'),
  findings: z.array(z.int().min(1)).describe('The numbers of the findings that describe the fault. It may be empty'),
});

/** What a replay's record keeps the judgement under. */
export const judgementKey = ({ model }: Consultant, { id, note, confirmation }: Case): string =>
  digest(model.name, prompt('judge'), id, note, confirmation?.fault).slice(0, 16);

/** A judgement is stored with the replay, so it is paid for once. The judge is not told whose findings it reads. */
export async function judgeCatch(
  { repository, store }: OpenRepository,
  judge: Consultant,
  spending: ReplayBudget,
  one: Case,
  replay: ReplayReceipt,
): Promise<Judgement | { failure: PassFailure }> {
  const key = judgementKey(judge, one);
  const known = replay.judgements?.[key];
  if (known) return known;
  const shown = await evidenceOf(repository, one, { exclude: judge.exclude, maxBytes: MAX_EVIDENCE_BYTES });
  if (!shown) return { failure: { kind: 'other', reason: `this clone lacks its fix: fetch ${one.fix}` } };

  const findings = scoredFindings(replay);
  const listed = findings.map(({ path, startLine, endLine, title, explanation }, at) => {
    const words = clip(`${title}\n${explanation}`, MAX_FINDINGS_LENGTH / findings.length);
    return `### Finding ${at + 1}, at ${showPath(path)}:${startLine}-${endLine}\n${quoted(words)}`;
  });
  const outcome = await consult(judge, spending, {
    ...{ pass: 'judge', system: prompt('judge'), tool: 'submit_judgement', schema },
    evidence: [shown.text, '## Findings', ...listed].join('\n\n'),
    maskKnown: shown.maskKnown,
    faultIn: (answer) =>
      answer.findings.some((number) => number > findings.length)
        ? `The last finding is ${findings.length}.`
        : undefined,
  });
  if ('failure' in outcome) return outcome;
  const judgement = {
    keys: outcome.answer.findings.flatMap((number) => findings[number - 1]?.key ?? []),
    reason: clip(oneLine(await shown.mask(outcome.answer.reason)), 500),
  };
  replay.judgements = { ...replay.judgements, [key]: judgement };
  await store.learning.updateReplay(replay);
  return judgement;
}
