import { action, contextTokens, model, program } from '../program.ts';

program
  .command('init')
  .description("save your model, and write the repository's settings file")
  .addOption(model())
  .option('--base-url <url>', "the provider's address, to save with the model")
  .action(action(() => import('../init.ts')));

program
  .command('doctor')
  .description('check git, the settings, the key, tool calling and the context size')
  .option('--base <rev>', 'where to read the settings (default: the default branch)')
  .addOption(model())
  .addOption(contextTokens())
  .action(action(() => import('../doctor.ts')));
