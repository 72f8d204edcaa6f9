import { InvalidArgumentError } from 'commander';
import { action, model, number, program, wholeNumber } from '../program.ts';

/** Node takes an empty address, as from a variable that is not set, for every address. */
function address(text: string): string {
  if (text.trim()) return text.trim();
  throw new InvalidArgumentError('Write an address, such as 127.0.0.1, or 0.0.0.0 for all.');
}

const service = (role: 'serve' | 'worker', description: string, minJobs: number) =>
  program
    .command(role)
    .description(description)
    .option('--host <address>', 'the address to listen on', address, '127.0.0.1')
    .option('--jobs <n>', 'pull requests that this process works on at once', wholeNumber(minJobs, 256), 4)
    .option('--drain-seconds <n>', 'how long reviews may go on after SIGTERM', wholeNumber(0, 86_400), 20)
    .addOption(model())
    .action(action(async () => ({ run: (await import('./serve.ts'))[role] })));

service('serve', "answer a forge's webhooks, and host the dashboard", 0).option(
  '--port <n>',
  'the port to listen on; 0 takes any free one',
  wholeNumber(0, 65_535),
  3000,
);

service('worker', "do a server's jobs, from its PostgreSQL database", 1).option(
  '--port <n>',
  'also answer /healthz and /metrics here',
  wholeNumber(0, 65_535),
);

program
  .command('mcp')
  .description('offer review, guard, recheck and stored receipts to a coding agent, over standard input and output')
  .action(action(() => import('./mcp.ts')));

program
  .command('ui')
  .description("open this repository's reviews, tasks and trends in a browser")
  .option('--port <n>', 'the port on 127.0.0.1 (default: the same one each time, if it is free)', number)
  .option('--no-open', 'only print the link')
  .action(action(() => import('./ui.ts')));
