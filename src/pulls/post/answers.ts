// We answer a command only to refuse it, to say why it waits, or to put an override on record.
import type { Override } from '../../domain/pull.ts';
import { inline } from '../../report/markdown-text.ts';
import { overrideNote } from '../../report/pulls/summary.ts';
import { short } from '../../report/wording.ts';
import { clip } from '../../util/text.ts';
import type { Command } from '../read/commands.ts';
import type { Directives } from '../read/directives.ts';
import type { PullRequestView } from '../read/view.ts';
import { marker } from '../state/markers.ts';
import type { AnswerRecord } from '../state/records.ts';
import { sendComment } from './sending.ts';

async function answer({ host, pull }: PullRequestView, command: Command, text: string, more?: Partial<AnswerRecord>) {
  const hidden = marker('answer', { format: 1, command: command.id, ...more } satisfies AnswerRecord);
  await sendComment(host.forge, pull.number, text, hidden);
}

export const refuse = (view: PullRequestView, command: Command, why: string): Promise<void> =>
  answer(view, command, `[This command](<${command.remark.url}>) was not carried out. ${why}`);

/** `applied` is the override that passes the head, if one does. */
export async function answerCommands(
  view: PullRequestView,
  { refused, override }: Directives,
  applied?: Override,
): Promise<void> {
  for (const { command, why } of refused) await refuse(view, command, why);
  if (!override?.command.isNew) return;
  const { command, passes } = override;
  const why = 'An override passes only a review that could not be completed. A finding has to be fixed or marked.';
  if (applied) await answer(view, command, `\`${short(view.pull.head)}\`: ${overrideNote(applied)}`, { passes });
  else await refuse(view, command, why);
}

/** Says once why a command still waits. `why` is plain text. */
export async function putOff(view: PullRequestView, commands: Command[], why: string): Promise<void> {
  for (const command of commands.filter(({ isNew, putOffAt }) => isNew && !putOffAt)) {
    const text = `[This command](<${command.remark.url}>) waits for the next run, since this one failed: ${inline(clip(why, 1000))}`;
    await answer(view, command, text, { putOffAt: view.pull.head });
  }
}
