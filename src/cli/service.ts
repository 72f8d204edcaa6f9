import { CannotRun } from '../domain/errors.ts';
import { gitVersion, OLDEST_GIT } from '../git/repository.ts';
import type { Reviewing } from '../server/context.ts';
import { jsonLog } from '../server/log.ts';
import { type Duties, startService } from '../server/service.ts';
import { atDeskIn, reviewAndStore } from './desk.ts';
import { benchAt } from './host.ts';
import { EXIT, type GlobalOptions, printJson } from './output.ts';
import { checkModels, loadSettings, type SettingFlags } from './settings.ts';

type Options = GlobalOptions & SettingFlags & Omit<Duties, 'role'> & { drainSeconds: number };

export const serve = (options: Options): Promise<number> => run('serve', options);
export const worker = (options: Options): Promise<number> => run('worker', options);

async function run(role: Duties['role'], options: Options): Promise<number> {
  const { env, stderr } = process;
  if (!(await gitVersion()).supported) throw new CannotRun(`git is too old: install ${OLDEST_GIT} or later`);
  const reviewing = reviewingBy(options);
  if (options.jobs > 0) await checkModels(reviewing.settings, env);
  const log = jsonLog(env, (line) => stderr.write(line));
  // Node would print a library's warning as lines of plain text.
  process.removeAllListeners('warning').on('warning', ({ message }) => log.warn(message));
  const service = await startService({ ...options, role }, env, reviewing, log);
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

export function reviewingBy(flags: SettingFlags): Reviewing {
  return {
    // Read anew, as it is under each repository's file.
    get settings() {
      return loadSettings(flags);
    },
    atBench: ({ repository, store, revisions, changeName, oversight, govern }, work) =>
      atDeskIn(
        { repository, openStore: async () => store, settingsOf: (config) => govern(() => loadSettings(flags, config)) },
        revisions,
        (pinned) =>
          work(
            benchAt(pinned, changeName, (desk, request) =>
              reviewAndStore(desk, { ...request, oversight, report() {}, startedAt: performance.now() }),
            ),
          ),
      ),
  };
}
