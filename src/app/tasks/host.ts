// Gives the loop its models and its reviews.

import { connectModel } from '../../agent/model.ts';
import { CannotRun } from '../../domain/errors.ts';
import type { GateRun } from '../../domain/recheck.ts';
import { branchOf, type Task } from '../../domain/task.ts';
import { viewOf } from '../../domain/task-view.ts';
import { originUrl } from '../../git/fetch-refs.ts';
import type { Repository } from '../../git/repository.ts';
import { requireConfined } from '../../headless/agents/index.ts';
import type { Host, Panel, PullRequestDraft, Repair } from '../../loop/host.ts';
import { implementByModel } from '../../loop/implementer/by-model.ts';
import type { Implementer } from '../../loop/implementer/implementer.ts';
import type { Round } from '../../recheck/round.ts';
import { type Caller, noticeTo } from '../caller.ts';
import { footingAt } from '../recheck/baseline.ts';
import { gateRunner } from '../recheck/gate.ts';
import { runRound } from '../recheck/round.ts';
import { atDesk, type Desk, requestAt, reviewAt } from '../review/context.ts';
import { readConfigInForce } from '../settings/base-config.ts';
import { loadSettings } from '../settings/settings.ts';

const flagsOf = ({ options: { classifier, auditShare, contextTokens } }: Task) => ({
  classifier,
  auditShare,
  contextTokens,
});

export function hostFor({ repository, store }: Pick<Host, 'repository' | 'store'>, caller: Caller): Host {
  const { cwd, signal, onNotice, onProgress, hooks } = caller;
  const notice = noticeTo(caller);
  const connect: Host['connect'] = (model, settings) => connectModel(model, settings, process.env);
  const atHead = <T>(task: Task, { reviewer, ...allowance }: Panel, work: (desk: Desk) => Promise<T>) =>
    atDesk(
      { cwd, signal, onNotice, onProgress, hooks, model: reviewer, ...flagsOf(task) },
      { base: task.base, head: task.head, known: { baseName: branchOf(task.base), headName: task.branch } },
      (desk) => work({ ...desk, settings: { ...desk.settings, ...allowance } }),
    );
  return {
    ...{ repository, store, connect },
    openPullRequest: (draft) => openPullRequest(repository, draft, notice),
    async settingsFor(task) {
      if (signal?.aborted) throw new CannotRun('its caller stopped it');
      const settings = loadSettings(flagsOf(task), await readConfigInForce(repository, task.base));
      for (const reviewer of task.options.reviewers) requireConfined(reviewer, settings.agents);
      return { ...settings, signal };
    },
    implement,
    review: (task, panel) =>
      atHead(task, panel, async (desk) => {
        const startedAt = performance.now();
        const { receipt, refusal } = await reviewAt(desk, await requestAt(desk, {}), startedAt);
        if (refusal) throw new CannotRun(refusal);
        return receipt;
      }),
    recheck: (task, panel, repair) => atHead(task, panel, (desk) => recheck(desk, task, repair)),
    say: ({ id }, text) => notice(`[${id}] ${text}`),
    abandon: (task) => hooks?.abandonTask(viewOf({ ...task, state: 'cancelled' }, { isDriven: false })),
  };
}

const implement: Implementer = async (assignment) => {
  const { model, settings, folder: worktree } = assignment;
  const outcome = await implementByModel(await connectModel(model, { ...settings, worktree }, process.env), assignment);
  // Agents are used to ending with a few words, and only the files count.
  const summary = outcome.failure?.lastWords;
  return summary === undefined ? outcome : { ...outcome, failure: undefined, result: { summary, responses: [] } };
};

async function recheck(desk: Desk, task: Task, { from, keys, bar, ...texts }: Repair): Promise<Round> {
  const startedAt = performance.now();
  const footing = await footingAt(desk, from);
  const findings = footing.findings.filter(({ key }) => keys.includes(key));
  const nothingClaimed =
    footing.review && findings.length === 0
      ? ({ cause: 'no_open_findings', reason: 'the repair claims to mend no blocking finding' } as const)
      : undefined;
  const gate = desk.settings.gates.find(({ name }) => name === texts.failure?.check);
  const runner = gate && (await gateRunner(desk, gate.name, task.options.noSandbox));
  // The loop has just seen it pass on this head. Only the run with the earlier tests is still to do.
  const passed: GateRun = { outcome: 'passed', exitCode: 0, output: '', wallMs: 0 };
  return runRound(
    desk,
    { ...footing, findings, bar: bar ?? footing.bar ?? nothingClaimed },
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
  const { connectForge } = await import('../../forge/connect.ts');
  const { forge } = await connectForge({ env: process.env, remoteUrl: await originUrl(repository, remote), notice });
  return (await forge.openPull(draft)).url;
}
