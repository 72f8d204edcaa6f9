import { Option } from 'commander';
import { action, format, number, program } from '../program.ts';

program
  .command('stats')
  .description('print what reviews cost, and what recheck saved and missed')
  .addOption(new Option('--format <name>', 'how to print the figures').choices(['table', 'json', 'csv']))
  .option('--csv', 'the same as --format csv')
  .option('--monthly <n>', 're-reviews a month, for the projection (default: those of the last 30 days)', number)
  .action(action(() => import('../stats.ts')));

program
  .command('show')
  .description('print a stored receipt, or a round of recheck')
  .argument('[receipt-id]', 'an id or its start (default: the latest)')
  .option('--transcripts', 'also print what each pass sent and received')
  .addOption(format())
  .action(action(() => import('../show.ts')));

program
  .command('mark')
  .description('record what a finding turned out to be')
  .argument('<key>', "a finding's key or its start")
  .argument('<outcome>', 'confirmed, false-positive, duplicate, accepted-risk or unresolved')
  .option('--note <text>', 'why')
  .action(action(() => import('../mark.ts')));

program
  .command('missed')
  .description('record a bug that the reviewer did not find')
  .argument('<path:line>', 'where it is')
  .argument('<text...>', 'what goes wrong')
  .option('--head <rev>', 'the commit that has it (default: HEAD)')
  .action(action(() => import('../missed.ts')));
