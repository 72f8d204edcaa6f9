// Runs one program on both sides of a change. It needs no model.
import type { Side } from '../../domain/citation.ts';
import {
  canImport,
  outcomeOfRuns,
  type Program,
  type Proof,
  type ProofLanguage,
  type ProofRun,
  showsFailure,
  unavailable,
} from '../../domain/proof.ts';
import type { Execution, NotRun, ProgramRunner } from '../../gates/run-program.ts';
import { WorkArea } from '../../infra/sandbox/folders.ts';
import type { Change } from '../evidence/change.ts';
import { go } from './go.ts';
import { javascript } from './javascript.ts';
import type { ProofSite, Runtime } from './language.ts';
import { presentable } from './output.ts';
import { python } from './python.ts';
import { rust } from './rust.ts';
import { type CitedLines, filesOn, type Sites, sitesOf } from './sites.ts';
import { alwaysFails, looksAtSource } from './vacuous.ts';

const RUNTIMES: Record<ProofLanguage, Runtime> = { python, rust, go, javascript, typescript: javascript };
const SIDES = { head: 'the head', base: 'the merge base' };
const FIRST_SIGNAL = 128;

function trialOf({ stage, failure, stoppedBy, exitCode, isMarked, output }: Execution, program: Program): ProofRun {
  const facts = { exercised: isMarked, output };
  if (!failure) return { ...facts, ending: 'passed' };
  if (stoppedBy) return { ...facts, ending: 'broken', trouble: failure };
  if (stage === 'build') return { ...facts, ending: 'broken', trouble: 'could not be built' };
  const ending = RUNTIMES[program.language].endingOf(output, program.code);
  // 255 is what `exit(-1)` gives.
  const wasKilled = exitCode !== null && exitCode > FIRST_SIGNAL && exitCode < 255;
  return { ...facts, ending: wasKilled && ending === 'assertion' ? 'broken' : ending };
}

type RunOn = (side: Side, site: ProofSite) => Promise<ProofRun | Proof>;

/** The runs share what their builds leave. */
async function withRuns<T>(program: Program, change: Change, runner: ProgramRunner, work: (run: RunOn) => Promise<T>) {
  const cache = new WorkArea();
  return work(async (side, site) => {
    const files = filesOn(side, change);
    const job = await RUNTIMES[program.language].job(program, site, files);
    // A committed credential reaches no model, so it must not reach a model's program either.
    const withheld = files.paths.filter((path) => change[side].isWithheld(path));
    const result = await runner.run({ ...job, revision: change[side].id, withheld, cache });
    if (result.stage === 'setup') return notRun(side, result);
    if (result.failure && RUNTIMES[program.language].couldNotLoad?.(result.output))
      return notRun(side, {
        stage: 'setup',
        failure: "Counterproof's loader cannot load one of the project's files",
        output: result.output,
      });
    return trialOf(result, program);
  }).finally(() => cache.remove());
}

export async function tryProgram(
  program: Program,
  cited: CitedLines,
  change: Change,
  runner: ProgramRunner,
): Promise<Proof> {
  const { outcome, reason, output } = await withRuns(program, change, runner, (runOn) =>
    runBothSides(program, cited, change, runOn),
  );
  const shown = output && (await presentable(output, change));
  const refusal = runner.refusalAt?.(change.head.id);
  return { outcome, ...program, ...(shown && { output: shown }), reason: refusal ? `${reason} ${refusal}.` : reason };
}

/** For a program that has reproduced a finding before. The cited lines may have moved since. */
export async function failsAtHead(program: Program, { path }: CitedLines, change: Change, runner: ProgramRunner) {
  const site = { path, text: await filesOn('head', change).text(path), routines: [] };
  const head = await withRuns(program, change, runner, (runOn) => runOn('head', site));
  return 'ending' in head && showsFailure(head);
}

async function runBothSides(program: Program, cited: CitedLines, change: Change, runOn: RunOn): Promise<Proof> {
  if (!change[cited.side ?? 'head'].hasFile(cited.path) || !canImport(program.language, cited.path))
    return { outcome: 'error', reason: `The finding cites no file that a program in ${program.language} can import.` };
  const runtime = RUNTIMES[program.language];
  const changed = change.listed.flatMap(({ path, before }) => [path, before?.path ?? path]);
  if (looksAtSource(program, runtime, changed))
    return {
      outcome: 'not_reproduced',
      reason: 'The program looks at the changed files, and not at what the code does.',
    };

  const sites = await sitesOf(cited, change, runtime);
  const head = await runOn('head', sites.head);
  if ('outcome' in head) return head;
  const facts = { head, isNew: sites.isNew, alwaysFails: alwaysFails(program, runtime) };
  if (!showsFailure(head) || namesNewCode(program, sites)) return outcomeOfRuns(facts);
  const base = await runOn('base', sites.base);
  if (!('outcome' in base)) return outcomeOfRuns({ ...facts, base });
  return sites.isNew ? outcomeOfRuns(facts) : base;
}

/** Otherwise it may reach new code through what the merge base has, and is run there too. */
function namesNewCode({ code }: Program, { head, base, isNew }: Sites): boolean {
  const [used, known] = [new Set(code.match(/\w+/g)), new Set(base.text.match(/\w+/g))];
  const names = head.routines?.flatMap(({ names }) => names.at(-1)?.match(/\w+$/) ?? []) ?? [];
  return isNew && names.some((name) => used.has(name) && !known.has(name));
}

const notRun = (side: Side, { failure, output }: NotRun): Proof => ({
  ...unavailable(`The program was not run at ${SIDES[side]}: ${failure}.`),
  output,
});
