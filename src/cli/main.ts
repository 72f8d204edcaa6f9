#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { CannotRun, messageOf } from '../domain/errors.ts';
import { inert } from '../report/terminal-text.ts';
import { EXIT, FORMATS, type GlobalOptions, printJson, VERSION } from './output.ts';

const program = new Command('counterproof')
  .description('A code reviewer that shows its evidence and says what it did not read.')
  .version(VERSION)
  .option('-C <dir>', 'run as if started in this folder')
  .option('--json', 'print one JSON document')
  .option('--exit-zero', 'exit 0 on changes requested or no decision')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .exitOverride();

/** Each command's code loads only when it runs. */
function action<Options>(
  load: () => Promise<{ run(options: Options & GlobalOptions, ...operands: string[]): Promise<number> }>,
) {
  return async function (this: Command) {
    const options = this.optsWithGlobals<Options & GlobalOptions>();
    const code = await (await load()).run(options, ...this.args);
    process.exitCode = options.exitZero && code !== EXIT.cannotRun ? EXIT.ok : code;
  };
}

function number(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError('Write a plain number, such as 50000 or 2.5.');
  return Number(text);
}

const format = () => new Option('--format <name>', 'how to print the receipt').choices(FORMATS);
const model = () => new Option('--model <provider/id>', 'the model, such as anthropic/claude-sonnet-5-5');
const contextTokens = () => new Option('--context-tokens <n>', "the model's context size").argParser(number);

/** A command that takes a change by its base and its head. */
const onChange = (name: string, description: string) =>
  program
    .command(name)
    .description(description)
    .option('--base <rev>', 'what the change merges into (default: the default branch)')
    .option('--head <rev>', 'the change (default: HEAD)')
    .addOption(new Option('--staged', 'take the index as the head').conflicts(['head', 'worktree']))
    .addOption(new Option('--worktree', 'take the work tree as the head, untracked files included').conflicts('head'))
    .allowExcessArguments();

onChange('review', 'review the changes from the merge base to the head')
  .addOption(model())
  .option('--pass-model <pass=model>', 'another model for one pass; repeatable', (one, all: string[] = []) => [
    ...all,
    one,
  ])
  .option('--intent <text>', 'what the change is for, beside its commit messages')
  .option('--full', 'read the whole change again, whatever earlier reviews read')
  .option('--dry-run', 'print the plan and its estimated cost, and send nothing')
  .addOption(contextTokens())
  .option('--budget-tokens <n>', 'most tokens to spend', number)
  .option('--budget-usd <x>', 'most dollars to spend', number)
  .option('--budget-minutes <n>', 'most time to spend on models', number)
  .addOption(format())
  .action(action(() => import('./review.ts')));

onChange('guard', 'tell, with no model, whether the changes weaken a test or a gate').action(
  action(() => import('./guard.ts')),
);

const classifier = () => new Option('--classifier <id>', 'the System One model, such as jev-1.13.0');

const recheck = program
  .command('recheck')
  .description('judge a repair by the cheapest means that can settle it')
  .option('--head <rev>', 'the repair (default: HEAD)')
  .option('--base <rev>', 'what the change merges into (default: the default branch)')
  .option('--approved <rev>', 'after a failed gate: the head that was approved')
  .option('--failed-check <name>', 'the check that failed on it')
  .option('--failure-log <file>', "that check's output")
  .addOption(
    new Option('--review <receipt-id>', 'after requested changes: the review').conflicts([
      'approved',
      'failedCheck',
      'failureLog',
    ]),
  )
  .option('--response <file>', "the implementer's answer to the findings")
  .option('--note <text>', 'what a person asked for, which only the reviewer can judge')
  .option('--gate <command>', 'run this, or the gate of that name, on a clean copy of the head')
  .option('--no-sandbox', 'run the gate unconfined')
  .addOption(classifier())
  .option('--audit-share <0..1>', 'the share of clears that also get a general review (default: 0.1)', number)
  .addOption(model())
  .addOption(contextTokens())
  .option('--budget-tokens <n>', 'most tokens for a general review', number)
  .option('--budget-usd <x>', 'most dollars for a general review', number)
  .allowExcessArguments()
  .action(action(() => import('./recheck.ts')));

recheck
  .command('replay')
  .description('print clears against misses at each threshold, from the stored packets')
  .addOption(classifier())
  .option('--thresholds <list>', 'the scores to try, such as 0.6,0.8', (list) =>
    list.split(',').map((one) => number(one.trim())),
  )
  .action(action(() => import('./replay.ts')));

program
  .command('stats')
  .description('print what reviews cost, and what recheck saved and missed')
  .addOption(new Option('--format <name>', 'how to print the figures').choices(['table', 'json', 'csv']))
  .option('--csv', 'the same as --format csv')
  .option('--monthly <n>', 're-reviews a month, for the projection (default: those of the last 30 days)', number)
  .action(action(() => import('./stats.ts')));

program
  .command('show')
  .description('print a stored receipt, or a round of recheck')
  .argument('[receipt-id]', 'an id or its start (default: the latest)')
  .option('--transcripts', 'also print what each pass sent and received')
  .addOption(format())
  .action(action(() => import('./show.ts')));

program
  .command('mark')
  .description('record what a finding turned out to be')
  .argument('<finding-id>', "a finding's id or its start")
  .argument('<outcome>', 'confirmed, false-positive, duplicate, accepted-risk or unresolved')
  .option('--note <text>', 'why')
  .action(action(() => import('./mark.ts')));

program
  .command('missed')
  .description('record a bug that the reviewer did not find')
  .argument('<path:line>', 'where it is')
  .argument('<text...>', 'what goes wrong')
  .option('--head <rev>', 'the commit that has it (default: HEAD)')
  .action(action(() => import('./missed.ts')));

program
  .command('init')
  .description("save your model, and write the repository's settings file")
  .addOption(model())
  .option('--base-url <url>', "the provider's address, to save with the model")
  .action(action(() => import('./init.ts')));

program
  .command('doctor')
  .description('check git, the settings, the key, tool calling and the context size')
  .option('--base <rev>', 'where to read the settings (default: the default branch)')
  .addOption(model())
  .addOption(contextTokens())
  .action(action(() => import('./doctor.ts')));

function fail(error: unknown): void {
  const isExpected = error instanceof CannotRun || error instanceof CommanderError;
  const message = isExpected
    ? messageOf(error)
        .replace(/^error: /, '')
        .replaceAll('\n', ' ')
    : `unexpected error: ${messageOf(error)}`;
  process.stderr.write(`counterproof: ${inert(message)}\n`);
  if (process.env.COUNTERPROOF_DEBUG) console.error(error);
  if (process.argv.includes('--json')) printJson({ error: message });
  // Requests and git processes may still be under way.
  process.stdout.write('', () => process.exit(EXIT.cannotRun));
}

// Node's own exit code for a crash is 1, which here would mean "changes requested".
process.on('uncaughtException', fail);
// Exiting, as opposed to being killed, removes temporary folders.
process.on('SIGINT', () => process.exit(130));
process.on('SIGTERM', () => process.exit(143));
// A reader such as `head` may stop early, which must not change the exit code.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => error.code === 'EPIPE' || process.exit(EXIT.cannotRun));
}

try {
  await program.parseAsync();
} catch (error) {
  const printedHelp = error instanceof CommanderError && /help|version/.test(error.code);
  if (printedHelp) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.cannotRun;
  else fail(error);
}
