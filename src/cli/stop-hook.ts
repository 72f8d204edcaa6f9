import { text } from 'node:stream/consumers';
import { digest } from '../domain/digest.ts';
import { messageOf } from '../domain/errors.ts';
import { ObjectStore } from '../git/objects.ts';
import { type PinRequest, pin } from '../git/pin.ts';
import { openRepository, type Repository } from '../git/repository.ts';
import { guard } from '../guard/index.ts';
import { answerStop, joinAnswers, readStopEvent, type StopAnswer, type StopEvent } from '../mcp/stop-hook.ts';
import { Tellings } from '../mcp/tellings.ts';
import { advanceWatch } from '../mcp/watch.ts';
import { EXIT, type GlobalOptions, printJson } from './output.ts';
import { pinRequestOf, type RevisionFlags } from './revisions.ts';
import { tuneForShortRuns } from './tuning.ts';

type Options = GlobalOptions & RevisionFlags;

const failed = (error: unknown) => ({ systemMessage: `Counterproof's guard could not run: ${messageOf(error)}` });

/** Always exits 0. To an agent, our "could not run" would be an order to go on, and it would come again at every stop. */
export async function run(options: Options, operand?: string): Promise<number> {
  printJson(await answer(options, operand).catch(failed));
  return EXIT.ok;
}

async function answer(options: Options, operand?: string): Promise<StopAnswer> {
  const event = readStopEvent(process.stdin.isTTY ? '' : await text(process.stdin));
  const request = pinRequestOf(options, operand);
  const repository = await openRepository(options.C ?? event.cwd ?? process.cwd());
  tuneForShortRuns();
  // An event names the folder that the agent's shell was last in. Flags name one repository, or its revisions.
  const around = options.C || request.base || request.head ? [] : await superprojectsOf(repository);
  if (around.length === 0) return answerIn(repository, request, event);
  const answers: [string, StopAnswer][] = [];
  for (const one of [repository, ...around])
    answers.push([one.workTree ?? one.gitDir, await answerIn(one, request, event).catch(failed)]);
  return joinAnswers(answers);
}

async function superprojectsOf({ git }: Repository): Promise<Repository[]> {
  const folder = await git.ask(['rev-parse', '--show-superproject-working-tree']);
  if (!folder) return [];
  const outer = await openRepository(folder);
  return [outer, ...(await superprojectsOf(outer))];
}

async function answerIn(repository: Repository, request: PinRequest, event: StopEvent): Promise<StopAnswer> {
  const told = new Tellings(repository, event.session_id);
  if (!event.stop_hook_active) told.beginTurn();
  const watch = request.base || request.head ? undefined : await advanceWatch(repository, event.session_id);
  const pinned = await pin(repository, { ...request, base: watch?.sound ?? request.base });
  const objects = new ObjectStore(repository);
  const result = await guard(objects, pinned.mergeBase, pinned.head).finally(() => objects.close());

  const occasion = digest(event.session_id, pinned.mergeBase, pinned.head);
  const { wasSentBack } = told;
  const answered = answerStop(result, { wasSentBack, tellings: told.timesOf(occasion), base: watch?.sound });
  if (answered.decision) told.add(occasion);
  else if (answered.systemMessage) watch?.personWasTold();
  return answered;
}
