// A pull request's marks and misses, as the records that `mark` and `missed` make.
import type { Mark, Miss } from '../domain/mark.ts';
import type { MissReport } from '../domain/pull.ts';
import { showPath } from '../domain/text.ts';
import { reopenChange } from '../evidence/masking.ts';
import { citeMiss } from '../evidence/miss.ts';
import { fetchIfServed } from '../git/fetch-refs.ts';
import type { Bench, Host } from './host.ts';
import { type Orders, ordersOf } from './orders.ts';
import { fetchPull, nameOf } from './pinning.ts';
import { visit } from './visit.ts';

/** It fetches the commits that they speak of. */
export async function outcomesOf(host: Host, number: number): Promise<(Mark | Miss)[]> {
  const { pull, conversation, commands } = await visit(host, number, false);
  return host.atBench(await fetchPull(host.repository, pull, conversation), nameOf(pull), (bench) =>
    recordsOf(ordersOf(commands, { pull, conversation, ...bench.settings.pullRequests }), host, bench),
  );
}

export async function recordsOf({ marks, missed }: Orders, host: Host, bench: Bench): Promise<(Mark | Miss)[]> {
  await fetchIfServed(
    host.repository,
    [...marks, ...missed].flatMap(({ head }) => head ?? []),
  );
  return [...marks, ...(await Promise.all(missed.map((report) => missOf(report, host, bench)))).flat()];
}

async function missOf({ head: seen, ...report }: MissReport, host: Host, { objects, pin }: Bench): Promise<Miss[]> {
  const head = seen ?? pin.head;
  const change = await reopenChange(objects, { mergeBase: pin.mergeBase, head });
  const source = await change?.head.read(report.path);
  if (source && (source.form !== 'text' || report.endLine <= source.lines.length))
    return [{ ...report, outcome: 'missed', head, ...(await citeMiss(source, report, report.text, change)) }];
  host.notice(`Left out a miss that ${report.by} reported: ${showPath(report.path)} has no line ${report.endLine}.`);
  return [];
}
