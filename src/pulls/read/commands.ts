import { OUTCOMES } from '../../domain/outcome.ts';
import type { ForgeComment, Permission } from '../../infra/forge/forge.ts';
import { maskText } from '../../secrets/mask.ts';
import { digest } from '../../util/digest.ts';
import type { Conversation, OwnThread } from './conversation.ts';

export const VERBS = ['review', 'full', 'override', 'missed', ...OUTCOMES] as const;

/** Anyone can write a command, and each that is remembered takes room in the summary. */
const MAX_IGNORED = 200;

export interface Command {
  /** An edit that changes the verb, or the key or commit that it names, makes it another command. */
  id: string;
  /** `undefined` for a word that is no command. */
  verb?: (typeof VERBS)[number];
  /** Masked. It is a reason or a place, and never a setting. */
  text: string;
  remark: ForgeComment;
  thread?: OwnThread;
  isFromAdmin: boolean;
  /** No run has acted on it. */
  isNew: boolean;
  /** The head at which a run first failed to. */
  putOffAt?: string;
}

export const mayWrite = (permission?: Permission): boolean => permission === 'write' || permission === 'admin';

/** It can only keep a finding open. */
export const upholds = (verb: Command['verb']): boolean => verb === 'confirmed' || verb === 'unresolved';

const commandId = (remarkId: string, { gist }: { gist: string }) => `${remarkId}-${gist}`;

/** `undefined` for a remark that is no command. */
function parse(body: string): { verb: Command['verb']; text: string; gist: string } | undefined {
  const [isCommand, word = '', text = ''] = /^\/counterproof(?:\s+(\S+)(.*))?$/is.exec(body.trim()) ?? [];
  const spelled = word
    .toLowerCase()
    .replaceAll('_', '-')
    .replace(/[:,.!]$/, '');
  const [, named = ''] = /^\s*`?([0-9a-f]{6,64})\b/.exec(text) ?? [];
  const gist = digest(spelled, named).slice(0, 6);
  return isCommand ? { verb: VERBS.find((verb) => verb === spelled), text: text.trim(), gist } : undefined;
}

/** Whoever wrote them. */
export const commandIdsIn = ({ remarks }: Conversation): string[] =>
  remarks.flatMap(({ remark, id }) => {
    const parsed = parse(remark.body);
    return parsed ? commandId(id, parsed) : [];
  });

/**
 * Those of people with write permission, oldest first. Anyone else's get no answer, so that nobody can make us talk,
 * and stay `ignored` when their writer gets the permission. `permissionOf` gives `undefined` where it cannot be told.
 */
export async function readCommands(
  { remarks, summary, answers }: Conversation,
  permissionOf: (login: string) => Promise<Permission | undefined>,
): Promise<{ commands: Command[]; ignored: string[] }> {
  const answered = answers.flatMap(({ command, putOffAt }) => (putOffAt ? [] : command));
  const handled = new Set([...(summary?.record.heard ?? []), ...answered]);
  const [commands, ignored]: [Command[], string[]] = [[], []];
  for (const { remark, id: remarkId, thread } of remarks) {
    const parsed = parse(remark.body);
    if (!parsed) continue;
    const id = commandId(remarkId, parsed);
    const permission = summary?.record.ignored.includes(id) ? 'none' : await permissionOf(remark.author);
    // What someone said while they could write still stands after they have left.
    if (!mayWrite(permission) && !(summary?.isSigned && summary.record.heard.includes(id))) {
      if (permission) ignored.push(id);
      continue;
    }
    commands.push({
      ...{ id, remark, thread, verb: parsed.verb },
      text: await maskText(parsed.text),
      isFromAdmin: permission === 'admin',
      isNew: !handled.has(id),
      putOffAt: answers.find(({ command }) => command === id)?.putOffAt,
    });
  }
  return { commands, ignored: ignored.slice(0, MAX_IGNORED) };
}
