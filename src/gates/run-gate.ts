import { globMatcher } from '../domain/paths.ts';
import type { GateRun } from '../domain/recheck.ts';
import type { Gate, Settings } from '../infra/config/settings.ts';
import { listCopy, type Overlay } from '../infra/git/worktree/checkout.ts';
import { WorkArea } from '../infra/sandbox/folders.ts';
import { runSandboxed } from '../infra/sandbox/sandbox.ts';
import { CannotRun } from '../util/errors.ts';
import { accessFor } from './access.ts';
import type { RunnerContext } from './setup.ts';
import { throwawayCopy } from './throwaway-copy.ts';

export interface GateRequest extends RunnerContext {
  /** The gate sees a clean copy of this commit. */
  revision: string;
  overlay?: Overlay;
  gate: { name: string; run: string; network?: boolean };
  noSandbox?: boolean;
}

export interface GateResult extends GateRun {
  /** Missing where there is no setup, or it did not succeed. */
  setup?: 'ran' | 'cached';
  /** How the setup failed, where it could not run for that reason. The code may be the cause. */
  setupFailure?: string;
}

export const gatesFor = ({ gates }: Settings, changedPaths: string[], stage: Gate['stage']): Gate[] =>
  gates.filter((gate) => gate.stage === stage && (!gate.paths?.length || changedPaths.some(globMatcher(gate.paths))));

export async function runGate(request: GateRequest): Promise<GateResult> {
  const startedAt = performance.now();
  const area = new WorkArea();
  const result = await runIn(area, request)
    .catch((error) => {
      if (!(error instanceof CannotRun)) throw error;
      return couldNotRun(error.message);
    })
    .finally(() => area.remove());
  return { ...result, wallMs: Math.round(performance.now() - startedAt) };
}

const couldNotRun = (reason: string) => ({ outcome: 'could_not_run' as const, exitCode: null, reason, output: '' });

async function runIn(area: WorkArea, request: GateRequest): Promise<Omit<GateResult, 'wallMs'>> {
  const { repository, objects, revision, overlay, gate, settings, noSandbox } = request;
  // The shell would call an empty command a success.
  if (!gate.run.trim()) return couldNotRun(`the gate "${gate.name}" has no command`);
  const entries = await listCopy(objects, revision, overlay);
  let refusal = '';
  const onRefusal = (text: string) => {
    refusal = text;
  };
  const copy = await throwawayCopy({ ...request, entries, area, onRefusal });
  if (!('place' in copy)) {
    const reason = `the setup ${copy.failure}. So the gate "${gate.name}" did not run: read its output, and mend \`setup\` or what it needs`;
    return { ...couldNotRun(reason), output: copy.output, setupFailure: `the setup ${copy.failure}` };
  }

  const { place, setup } = copy;
  const { exitCode, failure, ...result } = await runSandboxed({
    ...accessFor(gate.network ? 'online' : 'offline', { repository, settings, area }),
    ...{ ...place, command: gate.run, noSandbox },
  });
  const output = refusal ? `${refusal}\n${result.output}` : result.output;
  if (!failure) return { outcome: 'passed', exitCode, output, setup };
  const reason = `the gate "${gate.name}" ${failure}${refusal && `. ${refusal}`}`;
  return { outcome: 'failed', exitCode, reason, output, setup };
}
