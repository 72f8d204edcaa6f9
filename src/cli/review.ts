import { CannotRun } from '../domain/errors.ts';
import { HOW_TO_NAME_A_MODEL } from '../domain/model-name.ts';
import type { Verdict } from '../domain/receipt.ts';
import { ObjectStore } from '../git/objects.ts';
import { pin } from '../git/pin.ts';
import { commitMessages, openRepository } from '../git/repository.ts';
import { review } from '../review/review.ts';
import { openLocalStore } from '../store/sqlite.ts';
import { readBaseConfig, workingCopyNotice } from './base-config.ts';
import { chosenFormat, EXIT, type Format, type GlobalOptions, notice, printReceipt } from './output.ts';
import { ProgressDisplay } from './progress.ts';
import { connectModels, loadSettings, type SettingFlags } from './settings.ts';

interface Options extends GlobalOptions, SettingFlags {
  base?: string;
  head?: string;
  staged?: boolean;
  worktree?: boolean;
  intent?: string;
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
  const format = chosenFormat(options);
  const repository = await openRepository(options.C ?? process.cwd());
  const snapshot = options.staged ? 'staged' : options.worktree ? 'worktree' : undefined;
  const pinned = await pin(repository, { base: options.base, head: options.head, snapshot });
  const objects = new ObjectStore(repository);
  const [config, messages] = await Promise.all([
    readBaseConfig(objects, pinned.base, pinned.baseName),
    commitMessages(repository, pinned.mergeBase, pinned.head, MOST_COMMIT_MESSAGES),
  ]);
  const staleConfig = workingCopyNotice(repository, config);
  if (staleConfig) notice(staleConfig);
  const settings = loadSettings(options, config);
  const models = await connectModels(settings);
  const store = await openLocalStore(repository.commonDir);

  const progress = new ProgressDisplay();
  const intent = [options.intent, ...messages].filter(Boolean).join('\n\n');
  const request = { pin: pinned, objects, settings, models, intent, store, report: progress.report, startedAt };
  const { receipt, refusal } = await review(request).finally(() => {
    progress.stop();
    objects.close();
    return store.close();
  });

  if (refusal) {
    const hasResults = receipt.findings.length > 0 || receipt.coverage.reviewedBytes > 0;
    throw new CannotRun(refusal + (hasResults ? `. What was found so far: counterproof show ${receipt.id}` : ''));
  }
  printReceipt(receipt, format);
  // The other formats say this themselves.
  if (receipt.model === null && (format === 'json' || format === 'sarif')) notice(HOW_TO_NAME_A_MODEL);
  return EXITS[receipt.verdict];
}
