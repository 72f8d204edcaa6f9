// What a repository's pull requests share on a server.

import type { Mark } from '../../domain/mark.ts';
import type { ServerStore } from '../../infra/store/server/server.ts';
import { withdrawalOf } from '../../pulls/history/sharing.ts';
import type { FactExchange, PinnedChange, PullRequestHost } from '../../pulls/host.ts';
import { directivesOf } from '../../pulls/read/directives.ts';
import { numberIn } from '../../pulls/read/pinning.ts';
import { loadPullRequest } from '../../pulls/read/view.ts';
import { groupBy } from '../../util/collections.ts';

export const sharedIn = (server: ServerStore, repository: string): FactExchange => ({
  read: async () => ({
    facts: await server.storeOf(repository).facts.all(),
    marks: await server.pullMarks(repository),
  }),
  async add({ facts, marks }) {
    await server.storeOf(repository).facts.add(facts);
    for (const fact of facts) if (fact.kind === 'withdrawal') await server.dropPullMark(repository, fact.mark);
    for (const mark of marks) if (mark.pull !== undefined) await server.addPullMark(repository, mark.pull, mark);
    return true;
  },
});

/**
 * Earlier releases kept a comment's mark for the trends alone, even once the comment was deleted. So the forge is asked
 * about each, once, when a change touches its file.
 */
export async function adoptEarlierMarks(
  server: ServerStore,
  repository: string,
  host: PullRequestHost,
  change: PinnedChange,
): Promise<Mark[]> {
  const store = server.storeOf(repository);
  const settled = new Set((await server.pullMarks(repository)).map(({ id }) => id));
  const earlier = (await store.marks()).filter(({ id, pull }) => pull === undefined && !settled.has(id));
  if (earlier.length === 0) return [];
  for (const fact of await store.facts.all()) if (fact.kind === 'withdrawal') settled.add(fact.mark);
  const changes = await change.objects.changes(change.pin.mergeBase, change.pin.head);
  const paths = new Set(changes.flatMap(({ path, before }) => [path, before?.path]));
  const marks: Mark[] = [];
  for (const mark of earlier.filter(({ id, finding }) => !settled.has(id) && paths.has(finding.path))) {
    const number = numberIn((await store.findReceipt(mark.receiptId))?.headName);
    if (number) marks.push({ ...mark, pull: number });
  }
  const adopted: Mark[] = [];
  for (const [number = 0, made] of groupBy(marks, ({ pull }) => pull)) {
    const { pull, conversation, commands } = await loadPullRequest(host, number, true);
    const { marks: current } = directivesOf(commands, { pull, conversation, ...change.settings.pullRequests });
    const deleted = made.filter(({ id }) => !current.some((one) => one.id === id));
    await host.shared.add({ facts: deleted.map(withdrawalOf), marks: current });
    adopted.push(...current);
  }
  return adopted;
}
