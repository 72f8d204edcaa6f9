import type { Records } from '../recheck/hindsight.ts';
import type { Store } from '../store/store.ts';

export async function recordsIn(store: Store): Promise<Records> {
  const [rechecks, reviews, marks, misses] = await Promise.all([
    store.rechecks.list(),
    store.reviews(),
    store.marks(),
    store.misses(),
  ]);
  return { rechecks, reviews, marks, misses };
}
