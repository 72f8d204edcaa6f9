// The command line as a caller of the use cases: it owns the terminal, the signals and the process.
import type { Caller, ProcessHooks } from '../../app/caller.ts';
import { CannotRun } from '../../util/errors.ts';
import { interruptibly, savingOnSignal } from './interruption.ts';
import { EXIT, type GlobalOptions, notice, printTask } from './output.ts';
import { ProgressDisplay } from './progress.ts';

const watchReview: ProcessHooks['watchReview'] = (review) => {
  const display = new ProgressDisplay();
  return interruptibly((signal, protect) =>
    review({
      signal,
      onProgress(progress) {
        if (progress.type === 'pass-ended') protect();
        if (signal.aborted) display.stop();
        else display.report(progress);
      },
    }).finally(() => display.stop()),
  );
};

export function asCaller<Options extends GlobalOptions>(options: Options): Options & Caller & { noSandbox: boolean } {
  const hooks: ProcessHooks = {
    watchReview,
    savingOnSignal,
    abandonTask(task) {
      printTask(task, options);
      process.exit(options.exitZero ? EXIT.ok : EXIT.noDecision);
    },
    alert: () => process.stderr.isTTY && process.stderr.write('\u0007'),
  };
  return { ...options, cwd: options.C, noSandbox: options.sandbox === false, onNotice: notice, startedAt: 0, hooks };
}

export function refuseOperand(operand: string | undefined): void {
  if (operand)
    throw new CannotRun(`unexpected "${operand}": name revisions with --base and --head, and a folder with -C`);
}
