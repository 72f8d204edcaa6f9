// Runs one program on both sides of a change. It needs no model.
import { posix } from 'node:path';
import type { Side } from '../../domain/citation.ts';
import {
  canImport,
  judgeTrials,
  type Program,
  type Proof,
  type ProofLanguage,
  showsFailure,
  type Trial,
  unavailable,
} from '../../domain/proof.ts';
import { escapeRegExp } from '../../domain/text.ts';
import type { Change } from '../../evidence/change.ts';
import type { Execution, NotRun, ProgramJob, ProgramRunner } from '../../gates/run-program.ts';
import { WorkArea } from '../../sandbox/folders.ts';
import { go } from './go.ts';
import { javascript } from './javascript.ts';
import type { Runtime } from './language.ts';
import { presentable } from './output.ts';
import { python } from './python.ts';
import { rust } from './rust.ts';
import { type Cited, filesOn, type Sites, sitesOf } from './sites.ts';

const RUNTIMES: Record<ProofLanguage, Runtime> = { python, rust, go, javascript, typescript: javascript };
const SIDES = { head: 'the head', base: 'the merge base' };

const STRINGS_AND_COMMENTS = /"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|\/\/.*|(^|\s)#\s.*/g;
const BRANCHES = /\b(if|try|catch|match|switch|select|for|while|with|return|recover)\b|&&|\|\||=>|\?/;

/** It has no branch, so nothing can keep it from the statement that fails. */
function alwaysFails({ code, language }: Program): boolean {
  const bare = code.replace(STRINGS_AND_COMMENTS, (found) => (/^["']/.test(found) ? '""' : ''));
  return !BRANCHES.test(bare) && RUNTIMES[language].plainFailure.test(bare);
}

/** Such a program can tell the revisions apart, whatever their code does. */
function looksAtSource({ code, language }: Program, { listed }: Change): boolean {
  const names = listed.flatMap(({ path, before }) => [path, before?.path ?? path]).map((path) => posix.basename(path));
  const namesChangedFile = new RegExp(`["'\`/\\s](${names.map(escapeRegExp).join('|')})(["'\`]|$)|\\w\\.__file__`);
  const looks = (statement: string) => {
    const call = RUNTIMES[language].looksAtFiles.exec(statement);
    // Python's paths come before their method.
    return call && namesChangedFile.test(language === 'python' ? statement : statement.slice(call.index));
  };
  return /\bgetsource(lines)?\(|\.__code__\b/.test(code) || code.split(/[;\n]/).some(looks);
}

function trialOf({ stage, failure, stoppedBy, isMarked, output }: Execution, runtime: Runtime): Trial {
  const facts = { exercised: isMarked, output };
  if (!failure) return { ...facts, ending: 'passed' };
  if (stoppedBy) return { ...facts, ending: 'broken', trouble: failure };
  if (stage === 'build') return { ...facts, ending: 'broken', trouble: 'could not be built' };
  return { ...facts, ending: runtime.endingOf(output) };
}

export async function tryProgram(
  program: Program,
  cited: Cited,
  change: Change,
  runner: ProgramRunner,
): Promise<Proof> {
  const cache = new WorkArea();
  const { outcome, reason, output } = await runBothSides(program, cited, change, (job) =>
    runner.run({ ...job, cache }),
  ).finally(() => cache.remove());
  const shown = output && (await presentable(output, change));
  return { outcome, ...program, ...(shown && { output: shown }), reason };
}

async function runBothSides(
  program: Program,
  cited: Cited,
  change: Change,
  run: (job: Omit<ProgramJob, 'cache'>) => Promise<Execution | NotRun>,
): Promise<Proof> {
  if (!change[cited.side ?? 'head'].hasFile(cited.path) || !canImport(program.language, cited.path))
    return { outcome: 'error', reason: `The finding cites no file that a program in ${program.language} can import.` };
  if (looksAtSource(program, change))
    return {
      outcome: 'not_reproduced',
      reason: 'The program looks at the changed files, and not at what the code does.',
    };

  const runtime = RUNTIMES[program.language];
  const sites = await sitesOf(cited, change, runtime);
  const runOn = async (side: Side): Promise<Trial | Proof> => {
    const files = filesOn(side, change);
    const job = await runtime.job(program, sites[side], files);
    // A committed credential reaches no model, so it must not reach a model's program either.
    const withheld = files.paths.filter((path) => change[side].isWithheld(path));
    const result = await run({ ...job, revision: change[side].id, withheld });
    return result.stage === 'setup' ? notRun(side, result) : trialOf(result, runtime);
  };

  const head = await runOn('head');
  if ('outcome' in head) return head;
  const facts = { head, isNew: sites.isNew, alwaysFails: alwaysFails(program) };
  if (!showsFailure(head) || namesNewCode(program, sites)) return judgeTrials(facts);
  const base = await runOn('base');
  if (!('outcome' in base)) return judgeTrials({ ...facts, base });
  return sites.isNew ? judgeTrials(facts) : base;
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
