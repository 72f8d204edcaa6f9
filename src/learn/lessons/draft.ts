// Has a model turn what people marked into one general lesson.
import * as z from 'zod';
import type { Case } from '../../domain/case.ts';
import { LESSON_ID, MAX_LESSON_LENGTH } from '../../domain/lesson.ts';
import { globMatcher } from '../../domain/paths.ts';
import type { Repository } from '../../infra/git/repository.ts';
import { prompt } from '../../llm/prompts.ts';
import { unique } from '../../util/collections.ts';
import { CannotRun } from '../../util/errors.ts';
import { listSome, showPath } from '../../util/text.ts';
import type { ReplayBudget } from '../budget.ts';
import { type CaseEvidence, evidenceOf } from '../case-evidence.ts';
import { type Consultant, consult, MAX_EVIDENCE_BYTES } from '../consult.ts';

const schema = z.object({
  id: z.string().regex(LESSON_ID).describe('Two or three words with dashes, such as tenant-scope'),
  text: z.string().trim().min(1).max(MAX_LESSON_LENGTH),
  paths: z.array(z.string().trim().min(1)).min(1).max(10).describe('Globs, such as src/db/**'),
  cases: z.array(z.int()).optional().describe('The numbers of the other cases that teach the same'),
});

export interface Drafting {
  drafter: Consultant;
  spending: ReplayBudget;
}

export const coversAny = (globs: readonly string[], touched: readonly string[]): boolean =>
  globs.every((glob) => /[^!/]/.test(glob)) && touched.some(globMatcher(globs));

/** `touched` are the files that the source changes. `sources` are those of `others` that the lesson also draws on. */
export async function draftLesson(
  repository: Repository,
  { drafter, spending }: Drafting,
  source: Case,
  touched: readonly string[],
  others: readonly Case[],
): Promise<{ id: string; text: string; paths: string[]; sources: Case[] }> {
  const room = { exclude: drafter.exclude, maxBytes: MAX_EVIDENCE_BYTES / (1 + others.length) };
  const shown: (CaseEvidence & { one: Case })[] = [];
  for (const one of [source, ...others]) {
    const evidence = await evidenceOf(repository, one, room);
    if (evidence) shown.push({ one, ...evidence });
    else if (one === source) throw new CannotRun(`this clone lacks the change of case ${one.id}: fetch ${one.head}`);
  }
  const files = listSome(unique(touched).map(showPath), 20);
  const heading = (one: Case) => (one.kind === 'regression' ? 'a real defect' : 'a finding that was wrong');
  const maskKnown = (text: string) => shown.reduce((rest, one) => rest.then(one.maskKnown), Promise.resolve(text));
  const outcome = await consult(drafter, spending, {
    ...{ pass: 'lesson', system: prompt('draft-lesson'), tool: 'submit_lesson', schema },
    evidence: [
      ...shown.map(({ one, text }, at) => `# Case ${at + 1}: ${heading(one)}\n\n${text}`),
      `# Files that case 1 changes\n\n${files}`,
    ].join('\n\n'),
    maskKnown,
    faultIn: ({ paths }) => (coversAny(paths, touched) ? undefined : `paths must cover one of: ${files}.`),
  });
  if ('failure' in outcome)
    throw new CannotRun(`no lesson was drafted from case ${source.id}: ${outcome.failure.reason}`);
  const { id, paths, cases = [] } = outcome.answer;
  const text = await maskKnown(outcome.answer.text);
  return { id, text, paths, sources: shown.flatMap(({ one }, at) => (at > 0 && cases.includes(at + 1) ? one : [])) };
}
