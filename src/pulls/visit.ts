// One look at a pull request: its facts, what has been said on it, and what maintainers have asked.
import { memoize } from '../domain/collections.ts';
import type { Mark } from '../domain/mark.ts';
import { Forbidden, type Permission, type PullRequest } from '../forge/forge.ts';
import { type Command, readCommands } from './commands.ts';
import { type Conversation, readConversation } from './conversation.ts';
import type { Host } from './host.ts';
import type { Seal } from './markers.ts';

/** Where we only read, what a workflow posted is ours too. */
const WORKFLOW_LOGINS = { github: 'github-actions[bot]', gitea: 'gitea-actions' };

export interface Visit {
  host: Host;
  pull: PullRequest;
  seal: Seal;
  /** The first is the one that we write as. */
  logins: string[];
  conversation: Conversation;
  /** `undefined` where the token may not ask. */
  permissionOf(login: string): Promise<Permission | undefined>;
  commands: Command[];
  /** The ids of the commands of people who could not write. */
  ignored: string[];
  /** The host's own. */
  marks: Mark[];
  /** This run has put a verdict into the check. */
  hasSetVerdict?: boolean;
}

export async function visit(host: Host, number: number, isPosting: boolean): Promise<Visit> {
  const { forge } = host;
  const [pull, self] = await Promise.all([forge.pull(number), isPosting ? forge.self() : forge.self().catch(() => '')]);
  const logins = (isPosting ? [self] : [self, WORKFLOW_LOGINS[forge.kind]]).filter(Boolean);
  const seal = { secret: host.stateSecret, scope: `${host.slug.toLowerCase()}#${number}` };
  const conversation = await readConversation(forge, number, logins, seal);
  const permissionOf = memoize((login: string) =>
    forge.permissionOf(login).catch((error) => {
      // Otherwise anyone's comment could stop every review.
      if (!(error instanceof Forbidden)) throw error;
      host.notice(
        `Note: what ${login} wrote is ignored, because this token may not ask who can write: ${error.message}`,
      );
      return undefined;
    }),
  );
  return {
    host,
    pull,
    seal,
    logins,
    conversation,
    permissionOf,
    ...(await readCommands(conversation, permissionOf)),
    marks: (await host.marksOn?.(number)) ?? [],
  };
}

/** Whether our summary speaks of this head on this base. */
export const isSummaryCurrent = ({ pull, conversation: { summary } }: Pick<Visit, 'pull' | 'conversation'>): boolean =>
  summary?.record.head === pull.head && summary.record.baseBranch === pull.baseBranch;

/** The ids of what a summary that is written now has acted on. */
export const heardIn = ({ commands, marks }: Visit): string[] => [...commands, ...marks].map(({ id }) => id);

/** Whether a command has been written or deleted, or a mark made, since our summary. */
export function hasNews(visit: Visit): boolean {
  const [now, before] = [heardIn(visit), visit.conversation.summary?.record.heard ?? []];
  return (
    visit.commands.some(({ isNew }) => isNew) ||
    visit.marks.some(({ id }) => !before.includes(id)) ||
    before.some((id) => !now.includes(id))
  );
}
