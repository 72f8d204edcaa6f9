// A pull request's marks and misses, as the records that `mark` and `missed` make.
import type { Mark, Miss } from '../../domain/mark.ts';
import type { MissReport } from '../../domain/pull.ts';
import { fetchIfServed } from '../../infra/git/fetch-refs.ts';
import { reopenChange } from '../../review/evidence/masking.ts';
import { citeMiss } from '../../review/evidence/miss.ts';
import { showPath } from '../../util/text.ts';
import type { PinnedChange, PullRequestHost } from '../host.ts';
import { type Directives, directivesOf } from '../read/directives.ts';
import { fetchPull, nameOf } from '../read/pinning.ts';
import { loadPullRequest } from '../read/view.ts';

/** It fetches the commits that they speak of. */
export async function outcomesOf(host: PullRequestHost, number: number): Promise<(Mark | Miss)[]> {
  const { pull, conversation, commands } = await loadPullRequest(host, number, false);
  return host.withChange(await fetchPull(host.repository, pull, conversation), nameOf(pull), (change) =>
    recordsOf(directivesOf(commands, { pull, conversation, ...change.settings.pullRequests }), host, change),
  );
}

export async function recordsOf(
  { marks, missed }: Directives,
  host: PullRequestHost,
  change: PinnedChange,
): Promise<(Mark | Miss)[]> {
  await fetchIfServed(
    host.repository,
    [...marks, ...missed].flatMap(({ head }) => head ?? []),
  );
  return [...marks, ...(await Promise.all(missed.map((report) => missOf(report, host, change)))).flat()];
}

async function missOf(
  { head: seen, ...report }: MissReport,
  host: PullRequestHost,
  { objects, pin }: PinnedChange,
): Promise<Miss[]> {
  const head = seen ?? pin.head;
  const change = await reopenChange(objects, { mergeBase: pin.mergeBase, head });
  const source = await change?.head.read(report.path);
  if (source && (source.form !== 'text' || report.endLine <= source.lines.length))
    return [{ ...report, outcome: 'missed', head, ...(await citeMiss(source, report, report.text, change)) }];
  host.notice(`Left out a miss that ${report.by} reported: ${showPath(report.path)} has no line ${report.endLine}.`);
  return [];
}
