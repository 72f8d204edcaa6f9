// The columns by which records are listed and counted, so that no page has to read every document.
import type { Kysely } from 'kysely';
import { type Finding, SEVERITIES, STATIC_PASS } from '../../domain/finding.ts';
import type { Mark, Miss } from '../../domain/mark.ts';
import type { Receipt } from '../../domain/receipt.ts';
import type { Recheck } from '../../domain/recheck.ts';
import { clip, oneLine } from '../../util/text.ts';
import type { Tables } from './tables.ts';

export type ReceiptSummary = ReturnType<typeof listingOf>;

function listingOf(receipt: Receipt) {
  const { id, createdAt, head, headName, verdict, states, mode, model, summary, coverage, findings, usage } = receipt;
  return {
    ...{ id, createdAt, head, headName, verdict, states, mode, model, usage },
    summary: clip(oneLine(summary), 200),
    lessons: receipt.lessons,
    expiringLessons: receipt.expiringLessons ?? [],
    files: coverage.files.length,
    changedBytes: coverage.changedBytes,
    reviewedBytes: coverage.reviewedBytes,
    severities: SEVERITIES.map((severity) => ({
      severity,
      findings: findings.filter((finding) => finding.severity === severity).length,
    })).filter((one) => one.findings > 0),
  };
}

export const receiptColumns = (receipt: Receipt) => ({
  listing: JSON.stringify(listingOf(receipt)),
  // PostgreSQL refuses an index entry of more than about 2,700 bytes.
  words: `${receipt.id} ${receipt.head} ${clip(receipt.headName, 300)}`.toLowerCase(),
  day: receipt.createdAt.slice(0, 10),
  mode: receipt.mode,
  verdict: receipt.verdict,
  model_calls: receipt.usage.modelCalls,
  tokens: receipt.usage.inputTokens + receipt.usage.outputTokens,
  cost_usd: receipt.usage.costUsd,
  wall_ms: receipt.usage.wallMs,
});

export const recheckColumns = ({ route, by, cause }: Recheck) => ({ route, rung: by, cause });

export async function outcomeColumns(db: Kysely<Tables>, repository: string, record: Mark | Miss) {
  if (record.outcome === 'missed') return { finding_key: null, pass: null, model: null };
  const { key, pass } = record.finding;
  return { finding_key: key, pass, model: pass === STATIC_PASS ? null : await finderOf(db, repository, record) };
}

/** A finding may be carried past a change of model, so the review that was marked need not be the one that made it. */
async function finderOf(db: Kysely<Tables>, repository: string, { receiptId, finding }: Mark): Promise<string | null> {
  const receipts = db.selectFrom('receipts').where('repository', '=', repository);
  const marked = await receipts.selectAll().where('id', '=', receiptId).executeTakeFirst();
  if (!marked) return null;
  const isReport = ({ key, carried }: Finding) => key === finding.key && !carried;
  const finderIn = ({ findings, dismissed, passes }: Receipt) =>
    [...findings, ...dismissed].some(isReport) ? passes.find(({ name }) => name === finding.pass)?.model : undefined;
  const own = finderIn(JSON.parse(marked.receipt));
  if (own) return own;
  const earlier = await receipts
    .select(['receipt', 'created_at'])
    .where('change_name', '=', marked.change_name)
    .where('receipt', 'like', `%"key":"${finding.key}"%`)
    .execute();
  const finders = earlier
    .filter(({ created_at }) => created_at < marked.created_at)
    .sort((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at))
    .map(({ receipt }) => finderIn(JSON.parse(receipt)));
  return finders.find(Boolean) ?? null;
}
