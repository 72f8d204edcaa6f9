import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { digest } from '../domain/digest.ts';
import { messageOf } from '../domain/errors.ts';
import { ObjectStore } from '../git/objects.ts';
import { pin } from '../git/pin.ts';
import { openRepository } from '../git/repository.ts';
import { guard } from '../guard/guard.ts';
import { answerStop, readStopEvent, type StopAnswer } from '../mcp/stop-hook.ts';
import { advanceWatch } from '../mcp/watch.ts';
import { EXIT, type GlobalOptions, printJson } from './output.ts';
import { pinRequestOf, type RevisionFlags } from './revisions.ts';
import { tuneForShortRuns } from './tuning.ts';

type Options = GlobalOptions & RevisionFlags;

/** Always exits 0. To an agent, our "could not run" would be an order to go on, and it would come again at every stop. */
export async function run(options: Options, operand?: string): Promise<number> {
  const failed = (error: unknown) => ({ systemMessage: `Counterproof's guard could not run: ${messageOf(error)}` });
  printJson(await answer(options, operand).catch(failed));
  return EXIT.ok;
}

async function answer(options: Options, operand?: string): Promise<StopAnswer> {
  const event = readStopEvent(process.stdin.isTTY ? '' : await text(process.stdin));
  const request = pinRequestOf(options, operand);
  const repository = await openRepository(options.C ?? event.cwd ?? process.cwd());
  tuneForShortRuns();
  const watch = request.base || request.head ? undefined : await advanceWatch(repository, event.session_id);
  const pinned = await pin(repository, { ...request, base: watch?.sound ?? request.base });
  const objects = new ObjectStore(repository);
  const result = await guard(objects, pinned.mergeBase, pinned.head).finally(() => objects.close());

  const file = path.join(repository.gitDir, 'counterproof', 'stop-hook');
  const occasion = digest(event.session_id, pinned.mergeBase, pinned.head);
  const told = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n') : [];
  const tellings = told.filter((one) => one === occasion).length;
  const answered = answerStop(result, { wasSentBack: event.stop_hook_active, tellings, base: watch?.sound });
  if (answered.decision) {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(file, [...told.slice(-100), occasion].join('\n'));
  } else if (answered.systemMessage) watch?.personWasTold();
  return answered;
}
