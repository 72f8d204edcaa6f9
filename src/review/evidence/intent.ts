// What the author says that a change is for.
import { changesOfEach } from '../../infra/git/bulk-diff.ts';
import { commitMessages } from '../../infra/git/repository.ts';
import { once } from '../../util/collections.ts';
import { clip } from '../../util/text.ts';
import type { Change } from './change.ts';

const MAX_COMMITS = 20;

/** Masked. Where not every commit's message fits, it has those of the commits that changed `paths`. */
export type IntentFor = (paths: readonly string[], maxBytes: number) => Promise<string>;

export const commitsOf = ({ objects, base, head }: Change) =>
  commitMessages(objects.repository, base.id, head.id, MAX_COMMITS);

export async function intentOf(change: Change, description: string, asked = commitsOf(change)): Promise<IntentFor> {
  const [{ objects, mask }, commits] = [change, await asked];
  const texts = [description, ...commits.map(({ message }) => message)];
  // As one text, since one message may name a secret that another repeats.
  const lines = (await mask(texts.join('\n'))).split('\n');
  const [own, ...messages] = texts.map((text) => lines.splice(0, text.split('\n').length).join('\n'));
  const told = (some: string[]) => [own, ...some].filter(Boolean).join('\n\n');
  const whole = told(messages);
  const changes = once(() =>
    changesOfEach(
      objects,
      commits.map(({ id }) => [`${id}^`, id]),
    ),
  );
  return async (paths, maxBytes) => {
    if (whole.length <= maxBytes) return whole;
    const changed = await changes();
    const bearing = messages.filter((_, at) => changed[at]?.some(({ path }) => paths.includes(path)) ?? true);
    return clip(told(bearing), maxBytes);
  };
}
