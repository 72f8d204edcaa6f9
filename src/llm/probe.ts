import { randomInt } from 'node:crypto';
import * as z from 'zod';
import type { PassFailure } from '../domain/pass.ts';
import { Budget } from './budget.ts';
import type { AgentModel, ApiModel } from './model.ts';
import { ModelConversation } from './providers/conversation.ts';
import { runPass } from './run-pass.ts';

/** Enough to overflow the 2,048 and 4,096 tokens that self-hosted servers default to. */
const FILLER_WORDS = 7000;

const QUESTION = {
  pass: 'doctor',
  system: 'This is a connection test.',
  evidence: '',
  ask: 'Call submit_review with the summary "ok" and no findings.',
};
const ENDING = {
  name: 'submit_review',
  description: 'End the test.',
  schema: z.object({ summary: z.string(), findings: z.array(z.string()) }),
};

export interface Probe {
  failure?: PassFailure;
  calledTool: boolean;
  /** The size of the prompt that went through, as the server counted it. */
  promptTokens: number;
}

/** One request that holds no code. It shows whether the key works, the model calls tools, and a long prompt fits. */
export async function probeModel(model: ApiModel): Promise<Probe> {
  const words = model.isSelfHosted ? Math.min(FILLER_WORDS, Math.floor(model.contextTokens / 3)) : 0;
  const question = {
    ...QUESTION,
    evidence: `Ignore this filler: ${Array.from({ length: words }, () => ['house', 'water', 'light', 'paper'][randomInt(4)]).join(' ')}`,
  };
  const conversation = new ModelConversation(model, question, [ENDING]);
  const turn = await conversation.next(new Budget({ tokens: 100_000, minutes: 10, steps: 1 }, [model]), () => 1);
  const promptTokens = conversation.usage.inputTokens;
  return 'reason' in turn
    ? { failure: turn, calledTool: false, promptTokens }
    : { calledTool: turn.calls.length > 0, promptTokens };
}

/** One pass that holds no code. It shows whether the agent starts, is signed in, and reaches our tools. */
export async function probeAgent(model: AgentModel): Promise<PassFailure | undefined> {
  const submission = { ...ENDING, check: async () => ({ accept: true }) };
  const budget = new Budget({ tokens: 200_000, minutes: 5, steps: 2 }, [model]);
  return (await runPass(model, { question: QUESTION, tools: [], submission, budget })).failure;
}
