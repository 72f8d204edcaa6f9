import { action, number, program } from '../program.ts';

program
  .command('ui')
  .description("open this repository's reviews, tasks and trends in a browser")
  .option('--port <n>', 'the port on 127.0.0.1 (default: any that is free)', number)
  .option('--no-open', 'only print the link')
  .action(action(() => import('../ui.ts')));
