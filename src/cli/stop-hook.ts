import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { parseJsonc } from '../config/jsonc.ts';
import { digest } from '../domain/digest.ts';
import { messageOf } from '../domain/errors.ts';
import { answerStop, type StopAnswer, stopEvent } from '../mcp/stop-hook.ts';
import { guardChange } from './guard.ts';
import { EXIT, type GlobalOptions, printJson } from './output.ts';
import { pinRequestOf, type RevisionFlags } from './revisions.ts';

type Options = GlobalOptions & RevisionFlags;

/** Always exits 0. To an agent, our "could not run" would be an order to go on, and it would come again at every stop. */
export async function run(options: Options, operand?: string): Promise<number> {
  const failed = (error: unknown) => ({ systemMessage: `Counterproof's guard could not run: ${messageOf(error)}` });
  printJson(await answer(options, operand).catch(failed));
  return EXIT.ok;
}

async function answer(options: Options, operand?: string): Promise<StopAnswer> {
  const event = stopEvent.parse(parseJsonc(process.stdin.isTTY ? '' : await text(process.stdin)));
  const { repository, pinned, result } = await guardChange(options.C ?? event.cwd, pinRequestOf(options, operand));

  const file = path.join(repository.gitDir, 'counterproof', 'stop-hook');
  const occasion = digest(event.session_id, pinned.mergeBase, pinned.head);
  const told = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n') : [];
  const tellings = told.filter((one) => one === occasion).length;
  const answered = answerStop(result, { wasSentBack: event.stop_hook_active, tellings });
  if (answered.decision) {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(file, [...told.slice(-100), occasion].join('\n'));
  }
  return answered;
}
