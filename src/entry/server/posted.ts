// A forge's list of reviews can lag behind one that was just posted, and the next job must not post its twin.
import { queueKeyOf, type ReviewJob } from '../../domain/job.ts';
import type { PullRequest } from '../../infra/forge/forge.ts';
import type { ServerStore } from '../../infra/store/server/server.ts';

/** After that, only the forge says what is on a pull request. */
const TRUSTED_MS = 600_000;

const nameOf = (job: ReviewJob) => `posted ${queueKeyOf(job)}`;

export const notePosted = (store: ServerStore, job: ReviewJob, head: string, baseBranch: string): Promise<void> =>
  store.setValue(nameOf(job), JSON.stringify({ head, baseBranch, at: Date.now() }));

/** A note that no longer fits is dropped, since this job may take that verdict down. */
export async function wasJustPosted(store: ServerStore, job: ReviewJob, pull: PullRequest): Promise<boolean> {
  const note = await store.value(nameOf(job));
  if (!note) return false;
  const { head, baseBranch, at } = JSON.parse(note);
  const fits = pull.state === 'open' && head === pull.head && baseBranch === pull.baseBranch;
  if (fits && Date.now() - at < TRUSTED_MS) return true;
  await store.dropValue(nameOf(job));
  return false;
}
