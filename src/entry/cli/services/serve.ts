import type { SettingOptions } from '../../../app/options.ts';
import { jsonLog } from '../../server/log.ts';
import { type ServiceRole, startService } from '../../server/service.ts';
import { EXIT, type GlobalOptions, printJson } from '../output.ts';

type ServiceFlags = GlobalOptions & SettingOptions & Omit<ServiceRole, 'role'> & { drainSeconds: number };

export const serve = (options: ServiceFlags): Promise<number> => run('serve', options);
export const worker = (options: ServiceFlags): Promise<number> => run('worker', options);

async function run(role: ServiceRole['role'], options: ServiceFlags): Promise<number> {
  const { env, stderr } = process;
  const log = jsonLog(env, (line) => stderr.write(line));
  // Node would print a library's warning as lines of plain text.
  process.removeAllListeners('warning').on('warning', ({ message }) => log.warn(message));
  const service = await startService({ ...options, role }, env, options, log);
  if (options.json) printJson({ url: service.url });
  // One job's stray failure must not end the others.
  process.on('unhandledRejection', (error) => log.error('unexpected error', error));

  const signal = await nextSignal();
  log.info('draining', { signal });
  await Promise.race([service.stop(options.drainSeconds * 1000), nextSignal()]);
  // A request to a model or a forge may still be waiting.
  stderr.write('', () => process.exit(EXIT.ok));
  return EXIT.ok;
}

/** In place of the handlers that exit at once. */
const nextSignal = () =>
  new Promise<string>((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.removeAllListeners(signal).on(signal, resolve);
  });
