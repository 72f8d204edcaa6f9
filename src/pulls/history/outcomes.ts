// A pull request's marks and misses, as the records that `mark` and `missed` make.
import type { Mark, Miss } from '../../domain/mark.ts';
import type { MissReport } from '../../domain/pull.ts';
import { fetchIfServed } from '../../infra/git/remote/fetch-refs.ts';
import { reopenChange } from '../../review/evidence/masking.ts';
import { citeMiss } from '../../review/evidence/miss.ts';
import { count, oneLine, showPath } from '../../util/text.ts';
import type { PinnedChange, PullRequestHost } from '../host.ts';
import { commandIdsIn, readCommands } from '../read/commands.ts';
import { isSameLogin } from '../read/conversation.ts';
import { type Directives, directivesOf } from '../read/directives.ts';
import { fetchPull, nameOf } from '../read/pinning.ts';
import { loadPullRequest } from '../read/view.ts';
import { postersOn } from './posters.ts';

/** It fetches the commits that they speak of, and says why any command gave no record. */
export async function outcomesOf(host: PullRequestHost, number: number): Promise<(Mark | Miss)[]> {
  const { trusted, doubted } = await postersOn(host.forge, number);
  const view = await loadPullRequest({ ...host, notice() {} }, number, false, trusted);
  const { pull, conversation, logins } = view;
  // The poster checked who may write, which this token may be unable to. Only those who may write can edit its word.
  const summary = conversation.summary && { ...conversation.summary, isSigned: true };
  const { commands } = await readCommands({ ...conversation, summary }, view.permissionOf);
  const ignored = commandIdsIn(conversation).length - commands.length;
  if (ignored > 0)
    host.notice(`Left out ${count(ignored, 'command')} of people who are not known to have write permission.`);
  for (const login of doubted.filter((one) => !logins.some((ours) => isSameLogin(one, ours))))
    host.notice(
      `Left out the findings that ${oneLine(login)} posted: that account is not known to have write permission.`,
    );
  if (!summary) host.notice('No review by Counterproof was found on this pull request.');
  return host.withChange(await fetchPull(host.repository, pull, { conversation }), nameOf(pull), (change) => {
    const directives = directivesOf(commands, { pull, conversation, ...change.settings.pullRequests });
    for (const { command, why } of directives.refused) host.notice(`Left out ${oneLine(command.remark.url)}: ${why}`);
    if (directives.marks.length + directives.missed.length === 0)
      host.notice('No comment of a maintainer marks a finding or reports a miss, as "/counterproof confirmed" would.');
    return recordsOf(directives, host, change);
  });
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
