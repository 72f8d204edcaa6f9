// The columns by which records are listed and counted, so that no page has to read every document.
import type { Kysely } from 'kysely';
import { type Finding, SEVERITIES, STATIC_PASS } from '../../domain/finding.ts';
import type { Mark, Miss } from '../../domain/mark.ts';
import type { Receipt } from '../../domain/receipt.ts';
import type { Recheck } from '../../domain/recheck.ts';
import { clip, oneLine } from '../../util/text.ts';
import type { Tables } from './tables.ts';

export type Browsable = Kysely<
  Tables & {
    receipts: ReturnType<typeof receiptColumns>;
    rechecks: ReturnType<typeof recheckColumns>;
    outcomes: Awaited<ReturnType<typeof outcomeColumns>>;
  }
>;
export const browsable = (db: Kysely<Tables>) => db as unknown as Browsable;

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

const FIGURES = ['model_calls', 'tokens', 'cost_usd', 'wall_ms'];
const COLUMNS = {
  receipts: ['listing', 'words', 'day', 'mode', 'verdict', ...FIGURES],
  rechecks: ['route', 'rung', 'cause'],
  outcomes: ['finding_key', 'pass', 'model'],
};
/** Each holds every column that its queries filter or count by, since the rows themselves are large. */
const INDEXES = {
  receipts_to_list: ['created_at', 'id', 'verdict', 'mode', 'words'],
  receipts_to_count: ['day', 'mode', 'verdict', ...FIGURES],
  rechecks_to_count: ['created_at', 'route', 'rung', 'cause'],
  outcomes_by_finding: ['finding_key', 'created_at', 'id', 'outcome', 'pass', 'model'],
};

export async function createBrowsingTables(db: Kysely<Tables>): Promise<void> {
  for (const [table, columns] of Object.entries(COLUMNS)) {
    for (const column of columns) {
      const type = FIGURES.includes(column) ? 'double precision' : 'text';
      await db.schema.alterTable(table).addColumn(column, type).execute();
    }
  }
  await fill(db, 'receipts', (document) => receiptColumns(JSON.parse(document)));
  await fill(db, 'rechecks', (document) => recheckColumns(JSON.parse(document)));
  await fill(db, 'outcomes', (document, repository) => outcomeColumns(db, repository, JSON.parse(document)));
  for (const [name, columns] of Object.entries(INDEXES)) {
    const index = db.schema.createIndex(name).on(name.replace(/_.*/, ''));
    await index.columns(['repository', ...columns]).execute();
  }

  let comparisons = db.schema.createTable('comparisons');
  for (const column of ['repository', 'id', 'created_at', 'record'])
    comparisons = comparisons.addColumn(column, 'text', (definition) => definition.notNull());
  await comparisons.addPrimaryKeyConstraint('comparisons_key', ['repository', 'id'] as never[]).execute();
}

/** One document at a time, since all of them need not fit in memory. */
async function fill(
  db: Kysely<Tables>,
  table: keyof typeof COLUMNS,
  columnsOf: (document: string, repository: string) => object | Promise<object>,
): Promise<void> {
  for (const key of await db.selectFrom(table).select(['repository', 'id']).execute()) {
    const { document } = await db
      .selectFrom(table)
      .select(table === 'receipts' ? 'receipt as document' : 'record as document')
      .where((row) => row.and(key))
      .executeTakeFirstOrThrow();
    await db
      .updateTable(table)
      .set(await columnsOf(document, key.repository))
      .where((row) => row.and(key))
      .execute();
  }
}
