// Gives the loop its models and its reviews.

import type { GateRun } from '../../domain/recheck.ts';
import { branchOf, type Task } from '../../domain/task.ts';
import { viewOf } from '../../domain/task-view.ts';
import { originUrl } from '../../infra/git/remote/fetch-refs.ts';
import type { Repository } from '../../infra/git/repository.ts';
import { requireConfined } from '../../llm/agents/adapters/index.ts';
import { connectModel } from '../../llm/connect.ts';
import type { RunControl } from '../../llm/run-control.ts';
import type { Round } from '../../recheck/round.ts';
import type { PullRequestDraft, ReviewAllowance, TaskHost, TaskRepair } from '../../tasks/host.ts';
import { implementByModel } from '../../tasks/implementer/by-model.ts';
import type { Assignment, Implementer } from '../../tasks/implementer/implementer.ts';
import { reviewerFallbacks } from '../../tasks/rules.ts';
import { CannotRun } from '../../util/errors.ts';
import { type Caller, noticeTo } from '../caller.ts';
import { baselineAt } from '../recheck/baseline.ts';
import { gateRunner } from '../recheck/gate.ts';
import { runRound } from '../recheck/round.ts';
import { type ReviewContext, reviewRequestFor, runReview, withReviewContextIn } from '../review/context.ts';
import { readConfigInForce } from '../settings/base-config.ts';
import { loadSettings, type SettingsLoader } from '../settings/settings.ts';

const flagsOf = ({ options: { classifier, auditShare, contextTokens } }: Task) => ({
  classifier,
  auditShare,
  contextTokens,
});

const namesOf = ({ base, branch, authority }: Task) => ({
  ...{ baseName: branchOf(base), headName: branch },
  ...(authority && { authority: { base: authority, baseName: 'the default branch' } }),
});

export function hostFor(
  { repository, store }: Pick<TaskHost, 'repository' | 'store'>,
  caller: Caller,
  settingsOf: SettingsLoader = loadSettings,
): TaskHost {
  const { cwd, signal, onNotice, onProgress, hooks, control } = caller;
  const notice = noticeTo(caller);
  const connect: TaskHost['connect'] = (model, settings) => connectModel(model, settings, process.env);
  const atHead = <T>(
    task: Task,
    { reviewer, ...allowance }: ReviewAllowance,
    work: (context: ReviewContext) => Promise<T>,
  ) =>
    withReviewContextIn(
      {
        ...{ repository, caller: { cwd, signal, onNotice, onProgress, hooks, control }, openStore: async () => store },
        settingsOf: (config) => settingsOf({ model: reviewer, ...flagsOf(task) }, config),
      },
      { base: task.base, head: task.head, known: namesOf(task) },
      (context) => {
        const fallbacks = reviewerFallbacks(task, context.settings.fallbacks);
        return work({ ...context, settings: { ...context.settings, ...allowance, fallbacks } });
      },
    );
  return {
    ...{ repository, store, connect, control },
    openPullRequest: (draft) => openPullRequest(repository, draft, notice),
    async settingsFor(task) {
      if (signal?.aborted) throw new CannotRun('its caller stopped it');
      const settings = settingsOf(flagsOf(task), await readConfigInForce(repository, task.authority ?? task.base));
      for (const reviewer of task.options.reviewers) requireConfined(reviewer, settings.agents);
      return { ...settings, signal };
    },
    implement: (assignment) => implement(assignment, control),
    review: (task, allowance) =>
      atHead(task, allowance, async (context) => {
        const startedAt = performance.now();
        const { receipt, refusal } = await runReview(context, await reviewRequestFor(context, {}), startedAt);
        if (refusal) throw new CannotRun(refusal);
        return receipt;
      }),
    recheck: (task, allowance, repair) => atHead(task, allowance, (context) => recheck(context, task, repair)),
    say: ({ id }, text) => notice(`[${id}] ${text}`),
    abandon: (task) => hooks?.abandonTask(viewOf({ ...task, state: 'cancelled' })),
  };
}

const implement = async (assignment: Assignment, control?: RunControl): ReturnType<Implementer> => {
  const { model, settings, folder: worktree } = assignment;
  const outcome = await implementByModel(
    await connectModel(model, { ...settings, worktree }, process.env),
    assignment,
    control,
  );
  // Agents are used to ending with a few words, and only the files count.
  const summary = outcome.failure?.lastWords;
  return summary === undefined ? outcome : { ...outcome, failure: undefined, result: { summary, responses: [] } };
};

async function recheck(
  context: ReviewContext,
  task: Task,
  { from, keys, escalation, ...texts }: TaskRepair,
): Promise<Round> {
  const startedAt = performance.now();
  const baseline = await baselineAt(context, from);
  const findings = baseline.findings.filter(({ key }) => keys.includes(key));
  const nothingClaimed =
    baseline.review && findings.length === 0
      ? ({ cause: 'no_open_findings', reason: 'the repair claims to mend no blocking finding' } as const)
      : undefined;
  const gate = context.settings.gates.find(({ name }) => name === texts.failure?.check);
  const runner = gate && (await gateRunner(context, gate.name, task.options.noSandbox));
  // The loop has just seen it pass on this head. Only the run with the earlier tests is still to do.
  const passed: GateRun = { outcome: 'passed', exitCode: 0, output: '', wallMs: 0 };
  return runRound(
    context,
    { ...baseline, findings, escalation: escalation ?? baseline.escalation ?? nothingClaimed },
    {
      ...texts,
      startedAt,
      gate: runner && { ...runner, run: async (overlay) => (overlay ? runner.run(overlay) : passed) },
    },
  );
}

async function openPullRequest(
  repository: Repository,
  { remote, ...draft }: PullRequestDraft,
  notice: (text: string) => void,
): Promise<string> {
  const { connectForge } = await import('../../infra/forge/connect.ts');
  const { forge } = await connectForge({ env: process.env, remoteUrl: await originUrl(repository, remote), notice });
  return (await forge.openPull(draft)).url;
}
