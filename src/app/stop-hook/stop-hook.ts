import { guard } from '../../guard/index.ts';
import { ObjectStore } from '../../infra/git/objects.ts';
import { type PinRequest, pin } from '../../infra/git/pin.ts';
import { openRepository, type Repository } from '../../infra/git/repository.ts';
import { digest } from '../../util/digest.ts';
import { messageOf } from '../../util/errors.ts';
import { withOmissions } from '../guard.ts';
import type { RevisionOptions } from '../options.ts';
import { pinRequestOf } from '../review/revisions.ts';
import { answerStop, joinAnswers, readStopEvent, type StopAnswer, type StopEvent } from './answer.ts';
import { StopHookLog } from './log.ts';
import { advanceWatch } from './watch.ts';

export const failed = (error: unknown): StopAnswer => ({
  systemMessage: `Counterproof's guard could not run: ${messageOf(error)}`,
});

/** `input` is the agent's event. */
export async function guardStop(options: RevisionOptions, input: string): Promise<StopAnswer> {
  const event = readStopEvent(input);
  const request = pinRequestOf(options);
  const repository = await openRepository(options.cwd ?? event.cwd ?? process.cwd());
  // An event names the folder that the agent's shell was last in. Flags name one repository, or its revisions.
  const around = options.cwd || request.base || request.head ? [] : await superprojectsOf(repository);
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
  const told = new StopHookLog(repository, event.session_id);
  if (!event.stop_hook_active) told.beginTurn();
  const watch = request.base || request.head ? undefined : await advanceWatch(repository, event.session_id);
  const pinned = await pin(repository, { ...request, base: watch?.sound ?? request.base });
  const objects = new ObjectStore(repository);
  const result = await guard(objects, pinned.mergeBase, pinned.head).finally(() => objects.close());

  const occasion = digest(event.session_id, pinned.mergeBase, pinned.head);
  const { wasSentBack } = told;
  const answered = answerStop(withOmissions(result, pinned), {
    wasSentBack,
    timesBlocked: told.timesOf(occasion),
    base: watch?.sound,
  });
  if (answered.decision) told.add(occasion);
  else if (answered.systemMessage) watch?.personWasTold();
  return answered;
}
