// People's words, as a prompt shows them.
import type { Message, PullDiscussion } from '../../domain/conversation.ts';
import { prompt } from '../../llm/prompts.ts';
import { clip, leadingLines, oneLine, quoted } from '../../util/text.ts';
import type { Change } from '../evidence/change.ts';

const MAX_MESSAGE_LENGTH = 4000;

/** The latest that fit. Each is masked whole, since a cut could hide a secret from the mask. */
export async function showMessages(change: Change, messages: readonly Message[], maxBytes: number): Promise<string> {
  const longest = Math.min(MAX_MESSAGE_LENGTH, maxBytes);
  const shown = await Promise.all(
    messages.map(
      async ({ author, text }) =>
        `${author === undefined ? 'You' : `The user ${oneLine(author)}`} wrote:\n${quoted(clip(await change.mask(text), longest))}`,
    ),
  );
  return leadingLines(shown.toReversed(), maxBytes).toReversed().join('\n\n');
}

/** Empty where nothing was said. */
export async function showDiscussion(change: Change, { focus, threads }: PullDiscussion, maxBytes: number) {
  const share = Math.floor(maxBytes / (threads.length + 1));
  const asked = focus && quoted(clip(await change.mask(focus), Math.max(share, 500)));
  const said = await Promise.all(
    threads.map(async ({ finding: { key, title }, messages }) => {
      const heading = `### Under the finding ${key}\n${quoted(clip(oneLine(title), 200))}`;
      return `${heading}\n\n${await showMessages(change, messages, Math.max(share, 500))}`;
    }),
  );
  const all = [
    ...(asked ? [`### A maintainer asks you to look at this first, and then at the rest as usual\n${asked}`] : []),
    ...leadingLines(said, maxBytes),
  ];
  return all.length > 0 ? prompt('discussion', { said: all.join('\n\n') }) : '';
}
