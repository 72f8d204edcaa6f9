import { type Command, Option } from 'commander';
import { action, contextTokens, depth, effort, model, number, program, wholeNumber } from '../program.ts';

const repeated = (one: string, all: string[] = []) => [...all, one];

const base = () => new Option('--base <rev>', 'where to read the settings and lessons (default: the default branch)');
const days = () => new Option('--days <n>', 'how long it lives (default: 90)').argParser(wholeNumber(1, 3650));
const limit = () => new Option('--limit <n>', 'the most cases from each set').argParser(wholeNumber(1, 1_000_000));

const replaying = (command: Command) =>
  command
    .addOption(model())
    .option('--pass-model <pass=model>', 'another model for one pass; repeatable', repeated)
    .addOption(depth())
    .addOption(effort())
    .addOption(contextTokens())
    .addOption(base())
    .option('--budget-tokens <n>', 'most tokens for the whole run (default: those of one review)', number)
    .option('--budget-usd <x>', 'most dollars for the whole run (default: those of one review)', number)
    .option('--budget-minutes <n>', 'most time for one review', number)
    .option('--concurrency <n>', 'reviews at once (default: 4)', wholeNumber(1, 64))
    .option('--judge <provider/id>', 'a model that decides which findings describe the fault (default: their lines)')
    .option('--fresh', 'review again what an earlier run finished');

const consulting = (command: Command, flag: string, description: string) =>
  command
    .option(flag, description)
    .option('--model <provider/id>', `the model for ${flag}, which it implies`)
    .option('--budget-tokens <n>', 'most tokens for that (default: those of one review)', number)
    .option('--budget-usd <x>', 'most dollars for that (default: those of one review)', number);

const dryRun = () => new Option('--dry-run', 'print the expected cost, and send nothing');

const onTrial = (command: Command, prefix = '', whose = '') =>
  command
    .option(`--${prefix}config <file>`, `${whose}settings, in place of the base's`)
    .option(`--${prefix}lessons <file>`, `${whose}lessons, in place of the base's`)
    .option(`--${prefix}prompts <folder>`, `${whose}prompts, in place of those of the same names`);

const mine = program
  .command('mine')
  .description('freeze the regressions that fixes and reverts point to, and controls')
  .option('--base <rev>', 'whose history to read (default: the default branch and HEAD)')
  .option('--forge', "also read the descriptions of origin's pull requests")
  .option('--fixes <n|all>', 'how many fixes to trace, newest first (default: 600, or 30 seconds)', (text) =>
    text === 'all' ? text : text === '0' ? 0 : wholeNumber(1, 10_000_000)(text),
  );
consulting(mine, '--confirm', 'have a model confirm each inferred link, and describe its fault').action(
  action(() => import('./mine.ts')),
);

onTrial(replaying(program.command('eval').description('replay the frozen cases, and score the reviewer')))
  .addOption(new Option('--split <name>', 'which cases (default: learning)').choices(['learning', 'held_out', 'all']))
  .option('--case <id>', "only this case, or the case of this finding's key; repeatable", repeated)
  .option('--baseline', 'give the model only the diff: no investigation, guidance, lenses or verifier')
  .addOption(dryRun())
  .addOption(limit())
  .action(action(() => import('./eval.ts')));

const compare = replaying(program.command('compare').description('replay the cases with two configurations'));
onTrial(
  onTrial(compare).option('--candidate-model <provider/id>', "the candidate's model"),
  'candidate-',
  "the candidate's ",
)
  .addOption(limit())
  .option('--baseline', 'run the first side as eval --baseline does, to see what the rest adds')
  .addOption(dryRun())
  .option('--html <file>', 'where to write the report (default: beside the store)')
  .action(action(() => import('./compare.ts')));

const cases = program.command('cases').description('list, freeze, export and import cases');
const onCases = (name: 'list' | 'freeze' | 'exportAll' | 'importAll' | 'pull') =>
  action(async () => ({ run: (await import('./cases.ts'))[name] }));
cases.command('list', { isDefault: true }).description('print the frozen cases').action(onCases('list'));
cases.command('freeze').description('freeze a review that failed').argument('<receipt-id>').action(onCases('freeze'));
cases
  .command('export')
  .description('write the marks, misses and cases to a file')
  .argument('<file>')
  .action(onCases('exportAll'));
cases.command('import').description('add the records of such a file').argument('<file>').action(onCases('importAll'));
cases
  .command('pull')
  .description("add a pull request's marks and misses")
  .argument('<number|url>')
  .action(onCases('pull'));

const lessons = program.command('lessons').description('list, propose, promote and renew lessons');
const onLessons = (name: 'list' | 'propose' | 'promote' | 'renew') =>
  action(async () => ({ run: (await import('./lessons.ts'))[name] }));
lessons
  .command('list', { isDefault: true })
  .description('print the lessons in force, and the proposals')
  .addOption(base())
  .action(onLessons('list'));
consulting(lessons.command('propose'), '--draft', 'have a model draft a general lesson')
  .description('draft lessons from marks and misses')
  .argument(
    '[source]',
    "a case's id, a marked finding's key, or a proposal to edit (default: every case that has proposed nothing)",
  )
  .option('--text <text>', 'the lesson, in place of the draft')
  .option('--paths <glob>', "where it applies; repeatable (default: the file's folder)", repeated)
  .option('--id <name>', 'what to call it')
  .addOption(days())
  .addOption(base())
  .action(onLessons('propose'));
replaying(lessons.command('promote').description('replay a proposal, and write it to the lessons file if it helps'))
  .argument('[id]', 'a proposal (default: the only open one)')
  .option('--limit <n>', 'the most other cases of each kind to replay', wholeNumber(1, 1_000_000))
  .action(onLessons('promote'));
lessons
  .command('renew')
  .description("move a lesson's expiry, in the lessons file")
  .argument('<id>')
  .addOption(days())
  .action(onLessons('renew'));
