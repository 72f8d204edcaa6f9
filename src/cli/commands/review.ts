import { action, contextTokens, format, model, number, onChange } from '../program.ts';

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
  .action(action(() => import('../review.ts')));

onChange('guard', 'tell, with no model, whether the changes weaken a test or a gate').action(
  action(() => import('../guard.ts')),
);
