// What no model's approval of a head settles, so the person is warned of it.

import type { Finding } from '../domain/finding.ts';
import { programOf } from '../domain/proof.ts';
import { sandboxRunner } from '../gates/run-program.ts';
import type { Settings } from '../infra/config/settings.ts';
import { pathsChanged } from '../recheck/repair.ts';
import { openChange } from '../review/evidence/change.ts';
import { listChange } from '../review/evidence/listing.ts';
import { failsAtHead } from '../review/proofs/trial.ts';
import { listSome, oneLine, showPath } from '../util/text.ts';
import type { TaskRun } from './run.ts';

/** Runs the proofs of findings that the head claims to mend, and reports each that still fails. */
export async function failingProofs(run: TaskRun, settings: Settings, findings: Finding[]): Promise<string[]> {
  const { host, objects, task } = run;
  const proved = settings.proofs ? findings.filter(({ proof }) => proof?.outcome === 'reproduced') : [];
  const runner = sandboxRunner({ repository: host.repository, objects, settings });
  if (proved.length === 0 || (await runner.obstacle())) return [];
  const revisions = { base: task.onto, mergeBase: task.onto, head: task.head };
  const change = await openChange(await listChange(objects, revisions, []));
  const failing: string[] = [];
  for (const finding of proved) {
    const [program, name] = [programOf(finding.proof), `proof of "${oneLine(finding.title)}"`];
    await run.save({}, `Running the ${name}`);
    if (program && (await failsAtHead(program, finding, change, runner)))
      failing.push(`The ${name} still fails after the repair.`);
  }
  return failing;
}

export async function editedSettings({ objects, task }: TaskRun): Promise<string[]> {
  const paths = [...(await pathsChanged(objects, task.onto, task.head))].filter((path) =>
    /^\.counterproof\//i.test(path),
  );
  if (paths.length === 0) return [];
  return [`It changes ${listSome(paths.map(showPath), 3)}, and so how all later work is checked and reviewed.`];
}
