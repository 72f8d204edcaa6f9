// The part of `doctor` that runs the project's own commands.
import { runGate } from '../../gates/run-gate.ts';
import type { Settings } from '../../infra/config/settings.ts';
import { ObjectStore } from '../../infra/git/objects.ts';
import { pinTip } from '../../infra/git/pin.ts';
import type { Repository } from '../../infra/git/repository.ts';
import { plainLog } from '../../recheck/failure-log.ts';
import { OutputMask } from '../../review/evidence/output-mask.ts';
import { clip, splitLines } from '../../util/text.ts';
import type { BaseOptions } from '../options.ts';
import type { HealthCheck } from '../results.ts';

const LAST_LINES = 12;

/** Runs the setup and each gate on the commit that the settings come from, where all of them should pass. */
export async function tryGates(
  repository: Repository,
  settings: Settings,
  options: BaseOptions,
): Promise<HealthCheck[]> {
  const hasSetup = Boolean(settings.setup?.trim());
  const trials = [
    ...(hasSetup ? [{ name: 'setup', gate: { name: 'setup', run: 'true' } }] : []),
    ...settings.gates.map((gate) => ({ name: `gate ${gate.name}`, gate })),
  ];
  const tip = trials.length > 0 && (await pinTip(repository, options.base));
  if (!tip) return [];
  const { base, baseName } = tip;
  const objects = new ObjectStore(repository);
  const request = { repository, objects, revision: base, settings: { ...settings, signal: options.signal } };
  const mask = OutputMask.of(objects, { base, mergeBase: base, head: base });
  const checks: HealthCheck[] = [];
  try {
    for (const { name, gate } of trials) {
      options.onNotice?.(`Trying the ${name} on ${baseName}`);
      const { outcome, reason, output, wallMs, setup, setupFailure } = await runGate({ ...request, gate });
      if (outcome === 'passed') {
        const how = name === 'setup' && setup === 'cached' ? 'is cached from an earlier run' : 'passed';
        checks.push({ name, status: 'ok', detail: `${how} on ${baseName} (${(wallMs / 1000).toFixed(1)} s)` });
        continue;
      }
      const ending = splitLines(await mask.maskOutput(plainLog(output).trim())).slice(-LAST_LINES);
      const detail = [`on ${baseName}, ${setupFailure ?? reason}`, ...ending.map((line) => `> ${clip(line, 300)}`)];
      checks.push({ name, status: 'failed', detail: detail.join('\n') });
      // No gate can run without it.
      if (name === 'setup') break;
    }
    return checks;
  } finally {
    objects.close();
  }
}
