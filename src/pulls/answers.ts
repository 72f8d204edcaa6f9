// We answer a command only to refuse it, or to put an override on record.
import type { Override } from '../domain/pull.ts';
import { overrideNote } from '../report/pull-summary.ts';
import { short } from '../report/wording.ts';
import type { Command } from './commands.ts';
import { marker } from './markers.ts';
import type { Orders } from './orders.ts';
import type { AnswerRecord } from './records.ts';
import { persist } from './sending.ts';
import type { Visit } from './visit.ts';

async function answer({ host, pull }: Visit, command: Command, text: string, passes?: AnswerRecord['passes']) {
  const hidden = marker('answer', { format: 1, command: command.id, passes } satisfies AnswerRecord);
  await persist(
    () => host.forge.comment(pull.number, `${text}\n\n${hidden}`),
    async () => (await host.forge.comments(pull.number)).find(({ body }) => body.includes(hidden)),
  );
}

export const refuse = (visit: Visit, command: Command, why: string): Promise<void> =>
  answer(visit, command, `[This command](<${command.remark.url}>) was not carried out. ${why}`);

/** `applied` is the override that passes the head, if one does. */
export async function answerCommands(visit: Visit, { refused, override }: Orders, applied?: Override): Promise<void> {
  for (const { command, why } of refused) await refuse(visit, command, why);
  if (!override?.command.isNew) return;
  const { head, baseBranch } = visit.pull;
  const { command } = override;
  const why = 'An override passes only a review that could not be completed. A finding has to be fixed or marked.';
  if (applied) await answer(visit, command, `\`${short(head)}\`: ${overrideNote(applied)}`, { head, baseBranch });
  else await refuse(visit, command, why);
}
