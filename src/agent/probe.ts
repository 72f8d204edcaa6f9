import { randomInt } from 'node:crypto';
import * as z from 'zod';
import type { PassFailure } from '../domain/pass.ts';
import { Budget } from './budget.ts';
import { Conversation } from './conversation.ts';
import type { Model } from './model.ts';

/** Enough to overflow the 2,048 and 4,096 tokens that self-hosted servers default to. */
const FILLER_WORDS = 7000;

export interface Probe {
  failure?: PassFailure;
  calledTool: boolean;
  /** The size of the prompt that went through, as the server counted it. */
  promptTokens: number;
}

/** One request that holds no code. It shows whether the key works, the model calls tools, and a long prompt fits. */
export async function probeModel(model: Model): Promise<Probe> {
  const words = model.isSelfHosted ? Math.min(FILLER_WORDS, Math.floor(model.contextTokens / 3)) : 0;
  const question = {
    pass: 'doctor',
    system: 'This is a connection test.',
    evidence: `Ignore this filler: ${Array.from({ length: words }, () => ['house', 'water', 'light', 'paper'][randomInt(4)]).join(' ')}`,
    ask: 'Call submit_review with the summary "ok" and no findings.',
  };
  const schema = z.object({ summary: z.string(), findings: z.array(z.string()) });
  const conversation = new Conversation(model, question, [
    { name: 'submit_review', description: 'End the test.', schema },
  ]);
  const turn = await conversation.next(new Budget({ tokens: 100_000, minutes: 10, steps: 1 }, [model]), () => 1);
  const promptTokens = conversation.usage.inputTokens;
  return 'reason' in turn
    ? { failure: turn, calledTool: false, promptTokens }
    : { calledTool: turn.calls.length > 0, promptTokens };
}
