// A pass that an installed coding agent answers. The agent talks to its model, and calls our tools over MCP.
import { setMaxListeners } from 'node:events';
import { addUsage, NO_USAGE, type PassFailure, type PassOutcome, type TranscriptEntry } from '../../domain/pass.ts';
import { maskText } from '../../secrets/mask.ts';
import { clip, count, oneLine } from '../../util/text.ts';
import type { AgentModel } from '../model.ts';
import type { Pass } from '../tool-calls.ts';
import { complaintOf, diagnoseAgent } from './errors.ts';
import { runAgent } from './run-agent.ts';
import { type AgentEnding, AgentTurns } from './turns.ts';

/** An agent that prints nothing and calls nothing for this long has hung. */
const SILENT_MINUTES = 10;
/** After its submission, to print what it used. */
const PARTING_MS = 15_000;
/** After its last event, to exit. */
const EXITING_MS = 1000;

const OPENING = {
  confined:
    'Your own tools are off. The tools that your instructions name come from an MCP server, and may bear its name as a prefix. Only they reach the code.',
  free: 'The worktree is your working folder. Where you lack a tool that is named above, use your own, and end with a short summary.',
};

export async function runAgentPass<Input, Result>(
  model: AgentModel,
  pass: Pass<Input, Result>,
): Promise<PassOutcome<Result>> {
  const { question, submission } = pass;
  // Our words come first, since an agent takes a prompt that starts with a slash for a command.
  const prompt = [OPENING[model.agent.isConfined ? 'confined' : 'free'], question.evidence, question.ask].join('\n\n');
  const first = await converse(model, pass, prompt);
  if (first.failure?.lastWords === undefined || pass.toolsAct) return first;

  const judgement = submission.checkProse?.();
  if (judgement && 'accept' in judgement) return { ...first, failure: undefined, result: judgement.accept };
  const advice = judgement?.reject ?? `A reply in prose is not recorded. Call the ${submission.name} tool.`;
  const second = await converse(model, pass, `${prompt}\n\n${advice}`);
  return {
    ...second,
    usage: addUsage(first.usage, second.usage),
    transcript: [...first.transcript, ...second.transcript],
  };
}

async function converse<Input, Result>(
  model: AgentModel,
  pass: Pass<Input, Result>,
  prompt: string,
): Promise<PassOutcome<Result>> {
  const { name, agent, availability } = model;
  const { question, submission, budget, budgetShare = () => 1 } = pass;
  const stopper = new AbortController();
  const stop = (failure: PassFailure) => {
    turns.ending ??= { failure };
    stopper.abort();
  };
  let timer: NodeJS.Timeout | undefined;
  let isParting = false;
  let hasFinished: boolean | undefined;
  let hasHung = false;
  const partIn = (milliseconds: number) => {
    isParting = true;
    clearTimeout(timer);
    timer = setTimeout(() => stopper.abort(), milliseconds);
  };
  const onLife = () => {
    if (isParting || stopper.signal.aborted) return;
    clearTimeout(timer);
    const { ending } = turns;
    if (ending) partIn('result' in ending ? PARTING_MS : 0);
    // A command of the user's own may work in silence.
    else if (agent.isConfined)
      timer = setTimeout(
        () => (turns.isBusy ? onLife() : stop(hung(count(SILENT_MINUTES, 'minute')))),
        SILENT_MINUTES * 60_000,
      );
  };
  const hung = (time: string): PassFailure => {
    hasHung = !turns.ending;
    return { kind: 'other', reason: `${name} gave no answer in ${time}, and was stopped` };
  };
  const turns: AgentTurns<Input, Result> = new AgentTurns(model, pass, prompt, onLife);
  const end = (ending: AgentEnding<Result>, usage = NO_USAGE): PassOutcome<Result> => {
    const error: TranscriptEntry[] = 'failure' in ending ? [{ role: 'error', text: ending.failure.reason }] : [];
    return { ...ending, usage, transcript: [...turns.transcript, ...error] };
  };
  const refusal = availability.refusal ?? turns.allowRequest();
  if (refusal) return end({ failure: refusal });

  const { deadline, timeUp } = budget.clockFor(budgetShare);
  const hadMostOfTheTime = deadline - Date.now() > budget.limits.minutes * 30_000;
  const isHung = () => turns.calls === 0 && hadMostOfTheTime && agent.isConfined;
  const onTimeUp = () =>
    stop(isHung() ? hung(`the time budget of ${count(budget.limits.minutes, 'minute')}`) : budget.outOfTime);
  // Every pass under way listens to it.
  setMaxListeners(0, timeUp);
  timeUp.addEventListener('abort', onTimeUp);
  onLife();
  const run = await runAgent({
    ...{ agent, userEnv: model.env, worktree: model.worktree, toolbox: turns, signal: stopper.signal },
    ...{ pass: question.pass, system: question.system, prompt },
    onOutput({ usage, isOver }) {
      if (usage) turns.hear(usage);
      // It may be spending without calling any tool of ours.
      const shortfall = usage && !isOver && !turns.ending && budget.shortfall(model, 0, budgetShare);
      if (shortfall) stop(shortfall);
      if (!turns.isBusy) onLife();
      if (isOver && !hasFinished) partIn(EXITING_MS);
      hasFinished = isOver;
    },
  }).finally(() => {
    stopper.abort();
    clearTimeout(timer);
    timeUp.removeEventListener('abort', onTimeUp);
  });
  // A command that it started may still be at work in the worktree.
  await turns.queue;

  const lastWords = (run?.text || run?.plain.stdout.slice(-2000) || '').trim() || 'It said nothing.';
  const fault = turns.ending ? undefined : await diagnoseAgent(model, run);
  // One that failed before it did anything has sent nothing, unless it says so.
  const usage = fault && turns.calls === 0 && !run?.usage?.inputTokens ? NO_USAGE : turns.usage;
  if (run && !fault) turns.transcript.push({ role: 'assistant', text: lastWords, calls: [], usage });
  await model.meter?.spent(name, usage);
  // It may have been waiting for a login.
  const prompted = hasHung && run && (await complaintOf(run));
  if (prompted && turns.ending && 'failure' in turns.ending) turns.ending.failure.reason += `. It said: ${prompted}`;
  if (turns.ending) return end(turns.ending, usage);
  if (!fault) {
    const reason = `${name} ended without a valid call of ${submission.name}: ${clip(oneLine(await maskText(lastWords)), 200)}`;
    return end({ failure: { kind: 'other', reason, lastWords } }, usage);
  }
  // Where another model can take over, it should.
  const failure: PassFailure = { kind: fault.isLimit && model.meter ? 'setup' : fault.kind, reason: fault.reason };
  if (fault.isLimit) failure.cause = 'outage';
  if (fault.isLimit) model.meter?.atLimit(name, fault.reason);
  if (fault.isLasting) availability.refusal = failure;
  return end({ failure }, usage);
}
