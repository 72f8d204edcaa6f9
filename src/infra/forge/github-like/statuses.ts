import * as z from 'zod';
import { clip, oneLine } from '../../../util/text.ts';
import type { Api } from '../api.ts';
import { Text } from '../fields.ts';
import type { Check, CheckResult } from '../forge.ts';
import { ifDenied } from '../replies.ts';
import { listUnder } from './shapes.ts';

const STATES = { running: 'pending', passed: 'success', failed: 'failure', undecided: 'error' } as const;
const OUTCOMES = new Map(
  Object.entries(STATES).map(([outcome, state]) => [state as string, outcome as Check['outcome']]),
);
const MAX_DESCRIPTION_LENGTH = 140;

// Gitea calls the state `status`.
const Status = z.object({
  id: z.number().optional(),
  context: z.string(),
  state: Text,
  status: Text,
  description: Text,
  creator: z.object({ login: z.string() }).nullish(),
});
const Combined = listUnder('statuses', Status);

export function setStatus(api: Api, { name, commit, outcome, title, url }: Check): Promise<void> {
  // GitHub refuses a description with a character of four bytes.
  const description = clip(oneLine(title.replace(/[\u{10000}-\u{10ffff}]/gu, '')), MAX_DESCRIPTION_LENGTH - 1);
  return api.set('POST', `statuses/${commit}`, { context: name, state: STATES[outcome], description, target_url: url });
}

export async function readStatuses(api: Api, commit: string): Promise<CheckResult[]> {
  const statuses = await api.list(`commits/${commit}/status`, Combined).catch(ifDenied([]));
  return statuses.map(({ context, state, status, description, creator }) => ({
    name: context,
    outcome: OUTCOMES.get(state || status) ?? 'undecided',
    text: description,
    author: creator?.login,
  }));
}
