import fs from 'node:fs';
import type { QuestionId, Recheck } from '../domain/recheck.ts';
import { assetPath } from '../util/assets.ts';
import { memoize } from '../util/collections.ts';

export const QUESTIONS_FOR: Record<Recheck['kind'], QuestionId[]> = {
  gate: ['gate_repair'],
  findings: ['panel_lenient', 'panel_strict', 'panel_objector'],
};

export interface ClassifierQuestion {
  type: 'choice';
  instructions: string;
  criteria: Record<string, string>;
}

const LABEL = /^- (\w+): (.+)$/gm;

/** A question's file ends with its labels. Jev leans to the first, so that is the one that decides nothing. */
export const questionOf = memoize((id: QuestionId): ClassifierQuestion => {
  const text = fs.readFileSync(assetPath(`#prompts/recheck/${id}.md`), 'utf8');
  const criteria = Object.fromEntries([...text.matchAll(LABEL)].map(([, label, meaning]) => [label, meaning]));
  return { type: 'choice', instructions: text.replace(LABEL, '').trim(), criteria };
});
