// Fills a store with a year of made-up records, through the store's own writes.
import { sql } from 'kysely';
import { openLocalStore } from '../src/infra/store/sqlite.ts';
import { digest } from '../src/util/digest.ts';
import { daysAgo, findingOf, handoverOf, passOf, receiptOf, roundOf } from '../test/entry/dashboard/records.js';

const MODES = ['full', 'incremental', 'incremental', 'integration', 'reused'];
const PASSES = ['general', 'general', 'security', 'data'];
const OUTCOMES = ['confirmed', 'confirmed', 'confirmed', 'false-positive', 'duplicate'];
const ROUTES = [
  { route: 'cleared', by: 'classifier', cause: 'classifier_approved' },
  { route: 'cleared', by: 'guard', cause: 'inert' },
  { route: 'returned', by: 'gate', cause: 'gate_failed' },
  { route: 'general_review', by: 'fallback', cause: 'no_decisive_vote' },
];
const FILES = Array.from({ length: 12 }, (_, n) => ({
  ...{ path: `src/orders/part-${n}.ts`, change: 'modified', status: 'reviewed' },
  ...{ addedLines: n * n, removedLines: n },
}));

/** Five reviews to a change, a round after every fifth review, and a mark on every twentieth. */
export async function fill(gitDir, receipts) {
  const store = await openLocalStore(gitDir);
  await sql`begin`.execute(store.db);
  for (let n = 0; n < receipts; n++) {
    const id = digest(n).slice(0, 12);
    const pick = (items, at) => items[Number.parseInt(id.slice(at, at + 2), 16) % items.length];
    const [createdAt, headName] = [daysAgo(365 * (1 - n / receipts)), `change-${Math.floor(n / 5)}`];
    const [mode, pass, model] = [pick(MODES, 0), pick(PASSES, 2), pick(['maker/small', 'maker/large'], 4)];
    const findings = n % 4 ? [] : [findingOf(n, { pass, explanation: 'It is wrong. '.repeat(60) })];
    const receipt = receiptOf(n, {
      ...{ id, createdAt, headName, mode, model, findings, costUsd: { full: 0.4, reused: 0 }[mode] ?? 0.08 },
      verdict: findings.length > 0 ? 'request_changes' : 'approve',
      passes: [...new Set(PASSES)].map((name) => passOf(name, model)),
      coverage: { changedBytes: 20_000, reviewedBytes: 20_000, files: FILES },
    });
    await store.saveReceipt(receipt, handoverOf(headName));
    if (n % 5 === 2) {
      const route = pick(ROUTES, 6);
      const audited = route.route === 'cleared' && n % 50 === 2;
      const reviewId = audited || route.route === 'general_review' ? id : undefined;
      await store.rechecks.add(
        roundOf(n, { createdAt, changeName: headName, head: receipt.head, audited, reviewId, ...route }),
      );
    }
    if (n % 20 === 0)
      await store.saveOutcome({
        id,
        at: createdAt,
        by: 'Test',
        outcome: pick(OUTCOMES, 8),
        receiptId: id,
        finding: findings[0],
      });
    // The driver frees a statement only between turns of the event loop.
    if (n % 500 === 0) await new Promise(setImmediate);
  }
  await sql`commit`.execute(store.db);
  await store.close();
}
