import fs from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { listCopy } from '../infra/git/worktree/checkout.ts';
import { removeFolder, systemTool, WorkArea } from '../infra/sandbox/folders.ts';
import { probeSandbox, runSandboxed, type SandboxResult } from '../infra/sandbox/sandbox.ts';
import { once } from '../util/collections.ts';
import { CannotRun } from '../util/errors.ts';
import { accessFor } from './access.ts';
import { inProjectEnvironment } from './project-environment.ts';
import type { RunnerContext, SetupRequest } from './setup.ts';
import { type ThrowawayCopy, throwawayCopy } from './throwaway-copy.ts';

/** The file in HOME that a program makes to say that it got somewhere. */
export const MARK = '.counterproof-mark';

const CACHE = '.counterproof-cache';
const MINUTES = { build: 5, run: 1 };
const NOT_FOUND = 127;
/** The copy may hold links to anywhere, so it is changed only from inside the sandbox. */
const WITHHOLD = 'xargs -0 rm < "$KIT/withheld"';

export interface ProgramJob {
  revision: string;
  /** Put over the copy after its setup, by path. */
  files: Record<string, string>;
  /** Shown beside the copy, in the folder `$KIT`. */
  kit?: Record<string, string>;
  /** Taken out of the copy after its setup. */
  withheld: string[];
  /** For `sh -c`, in the root of the copy and with no network. */
  build?: string;
  run: string;
  /** As in `SandboxRequest`. */
  reservesMemory?: boolean;
  /** Keeps what a build leaves in `$HOME/$CACHE` for the next build. */
  cache: WorkArea;
}

export interface CommandJob extends Pick<ProgramJob, 'revision' | 'withheld' | 'kit' | 'reservesMemory'> {
  /** For `sh -c`, in the root of the copy and with no network. */
  command: string;
  minutes: number;
  /** Stops the setup too. Its reason is then thrown. */
  signal?: AbortSignal;
  /** Called if the setup has to run. */
  onSetup?(): void;
}

/** In `output`, the root of the copy is spelled `./`. */
export interface Execution extends SandboxResult {
  stage: 'build' | 'run';
  isMarked: boolean;
}

/** It says nothing about the program. */
export interface NotRun {
  stage: 'setup';
  failure: string;
  output?: string;
}

export interface ProgramRunner {
  /** Why no program can run on this machine. */
  obstacle(): Promise<string | undefined>;
  run(job: ProgramJob): Promise<Execution | NotRun>;
  runCommand(job: CommandJob): Promise<Execution | NotRun>;
  /** Hosts that the revision's setup was refused, and succeeded without. */
  refusalAt?(revision: string): string | undefined;
}

type OpenCopy = ThrowawayCopy & { area: WorkArea };

/** Each program gets a clean copy of its revision, set up from that revision's own files. */
export function sandboxRunner({ repository, objects, settings }: RunnerContext): ProgramRunner {
  const place = { repository, objects, settings };
  const failedSetups = new Map<string, NotRun>();
  const refusals = new Map<string, string>();
  // One at a time, since each may use all the memory that the limits allow.
  const inTurn = pLimit(1);
  const inCopy = (
    revision: string,
    context: RunnerContext & Pick<SetupRequest, 'onSetup'>,
    work: (copy: OpenCopy) => Promise<Execution | NotRun>,
  ) =>
    inTurn(async (): Promise<Execution | NotRun> => {
      context.settings.signal?.throwIfAborted();
      const area = new WorkArea();
      try {
        const onRefusal = (refusal: string) => refusals.set(revision, refusal);
        const known = failedSetups.get(revision);
        if (known) return known;
        const copy = await throwawayCopy({ ...context, entries: await listCopy(objects, revision), area, onRefusal });
        if ('place' in copy) return await work({ ...copy, area });
        const failed = { stage: 'setup', failure: `the setup ${copy.failure}`, output: copy.output } as const;
        failedSetups.set(revision, failed);
        return failed;
      } catch (error) {
        if (!(error instanceof CannotRun)) throw error;
        return { stage: 'setup', failure: error.message };
      } finally {
        area.remove();
      }
    });
  return {
    refusalAt: (revision) => refusals.get(revision),
    obstacle: once(async () => {
      const { works, detail } = await probeSandbox();
      // The advice about --no-sandbox is for gates.
      return works ? undefined : detail.replace(/\.? Without it, .*/, '');
    }),
    run: (job) => inCopy(job.revision, place, (copy) => runProgram(copy, job, place)),
    runCommand({ command, minutes, signal, onSetup, ...job }) {
      const signals = [settings.signal, signal].filter((one) => one !== undefined);
      const stoppable = { ...place, onSetup, settings: { ...settings, signal: AbortSignal.any(signals) } };
      return inCopy(job.revision, stoppable, (copy) => {
        const script = `${WITHHOLD} || exit\n${inProjectEnvironment(copy.place.lower ?? copy.place, command)}`;
        return stepsIn(copy, job, stoppable)('run', script, minutes);
      });
    },
  };
}

/** Returns the way to run commands in the copy, one after another. */
function stepsIn(copy: OpenCopy, job: Pick<ProgramJob, 'withheld'> & Partial<ProgramJob>, place: RunnerContext) {
  const { area } = copy;
  const { folder, home } = copy.place;
  const kit = area.folder('kit');
  const staged = Object.entries(job.files ?? {}).map(([name, text]) => [`files/${name}`, text]);
  const withheld = ['-f', '--', ...job.withheld].join('\0');
  writeAll(kit, { ...job.kit, ...Object.fromEntries(staged), withheld });
  const access = accessFor('offline', { ...place, area });
  return async (stage: Execution['stage'], command: string, maxMinutes = MINUTES[stage]): Promise<Execution> => {
    const minutes = Math.min(maxMinutes, access.limits.minutes ?? Number.POSITIVE_INFINITY);
    const result = await runSandboxed({
      ...{ ...access, ...copy.place, command, limits: { ...access.limits, minutes } },
      ...{ env: { ...access.env, KIT: kit, MARK, CACHE }, readable: [...access.readable, kit] },
      reservesMemory: job.reservesMemory,
    });
    const output = result.output.replaceAll(`${folder}/`, './').replace(/(file:\/\/)?\/sandbox\/work\//g, './');
    const failure = result.stoppedBy === 'minutes' ? 'ran out of time' : result.failure;
    const mark = fs.lstatSync(path.join(home, MARK), { throwIfNoEntry: false });
    // An overlay records a removed file as a device.
    const isMarked = mark !== undefined && !mark.isCharacterDevice();
    return { ...result, output, failure, stage, isMarked };
  };
}

async function runProgram(copy: OpenCopy, job: ProgramJob, place: RunnerContext): Promise<Execution | NotRun> {
  const run = stepsIn(copy, job, place);
  const step = async (stage: Execution['stage'], command: string): Promise<Execution | NotRun> => {
    const result = await run(stage, command);
    if (result.exitCode !== NOT_FOUND) return result;
    return { stage: 'setup', failure: 'its toolchain is not installed', output: result.output };
  };

  const lay = `${WITHHOLD} && cp -Rf "$KIT/files/." . && rm -f "$HOME/$MARK" || exit\n`;
  if (!job.build) return step('run', lay + job.run);
  const [kept, lent] = [job.cache.file(CACHE), path.join(copy.place.home, CACHE)];
  removeFolder(lent);
  await moveIfThere(kept, lent);
  const built = await step('build', lay + job.build);
  await moveIfThere(lent, kept);
  return built.failure ? built : step('run', job.run);
}

async function moveIfThere(from: string, to: string): Promise<void> {
  if (!fs.lstatSync(from, { throwIfNoEntry: false })?.isDirectory()) return;
  // `mv`, since the two may be on different disks.
  await systemTool('mv', from, to);
}

/** The sandbox may run as another user, whatever our umask. */
function writeAll(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    const file = path.join(folder, name);
    if (!file.startsWith(`${folder}/`)) throw new CannotRun(`${name} is outside the copy`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
  for (const name of ['.', ...fs.readdirSync(folder, { recursive: true, encoding: 'utf8' })])
    fs.chmodSync(path.join(folder, name), 0o755);
}
