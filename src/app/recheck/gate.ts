import { pathsChanged } from '../../recheck/repair.ts';
import type { RoundInput } from '../../recheck/round.ts';
import { OutputMask } from '../../review/evidence/output-mask.ts';
import type { ReviewContext } from '../review/context.ts';

/** `wanted` is a command, or the name of a gate in the config. `undefined` where the change is outside that gate's paths. */
export async function gateRunner(
  context: ReviewContext,
  wanted: string,
  noSandbox: boolean,
  name = 'gate',
): Promise<RoundInput['gate']> {
  const { repository, objects, settings, pinned, caller } = context;
  const { gatesFor, runGate } = await import('../../gates/run-gate.ts');
  const known = settings.gates.find((one) => one.name === wanted);
  if (
    known &&
    !gatesFor(settings, [...(await pathsChanged(objects, pinned.mergeBase, pinned.head))], known.stage).includes(known)
  ) {
    caller.onNotice?.(`Note: the gate "${known.name}" is not run, because the change touches none of its paths.`);
    return undefined;
  }
  const gate = known ?? { name, run: wanted };
  const secrets = OutputMask.of(objects, pinned);
  return {
    name: gate.name,
    async run(overlay) {
      const result = await runGate({ repository, objects, settings, revision: pinned.head, overlay, gate, noSandbox });
      const output = result.output && (await secrets.maskOutput(result.output));
      if (result.outcome === 'could_not_run' && output) caller.onNotice?.(output.trimEnd());
      return { ...result, output };
    },
  };
}
