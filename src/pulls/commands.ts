import { OUTCOMES } from '../domain/outcome.ts';
import type { Forge, Permission, Remark } from '../forge/forge.ts';
import { maskText } from '../secrets/mask.ts';
import type { Conversation, OwnThread } from './conversation.ts';

export const VERBS = ['review', 'full', 'override', 'missed', ...OUTCOMES] as const;

export interface Command {
  id: string;
  /** `undefined` for a word that is no command. */
  verb?: (typeof VERBS)[number];
  /** Masked. It is a reason or a place, and never a setting. */
  text: string;
  remark: Remark;
  thread?: OwnThread;
  isFromAdmin: boolean;
  /** No run has acted on it. */
  isNew: boolean;
}

export const mayWrite = (permission: Permission): boolean => permission === 'write' || permission === 'admin';

/** Those of people with write permission, oldest first. Anyone else's get no answer, so that nobody can make us talk. */
export async function readCommands(
  { remarks, summary, answers }: Conversation,
  permissionOf: Forge['permissionOf'],
): Promise<Command[]> {
  const heard = new Set([...(summary?.record.heard ?? []), ...answers.map(({ command }) => command)]);
  const commands: Command[] = [];
  for (const { remark, id, thread } of remarks) {
    const [isCommand, word = '', text = ''] = /^\/counterproof(?:\s+(\S+)(.*))?$/is.exec(remark.body.trim()) ?? [];
    if (!isCommand) continue;
    const permission = await permissionOf(remark.author);
    // What someone said while they could write still stands after they have left.
    if (!mayWrite(permission) && !(summary?.isSigned && summary.record.heard.includes(id))) continue;
    const spelled = word
      .toLowerCase()
      .replaceAll('_', '-')
      .replace(/[:,.!]$/, '');
    commands.push({
      ...{ id, remark, thread },
      verb: VERBS.find((verb) => verb === spelled),
      text: await maskText(text.trim()),
      isFromAdmin: permission === 'admin',
      isNew: !heard.has(id),
    });
  }
  return commands;
}
