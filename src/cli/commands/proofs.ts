import { Option } from 'commander';
import { action, program } from '../program.ts';

program
  .command('prove')
  .description("run the programs of a receipt's findings in the sandbox, with no model")
  .argument('<receipt>', "a stored receipt's id or its start, or a file that `review --json` wrote")
  .option('--base <rev>', "whose `setup` counts (default: a stored receipt's base; for a file, the default branch)")
  .addOption(new Option('--format <name>', 'how to print the outcomes').choices(['terminal', 'markdown', 'json']))
  .action(action(() => import('../prove.ts')));
