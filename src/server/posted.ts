// A forge's list of reviews can lag behind one that was just posted, and the next job must not post its twin.
import { laneOf, type Wish } from '../domain/wish.ts';
import type { PullRequest } from '../forge/forge.ts';
import type { ServerStore } from '../store/server.ts';

/** After that, only the forge says what is on a pull request. */
const TRUSTED_MS = 600_000;

const nameOf = (wish: Wish) => `posted ${laneOf(wish)}`;

export const notePosted = (store: ServerStore, wish: Wish, head: string, baseBranch: string): Promise<void> =>
  store.setValue(nameOf(wish), JSON.stringify({ head, baseBranch, at: Date.now() }));

/** A note that no longer fits is dropped, since this job may take that verdict down. */
export async function wasJustPosted(store: ServerStore, wish: Wish, pull: PullRequest): Promise<boolean> {
  const note = await store.value(nameOf(wish));
  if (!note) return false;
  const { head, baseBranch, at } = JSON.parse(note);
  const fits = pull.state === 'open' && head === pull.head && baseBranch === pull.baseBranch;
  if (fits && Date.now() - at < TRUSTED_MS) return true;
  await store.dropValue(nameOf(wish));
  return false;
}
