import { type PassFailure, type PassOutcome, statusOfFailure, type TranscriptEntry } from '../domain/pass.ts';
import { branchOf, IMPLEMENTER_PASS, roundLimit } from '../domain/task.ts';
import type { Tool } from '../domain/tool.ts';
import type { Settings } from '../infra/config/settings.ts';
import { resolveCommit } from '../infra/git/repository.ts';
import { commitTree } from '../infra/git/worktree/branches.ts';
import { once, unique } from '../util/collections.ts';
import { clip, count, oneLine, visible } from '../util/text.ts';
import { briefImplementer } from './implementer/briefing.ts';
import type { Handoff } from './implementer/implementer.ts';
import { implementerTools } from './implementer/tools.ts';
import { View } from './implementer/view.ts';
import { refreshSetup } from './prepare.ts';
import { budgetAdvice, chooseImplementer, commitMessage, stall, whyNobody } from './rules.ts';
import { Stop, type TaskRun } from './run.ts';

const MAX_SUMMARY_LENGTH = 4000;

/** One conversation. A round that is interrupted, or passes to another model, goes on from the files as they are. */
export async function implement(run: TaskRun, settings: Settings): Promise<void> {
  const { host, objects, workspace } = run;
  const model = chooseImplementer(run.task, run.atLimit);
  if (!model) throw new Stop(whyNobody('implementer', run.atLimit));
  if (run.task.roundFrom === undefined) await beginRound(run, settings);
  const { authors, rounds, onto, base } = run.task;
  // Before it can write anything, so that no kill lets its family review its work.
  await run.save({ authors: unique([...authors, model]) }, `Round ${rounds}: ${model} is implementing`);

  // A person may have fetched more since.
  await workspace.folder.expandPointers();
  const guidedBy = (await resolveCommit(host.repository, run.task.authority ?? base)) ?? onto;
  const view = new View(objects, workspace.folder, { base: guidedBy, mergeBase: onto });
  const before = (await view.now()).change.head.id;
  const outcome = await converse(run, settings, model, view);
  await run.requireOwnBranch();
  const tree = await workspace.folder.snapshot();
  if (tree === before && outcome.failure) await run.save({ authors });

  const mask = async (text: string) => clip(visible(await view.secrets.maskOutput(text)), MAX_SUMMARY_LENGTH);
  if (outcome.failure) return afterFailure(run, model, outcome.failure, tree, tree !== before);
  const responses = await Promise.all(
    outcome.result.responses.map(async (one) => ({ ...one, reason: await mask(one.reason) })),
  );
  const subject = outcome.result.subject && oneLine(await mask(outcome.result.subject));
  await handIn(run, { subject, summary: await mask(outcome.result.summary), responses }, tree);
}

async function beginRound(run: TaskRun, settings: Settings): Promise<void> {
  const { rounds, head, returned } = run.task;
  if (rounds >= roundLimit(run.task)) {
    const left = returned ? `, and ${returned.reason}` : '';
    const reason = `it has had its ${count(rounds, 'round')}${left}. resume or return grants one more, and --max-rounds several`;
    throw new Stop(reason, { log: returned?.log });
  }
  await refreshSetup(run, settings);
  await run.save({ rounds: rounds + 1, roundFrom: await run.objects.treeId(head) });
}

async function converse(run: TaskRun, settings: Settings, model: string, view: View): Promise<PassOutcome<Handoff>> {
  const { host, workspace, task } = run;
  const { steps, minutes } = settings.tasks;
  const revisions = { branch: task.branch, head: task.head, base: task.onto };
  const baseBranch = task.target && branchOf(task.target);
  const copyHistory = once(() => workspace.history.update(run.objects, workspace.folder, { ...revisions, baseBranch }));
  const shell = (command: string) =>
    copyHistory().then(() => workspace.run('offline', command, settings, task.options.noSandbox));
  const returned = task.returned?.log
    ? { ...task.returned, log: await view.secrets.maskOutput(task.returned.log) }
    : task.returned;
  const outcome = await host.implement({
    model,
    question: await briefImplementer({ ...task, returned }, (await view.now()).change, settings),
    mask: (await view.now()).change.maskKnown,
    folder: workspace.folder.path,
    tools: (await implementerTools(workspace, view, shell)).map((tool) => onOwnBranch(run, tool)),
    keys: task.open.map(({ key }) => key),
    settings: { ...settings, ...run.allowance({ tokens: Infinity, steps, minutes }) },
    say: (text) => host.say(task, text),
  });
  view.forget();

  const { usage, failure } = outcome;
  const status = failure ? statusOfFailure(failure) : 'completed';
  const transcript = await Promise.all(outcome.transcript.map((entry) => masked(entry, view)));
  await run.save({ conversations: task.conversations + 1 });
  await host.store.savePass(task.id, task.conversations, {
    ...{ name: IMPLEMENTER_PASS, model, status, reason: failure?.reason, files: [], usage, transcript },
  });
  return outcome;
}

/** A person may switch the worktree's branch in the middle of a round. */
const onOwnBranch = (run: TaskRun, tool: Tool): Tool => ({
  ...tool,
  run: (input, maxBytes) => run.requireOwnBranch().then(() => tool.run(input, maxBytes)),
});

/** What was sent is masked already. What the model wrote may hold a secret of its own making. */
async function masked(entry: TranscriptEntry, view: View): Promise<TranscriptEntry> {
  if (entry.role !== 'assistant') return entry;
  const { maskReply: mask } = (await view.now()).change;
  const within = async (value: unknown): Promise<unknown> => {
    if (typeof value !== 'object' || value === null) return typeof value === 'string' ? mask(value) : value;
    if (Array.isArray(value)) return Promise.all(value.map(within));
    return Object.fromEntries(
      await Promise.all(Object.entries(value).map(async ([key, one]) => [key, await within(one)])),
    );
  };
  return (await within(entry)) as TranscriptEntry;
}

async function commit({ host, objects, task }: TaskRun, tree: string, summary: string): Promise<string> {
  if (tree === (await objects.treeId(task.head))) return task.head;
  const text = task.head === task.onto ? task.text : `Continue in round ${task.rounds}`;
  const message = commitMessage({ text, summary }, task.notes.slice(task.notesAnswered));
  return commitTree(host.repository, { tree, parent: task.head, message });
}

async function afterFailure(run: TaskRun, model: string, failure: PassFailure, tree: string, hasProgressed: boolean) {
  const head = await commit(run, tree, 'Not finished.');
  if (run.atLimit.has(model)) return run.save({ head }, `${model} is at its usage limit`);
  const ranOut = failure.kind === 'budget' || failure.kind === 'overflow';
  // A new conversation has room again. It is a new round, so the cap holds.
  if (ranOut && hasProgressed) {
    const returned = run.task.returned && { ...run.task.returned, mayStand: true };
    const unfinished = {
      by: 'unfinished',
      reason: 'the last round ended before the work was handed in',
      mayStand: true,
    } as const;
    return run.save(
      { head, roundFrom: undefined, returned: returned ?? unfinished },
      `Not finished: ${failure.reason}`,
    );
  }
  await run.save({ head });
  const advice = failure.kind === 'budget' ? `. ${budgetAdvice(run.task)}` : '';
  throw new Stop(`the implementer did not finish: ${failure.reason}${advice}`);
}

/** Only git says whether anything was done. */
async function handIn(run: TaskRun, { subject, summary, responses }: Handoff, tree: string): Promise<void> {
  const { task, objects } = run;
  const answers = [...task.answers.filter(({ key }) => !responses.some((one) => one.key === key)), ...responses];
  const stalled = stall({ ...task, answers }, tree, await objects.treeId(task.onto));
  const ended = { head: await commit(run, tree, summary), roundFrom: undefined, answers };
  if (stalled) {
    const context = task.returned ? `, after ${task.returned.reason}` : '';
    const reason = `${stalled.reason}${context}. The implementer said: ${clip(oneLine(summary), 500)}`;
    const stop = { ...stalled, reason, log: task.returned?.log };
    return run.save({ ...ended, state: 'stopped', stop }, `Stopped: ${stalled.reason}`);
  }
  await run.save({
    ...ended,
    ...(!(tree === task.roundFrom && task.summary) && { subject: subject || task.subject, summary }),
    ...{ trees: [...task.trees, tree], notesAnswered: task.notes.length, returned: undefined },
    state: ended.head === task.checked ? 'reviewing' : 'checking',
  });
}
