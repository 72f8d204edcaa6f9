import { action, classifier, contextTokens, effort, fallback, model, number, program } from '../program.ts';

const recheck = program
  .command('recheck')
  .description('judge a repair by the cheapest means that can settle it')
  .option('--head <rev>', 'the repair (default: HEAD)')
  .option('--base <rev>', 'what the change merges into (default: the default branch)')
  .option('--approved <rev>', 'after a failed gate: the head that was approved')
  .option('--failed-check <name>', 'the check that failed on it')
  .option('--failure-log <file>', "that check's output")
  .option('--review <receipt-id>', 'after requested changes: the review')
  .option('--response <file>', "the implementer's answer to the findings")
  .option('--note <text>', 'what a person asked for, which only the reviewer can judge')
  .option('--gate <command>', 'run this, or the gate of that name, on a clean copy of the head')
  .option('--no-sandbox', 'run the gate unconfined')
  .addOption(classifier())
  .option('--audit-share <0..1>', 'the share of clears that also get a general review (default: 0.1)', number)
  .addOption(model())
  .addOption(fallback())
  .addOption(effort())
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
  .action(action(async () => ({ run: (await import('../records/stats.ts')).replay })));
