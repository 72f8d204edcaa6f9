import { action, program } from '../program.ts';

program
  .command('mcp')
  .description('offer review, guard, recheck and stored receipts to a coding agent, over standard input and output')
  .action(action(() => import('../mcp.ts')));

program.commands
  .find((command) => command.name() === 'guard')
  ?.option('--stop-hook', "answer a coding agent's stop hook, whose event is on standard input")
  .action(
    action(({ stopHook }: { stopHook?: boolean }) => (stopHook ? import('../stop-hook.ts') : import('../guard.ts'))),
  );
