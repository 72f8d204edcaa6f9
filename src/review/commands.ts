// Commands that a review runs on the change's code: a model's `run_command`, and its own.
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { Side } from '../domain/citation.ts';
import type { Progress } from '../domain/progress.ts';
import { proofLanguageOf } from '../domain/proof.ts';
import type { Tool } from '../domain/tool.ts';
import type { Execution, NotRun, ProgramRunner } from '../gates/run-program.ts';
import type { Settings } from '../infra/config/settings.ts';
import type { RunControl } from '../llm/run-control.ts';
import { bothEnds } from '../util/both-ends.ts';
import { messageOf } from '../util/errors.ts';
import { quoted } from '../util/text.ts';
import type { Change } from './evidence/change.ts';
import { OutputMask } from './evidence/output-mask.ts';
import { withTypeScriptRunner } from './proofs/javascript.ts';
import { learnSources } from './proofs/output.ts';

const MAX_MINUTES = 3;
/** Of a review's time. The rest is kept for the models, so that a slow setup cannot cost the verdict. */
const TIME_SHARE = 0.6;
const MAX_OUTPUT_BYTES = 12_000;
const MAX_SETUP_OUTPUT_BYTES = 2000;
const SIDES = { head: 'the head', base: 'the merge base' };

export interface CommandAccess {
  /** It is called once a command needs it. */
  runner(): Promise<ProgramRunner>;
}

interface CommandContext {
  change: Change;
  settings: Settings;
  control?: RunControl;
  report(progress: Progress): void;
}

export interface CommandResult {
  /** `not_run` says nothing about the code. A command that is stopped at a limit has `failed`. */
  outcome: 'passed' | 'failed' | 'not_run';
  /** Fit for a prompt: how it ended, then the start and the end of its output, masked and quoted. */
  text: string;
}

const schema = z.object({ command: z.string().trim().min(1), side: z.enum(['head', 'base']).optional() });

export class Commands {
  private readonly timeUp: AbortSignal;

  constructor(
    private readonly access: CommandAccess,
    private readonly context: CommandContext,
  ) {
    this.timeUp = AbortSignal.timeout(Math.ceil(context.settings.budget.minutes * 60_000 * TIME_SHARE));
  }

  get tool(): Tool<z.infer<typeof schema>> {
    const dependencies = this.context.settings.setup?.trim() ? 'Dependencies are' : 'No dependencies are';
    const hasTypeScript = this.context.change.listed.some(({ path }) => proofLanguageOf(path) === 'typescript');
    const typescript = hasTypeScript ? ' `run_ts FILE` runs TypeScript.' : '';
    return {
      name: 'run_command',
      description: `Run sh -c in the root of a fresh copy of the head, or of side "base". ${dependencies} installed.${typescript} No network or git, ${MAX_MINUTES} minutes at most. No file outlives the call, so write, build and run in one command.`,
      schema,
      run: async ({ command, side = 'head' }, maxBytes) => {
        const { outcome, text } = await this.run(command, side, maxBytes);
        return { ok: outcome !== 'not_run', text };
      },
    };
  }

  /** `maxBytes` is for each side. */
  async runOnBothSides(command: string, maxBytes?: number): Promise<Record<Side, CommandResult>> {
    return { head: await this.run(command, 'head', maxBytes), base: await this.run(command, 'base', maxBytes) };
  }

  async run(command: string, side: Side, maxBytes = MAX_OUTPUT_BYTES): Promise<CommandResult> {
    const { change } = this.context;
    const result = await this.execute(command, side);
    await OutputMask.over(change).learnFrom(command);
    const wasRun = result.stage !== 'setup';
    const room = Math.min(maxBytes, wasRun ? MAX_OUTPUT_BYTES : MAX_SETUP_OUTPUT_BYTES);
    const ending = wasRun
      ? `At ${SIDES[side]}, the command ${result.failure ?? 'exited with status 0'}.`
      : `The command was not run at ${SIDES[side]}: ${result.failure}. That says nothing about the change. Go on by reading.`;
    const output = await shownOutput(result.output ?? '', change, room);
    const text = [await change.mask(ending), ...(output ? [quoted(output)] : [])].join('\n');
    if (!wasRun) return { outcome: 'not_run', text };
    return { outcome: result.failure ? 'failed' : 'passed', text };
  }

  private async execute(command: string, side: Side): Promise<Execution | NotRun> {
    const { change, control, report } = this.context;
    const revision = change[side];
    try {
      const runner = await this.access.runner();
      const obstacle = await runner.obstacle();
      if (obstacle) return { stage: 'setup', failure: obstacle };
      return await runner.runCommand({
        ...{ command, revision: revision.id, minutes: MAX_MINUTES },
        ...(command.includes('run_ts') && withTypeScriptRunner(command)),
        reservesMemory: /sanitizer?=/.test(command),
        withheld: [...revision.entries.keys()].filter((path) => revision.isWithheld(path)),
        signal: AbortSignal.any([this.timeUp, ...(control ? [control.signal] : [])]),
        onSetup: () => report({ type: 'stage', text: `Running the setup at ${SIDES[side]}` }),
      });
    } catch (error) {
      // A full disk, say, must not cost the review.
      const failure = this.timeUp.aborted ? "the review's time for commands is used up" : messageOf(error);
      return { stage: 'setup', failure };
    }
  }
}

/** Masks before it cuts, since half a secret would escape the mask. */
async function shownOutput(output: string, change: Change, maxBytes: number): Promise<string> {
  const plain = stripVTControlCharacters(output).replace(/\r\n?/g, '\n').trimEnd();
  if (!plain) return '';
  const masked = await OutputMask.over(change).maskOutput(plain);
  await learnSources(bothEnds(masked, maxBytes).join('\n'), change);
  return bothEnds(await change.mask(masked), maxBytes).join('\n');
}
