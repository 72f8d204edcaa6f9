import { isSerious } from '../domain/finding.ts';
import { CHECK_NAME } from '../domain/pull.ts';
import { showPath } from '../domain/text.ts';
import { barAfterFindings, barOfAnotherChange, type Footing } from '../recheck/footing.ts';
import type { Asked } from '../recheck/round.ts';
import { mayWrite } from './commands.ts';
import { isSameLogin } from './conversation.ts';
import type { Bench } from './host.ts';
import type { Orders } from './orders.ts';
import { pageText } from './page-text.ts';
import { findingsOf, postedLedger, unpostedIn } from './prior.ts';
import type { SummaryRecord } from './records.ts';
import { openAt } from './sharing.ts';
import { standingFindings } from './standing.ts';
import { blocks } from './tracked.ts';
import { hasNews, type Visit } from './visit.ts';

/** What recheck may stand on. A maintainer's command needs the reviewer, and so does a review or a P0 or P1 that the summary lacks. */
export async function trustedRecord(visit: Visit, bench: Bench, orders: Orders): Promise<SummaryRecord | undefined> {
  const { conversation, pull } = visit;
  if (!bench.classifier || !postedLedger(conversation, pull) || hasNews(visit)) return undefined;
  if (unpostedIn(conversation).length > 0) return undefined;
  const record = conversation.summary?.record;
  const [latest = record?.review.id] = (await bench.stored()).prior.receiptIds;
  if (latest !== record?.review.id) return undefined;
  const posted = new Set(findingsOf(conversation).flatMap((one) => (blocks(one) ? one.finding.key : [])));
  const open = await openAt(visit, bench, orders);
  return open.filter(isSerious).every(({ key }) => posted.has(key)) ? record : undefined;
}

export async function repairIn(
  visit: Visit,
  { objects, pin }: Bench,
  orders: Orders,
  { review, rounds }: SummaryRecord,
): Promise<{ footing: Footing; asked: Omit<Asked, 'startedAt'> } | undefined> {
  if (review.head === pin.head) return undefined;
  if (review.verdict === 'incomplete' || !(await objects.holds(review.head))) return undefined;
  const footing = {
    ...{ approved: review, follows: rounds.map(({ id }) => id), redGates: [], notes: [], notesUnderWay: [] },
    bar: await barOfAnotherChange(objects, review, pin),
  };

  const findings = standingFindings(visit, orders).open.filter(isSerious);
  if (review.verdict === 'request_changes' || findings.length > 0) {
    const bar = footing.bar ?? barAfterFindings(review, findings, rounds);
    const response = await repliesTo(visit, new Set(findings.map(({ key }) => key)));
    return { footing: { ...footing, review, findings, bar }, asked: { response } };
  }
  const checks = await visit.host.forge.checks(review.head);
  const failed = checks.filter(({ name, outcome }) => outcome === 'failed' && !name.startsWith(CHECK_NAME));
  if (failed.length === 0) return undefined;
  const [check, log] = [failed.map(({ name }) => name).join(', '), failed.map(({ text }) => text).join('\n\n')];
  return { footing: { ...footing, findings }, asked: { failure: { check, log: log.trim() || undefined } } };
}

/** What the author and the maintainers wrote under these findings. A passer-by gets no say. */
async function repliesTo(
  { pull, conversation, permissionOf }: Visit,
  keys: ReadonlySet<string>,
): Promise<string | undefined> {
  const hasSay = async (login: string) => isSameLogin(login, pull.author) || mayWrite(await permissionOf(login));
  const replies: string[] = [];
  for (const { remark, thread } of conversation.remarks) {
    const finding = thread?.record.tracked.finding;
    if (finding && keys.has(finding.key) && (await hasSay(remark.author)))
      replies.push(
        `On "${finding.title}" in ${showPath(finding.path)}, ${remark.author} wrote:\n${pageText(remark.body)}`,
      );
  }
  return replies.join('\n\n') || undefined;
}
