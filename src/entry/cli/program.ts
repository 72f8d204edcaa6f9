import { Command, InvalidArgumentError, Option } from 'commander';
import { DEPTHS } from '../../domain/depth.ts';
import { EFFORTS } from '../../domain/pass.ts';
import { EXIT, FORMATS, type GlobalOptions, VERSION } from './output.ts';

export const program = new Command('counterproof')
  .description('A code reviewer that shows its evidence and says what it did not read.')
  .version(VERSION)
  .option('-C <dir>', 'run as if started in this folder')
  .option('--json', 'print one JSON document')
  .option('--exit-zero', 'exit 0 on changes requested or no decision')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .exitOverride();

/** Each command's code loads only when it runs. */
export function action<Options, Choice>(
  load: (options: Choice) => Promise<{ run(options: Options & GlobalOptions, ...operands: string[]): Promise<number> }>,
) {
  return async function (this: Command) {
    const options = this.optsWithGlobals<Options & Choice & GlobalOptions>();
    const code = await (await load(options)).run(options, ...this.args);
    process.exitCode = options.exitZero && code !== EXIT.cannotRun ? EXIT.ok : code;
  };
}

export function number(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError('Write a plain number, such as 50000 or 2.5.');
  return Number(text);
}

export const wholeNumber = (min: number, max: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`Write a whole number from ${min} to ${max}.`);
};

export const format = () => new Option('--format <name>', 'how to print the receipt').choices(FORMATS);
export const model = () => new Option('--model <provider/id>', 'the model, such as anthropic/claude-sonnet-5-5');
export const depth = () => new Option('--depth <name>', 'how much to spend (default: normal)').choices(DEPTHS);
const repeated = (one: string, all: string[] = []) => [...all, one];
export const effort = () => new Option('--effort <level>', 'how hard the model reasons').choices(EFFORTS);
export const passEffort = () =>
  new Option('--pass-effort <pass=level>', 'another effort for one pass; repeatable').argParser(repeated);
export const fallback = () =>
  new Option('--fallback <provider/id>', 'takes over after an outage or a refusal; repeatable').argParser(repeated);
export const outputTokens = () =>
  new Option('--output-tokens <n>', 'the limit on one reply, thinking included').argParser(number);
export const contextTokens = () => new Option('--context-tokens <n>', "the model's context size").argParser(number);

/** A command that takes a change by its base and its head. */
export const onChange = (name: string, description: string) =>
  program
    .command(name)
    .description(description)
    .option('--base <rev>', 'what the change merges into (default: the default branch)')
    .option('--head <rev>', 'the change (default: HEAD)')
    .option('--staged', 'take the index as the head')
    .option('--worktree', 'take the work tree as the head, untracked files included')
    .allowExcessArguments();

export const classifier = () => new Option('--classifier <id>', 'the System One model, such as jev-1.13.0');
