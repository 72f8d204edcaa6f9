import v8 from 'node:v8';
import { withStandInKeys } from '../agent/endpoints.ts';
import { CannotRun } from '../domain/errors.ts';
import { HOW_TO_NAME_A_MODEL } from '../domain/model-name.ts';
import type { Verdict } from '../domain/receipt.ts';
import { ObjectStore } from '../git/objects.ts';
import { pin } from '../git/pin.ts';
import { commitMessages, openRepository } from '../git/repository.ts';
import { type Reviewed, review } from '../review/review.ts';
import { openLocalStore } from '../store/sqlite.ts';
import type { Store } from '../store/store.ts';
import { readBaseConfig, workingCopyNotice } from './base-config.ts';
import { nameChange, priorState } from './history.ts';
import { chosenFormat, EXIT, type Format, type GlobalOptions, notice, printForecast, printReceipt } from './output.ts';
import { ProgressDisplay } from './progress.ts';
import { checkModels, compatibleHost, connectModels, loadSettings, type SettingFlags } from './settings.ts';

interface Options extends GlobalOptions, SettingFlags {
  base?: string;
  head?: string;
  staged?: boolean;
  worktree?: boolean;
  intent?: string;
  full?: boolean;
  dryRun?: boolean;
  format?: Format;
}

const MOST_COMMIT_MESSAGES = 20;
const EXITS: Record<Verdict, number> = {
  approve: EXIT.ok,
  request_changes: EXIT.changesRequested,
  incomplete: EXIT.noDecision,
};

export async function run(options: Options, operand?: string): Promise<number> {
  if (operand)
    throw new CannotRun(`unexpected "${operand}": name revisions with --base and --head, and a folder with -C`);
  const startedAt = performance.now();
  // V8 would optimise a grammar after a few small files, which takes longer than it saves and delays the exit.
  v8.setFlagsFromString('--wasm-tiering-budget=30000000');
  const format = chosenFormat(options);
  if (options.dryRun && format === 'sarif') throw new CannotRun('SARIF has no place for a plan: use another format');
  const repository = await openRepository(options.C ?? process.cwd());
  const snapshot = options.staged ? 'staged' : options.worktree ? 'worktree' : undefined;
  const pinned = await pin(repository, { base: options.base, head: options.head, snapshot });
  const objects = new ObjectStore(repository);
  // Git looks for renames while the settings and the store load. Whoever needs the result reports its failure.
  objects.changes(pinned.mergeBase, pinned.head).catch(() => {});
  const progress = new ProgressDisplay();
  let store: Store | undefined;
  try {
    const [config, messages, name, ...treeIds] = await Promise.all([
      readBaseConfig(objects, pinned.base, pinned.baseName),
      commitMessages(repository, pinned.mergeBase, pinned.head, MOST_COMMIT_MESSAGES),
      nameChange(repository, pinned, snapshot),
      objects.treeId(pinned.mergeBase),
      objects.treeId(pinned.head),
    ]);
    const staleConfig = workingCopyNotice(repository, config);
    if (staleConfig) notice(staleConfig);
    const settings = loadSettings(options, config);
    const env = options.dryRun ? withStandInKeys(process.env) : process.env;
    await checkModels(settings, env);

    store = await openLocalStore(repository.commonDir);
    const trees = treeIds.join('..');
    const request = {
      pin: pinned,
      objects,
      settings,
      host: compatibleHost(settings, env),
      full: options.full,
      prior: await priorState(store, repository, pinned, name, trees),
      marks: await store.marks(),
      intent: [options.intent, ...messages].filter(Boolean).join('\n\n'),
      connect: () => connectModels(settings, env),
    };
    if (options.dryRun) {
      const forecast = await (await import('../review/dry-run.ts')).forecast(request);
      progress.stop();
      printForecast(forecast, format);
      return EXIT.ok;
    }

    const reviewed = await review({
      ...request,
      savePass: store.savePass.bind(store),
      report: progress.report,
      startedAt,
    });
    const { receipt, state } = reviewed;
    await store.saveReceipt(receipt, state && { changeName: name.changeName, trees, state });
    progress.stop();
    return conclude(reviewed, format);
  } finally {
    progress.stop();
    objects.close();
    await store?.close();
  }
}

function conclude({ receipt, refusal }: Reviewed, format: Format): number {
  if (refusal) {
    const hasResults = receipt.findings.length > 0 || receipt.coverage.reviewedBytes > 0;
    throw new CannotRun(refusal + (hasResults ? `. What was found so far: counterproof show ${receipt.id}` : ''));
  }
  printReceipt(receipt, format);
  // The other formats say this themselves.
  if (receipt.model === null && (format === 'json' || format === 'sarif')) notice(HOW_TO_NAME_A_MODEL);
  return EXITS[receipt.verdict];
}
