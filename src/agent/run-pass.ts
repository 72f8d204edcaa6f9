import type * as z from 'zod';
import { memoize, withoutNulls } from '../domain/collections.ts';
import { messageOf } from '../domain/errors.ts';
import type { Judgement, PassFailure, PassOutcome, Question, Submission, Tool, ToolResult } from '../domain/pass.ts';
import { byteLength, clip } from '../domain/text.ts';
import type { Budget, Share } from './budget.ts';
import { Conversation, type ToolCall, type Turn } from './conversation.ts';
import type { Model } from './model.ts';

/** Replies that are prose, call no known tool or are refused as a submission, before the pass fails. */
const MOST_MISSTEPS = 3;
const MOST_RESULT_BYTES = 24_000;
const LEAST_RESULT_BYTES = 600;

/** A mode is a question, a set of tools and the tool that ends it. */
export interface Pass<Input, Result> {
  question: Question;
  tools: readonly Tool[];
  submission: Submission<Input, Result>;
  budget: Budget;
  budgetShare?: Share;
  /** The tools change things, so a submission counts only once the other calls of its reply have succeeded. */
  toolsAct?: boolean;
  onToolCall?(tool: string): void;
}

/** Runs the tool loop until a submission is accepted. Every other ending is a named failure, never an empty result. */
export async function runPass<Input, Result>(model: Model, pass: Pass<Input, Result>): Promise<PassOutcome<Result>> {
  const { question, tools, submission, budget, budgetShare = () => 1 } = pass;
  const conversation = new Conversation(model, question, [...tools, submission]);
  const end = (ending: { result: Result } | { failure: PassFailure }) => ({
    ...ending,
    usage: conversation.usage,
    transcript: conversation.transcript,
  });
  const toolsRead = new Set<string>();
  let missteps = 0;

  for (let stepsLeft = budget.limits.steps - 1; stepsLeft >= 0; stepsLeft--) {
    const turn = await conversation.next(budget, budgetShare);
    if ('reason' in turn) return end({ failure: turn });

    let room = conversation.roomBytes;
    const resultOf = memoize(async (call: ToolCall) => {
      const result = await runTool(pass, call, room);
      room -= byteLength(result.text);
      return result;
    });
    let hasFailedCall = false;
    for (const call of pass.toolsAct ? turn.calls : [])
      if (call.tool !== submission.name && !(await resultOf(call)).ok) hasFailedCall = true;

    const judgement = await judge(turn, submission, toolsRead, hasFailedCall);
    if (judgement && 'accept' in judgement) return end({ result: judgement.accept });
    const isLost = !turn.calls.some((call) => tools.some(({ name }) => name === call.tool));
    if ((judgement || isLost) && ++missteps > MOST_MISSTEPS) {
      const last = judgement ? clip(judgement.reject, 200) : 'It called a tool that does not exist.';
      const reason = `${model.name} made no valid submission in ${missteps} tries. Last: ${last}`;
      return end({ failure: conversation.fail({ kind: 'other', reason }) });
    }
    if (judgement && turn.calls.length === 0) {
      conversation.say(judgement.reject);
      continue;
    }

    const results: (ToolCall & ToolResult)[] = [];
    for (const call of turn.calls) {
      pass.onToolCall?.(call.tool);
      const result =
        judgement && call.tool === submission.name ? { ok: false, text: judgement.reject } : await resultOf(call);
      if (result.ok) toolsRead.add(call.tool);
      results.push({ ...call, ...result });
    }
    const last = results.at(-1);
    if (last && stepsLeft <= 2) last.text += `\n\n[Replies left: ${stepsLeft}. Call ${submission.name} now.]`;
    else if (last && budget.shortfall(model, 2 * conversation.tokens, budgetShare))
      last.text += `\n\n[The budget is nearly spent. Call ${submission.name} now.]`;
    conversation.answer(results);
  }
  const reason = `${model.name} did not submit within the limit of ${budget.limits.steps} steps`;
  return end({ failure: conversation.fail({ kind: 'budget', reason }) });
}

/** `undefined` while the model is still working. */
async function judge<Input, Result>(
  { calls, wasCut }: Turn,
  submission: Submission<Input, Result>,
  toolsRead: ReadonlySet<string>,
  hasFailedCall: boolean,
): Promise<Judgement<Result> | undefined> {
  const { name } = submission;
  const submitted = calls.filter(({ tool }) => tool === name);
  const [call, second] = submitted;
  const reject = async (advice: string) => {
    for (const { input } of submitted) await submission.salvage?.(input);
    return { reject: advice };
  };
  // A cut reply may have lost findings, even where what is left of it parses.
  if (wasCut && (call || calls.length === 0))
    return reject(`Your reply was cut off at the output limit. Call ${name} again, more briefly.`);
  if (calls.length === 0)
    return submission.judgeProse?.() ?? reject(`A reply in prose is not recorded. Call the ${name} tool.`);
  if (!call) return undefined;
  if (second) return reject(`Call ${name} once, with everything in that one call.`);
  if (hasFailedCall) return reject(`Another call of that reply failed. Deal with it, then call ${name} again.`);
  const parsed = parseInput(submission.schema, call.input);
  return 'problem' in parsed
    ? reject(`${parsed.problem} Call ${name} again.`)
    : submission.judge(parsed.input, toolsRead);
}

async function runTool<Input, Result>(
  { tools, submission }: Pass<Input, Result>,
  call: ToolCall,
  room: number,
): Promise<ToolResult> {
  const tool = tools.find(({ name }) => name === call.tool);
  if (!tool)
    return {
      ok: false,
      text: `There is no such tool. Use ${[...tools, submission].map(({ name }) => name).join(', ')}.`,
    };
  if (room < LEAST_RESULT_BYTES)
    return { ok: false, text: `The context is full. Call ${submission.name} with what you know.` };
  const parsed = parseInput(tool.schema, call.input);
  if ('problem' in parsed) return { ok: false, text: parsed.problem };
  // One odd call must not cost the passes that are already paid for.
  return tool
    .run(parsed.input, Math.min(MOST_RESULT_BYTES, Math.floor(room / 2)))
    .catch((error) => ({ ok: false, text: clip(messageOf(error), 300) }));
}

function parseInput<Input>(schema: z.ZodType<Input>, input: unknown): { input: Input } | { problem: string } {
  if (typeof input !== 'object' || input === null) return { problem: 'The arguments are not a JSON object.' };
  // Models write null for an argument that they mean to leave out.
  const parsed = schema.safeParse(withoutNulls(input));
  if (parsed.success) return { input: parsed.data };
  const issues = parsed.error.issues.slice(0, 8).map(({ path, message }) => `${path.join('.')}: ${message}`);
  return { problem: `The arguments are wrong. ${issues.join('; ')}.` };
}
