import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { findingsIn, passesOf, type ReviewView, storyOf, viewOfReview } from '../../app/reading/review.ts';
import type { Mark } from '../../domain/mark.ts';
import { OUTCOMES } from '../../domain/outcome.ts';
import type { ReceiptSummary } from '../../infra/store/browsing.ts';
import { caveatOn } from '../../learn/cases/marking.ts';
import { findingsNamed } from '../../report/named-findings.ts';
import { compareText } from '../../util/collections.ts';
import type { RouteOptions } from './options.ts';
import { bodyOf, hex, PAGE_ROWS, parametersOf, plainText, refusal, wholeNumber } from './requests.ts';
import { findInScope, markAsViewer, scopeOf } from './scope.ts';

export interface ReviewList {
  reviews: (ReceiptSummary & { repository: string })[];
  /** The `after` of the next page. */
  next: string | null;
  /** The `before` of the page of newer reviews, if there are any. */
  previous?: string;
}

export interface ReviewDetail extends ReviewView {
  repository: string;
  mayMark: boolean;
}

export interface PassList {
  passes: Awaited<ReturnType<typeof passesOf>>;
}

export interface Marked {
  mark: Mark;
  caveat?: string;
}

const cursor = z
  .string()
  .regex(/^[\dTZ:.-]+_\w+$/, 'is not the `next` or `previous` of a page')
  .transform((text) => ({ createdAt: text.replace(/_.*/, ''), id: text.replace(/^.*?_/, '') }));
const cursorAt = (row?: ReceiptSummary) => row && `${row.createdAt}_${row.id}`;
const instant = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })], 'is no date or time in ISO 8601')
  .transform((text) => new Date(text).toISOString());

const LIST_QUERY = {
  verdict: z.enum(['approve', 'request_changes', 'incomplete']).optional(),
  mode: z.enum(['full', 'incremental', 'integration', 'reused']).optional(),
  search: plainText(300).trim().optional(),
  limit: wholeNumber(1, 100).default(PAGE_ROWS),
  branch: plainText(300).trim().optional(),
  since: instant.optional(),
  until: instant.optional(),
  after: cursor.optional(),
  before: cursor.optional(),
};

export async function reviewIn(context: Context) {
  const { id } = parametersOf(context, { id: hex });
  const scoped = await findInScope(context, (store) => store.catalog.receipt(id));
  if (!scoped) throw refusal(404, `There is no review ${id}.`);
  return { ...scoped, receipt: scoped.found };
}

export function reviewRoutes(options: RouteOptions): Hono {
  return new Hono()
    .get('/', async (context) => {
      const { limit, ...query } = parametersOf(context, LIST_QUERY);
      const lists = (await scopeOf(context)).map(async ({ repository, store }) =>
        (await store.catalog.list(query, limit + 1)).map((listing) => ({ repository, ...listing })),
      );
      const rows = (await Promise.all(lists))
        .flat()
        .sort((a, b) => compareText(b.createdAt, a.createdAt) || compareText(b.id, a.id));
      const [isMore, reviews] = [rows.length > limit, query.before ? rows.slice(-limit) : rows.slice(0, limit)];
      const next = (isMore || query.before ? cursorAt(reviews.at(-1)) : null) ?? null;
      const previous = (query.before ? isMore : query.after) ? cursorAt(reviews[0]) : undefined;
      return context.json({ reviews, next, previous } satisfies ReviewList);
    })
    .get('/:id', async (context) => {
      const { repository, store, receipt, mayMark } = await reviewIn(context);
      return context.json({ repository, mayMark, ...(await viewOfReview(store, receipt)) } satisfies ReviewDetail);
    })
    .get('/:id/passes', async (context) => {
      const { store, receipt } = await reviewIn(context);
      return context.json({ passes: await passesOf(store, receipt) } satisfies PassList);
    })
    .get('/:id/passes/:index', async (context) => {
      const { index } = parametersOf(context, { index: wholeNumber(0, 1e6) });
      const { store, receipt } = await reviewIn(context);
      const log = await store.catalog.passLog(receipt.id, index);
      if (!log) throw refusal(404, 'This transcript is not stored. A server drops them after a time.');
      return context.json(log);
    })
    .post('/:id/marks', async (context) => {
      const shape = { findingId: z.string(), outcome: z.enum(OUTCOMES).nullable(), note: plainText(4000).optional() };
      const { findingId, outcome, note } = await bodyOf(context, shape);
      const said = outcome ? { outcome, note } : ({ outcome: 'unresolved', clears: true } as const);
      const { repository, store, receipt } = await reviewIn(context);
      const [finding, other] = findingsNamed(findingsIn(receipt), findingId);
      if (!finding) throw refusal(404, `Review ${receipt.id} has no such finding.`);
      if (other) throw refusal(400, `That starts several findings, such as ${finding.key} and ${other.key}.`);
      const marking = { receipt, finding, ...said };
      const mark = await markAsViewer(context, repository, marking);
      if (!options.local) await store.saveOutcome(mark);
      const failure = await options.onMarked?.(repository, mark, receipt).then(
        () => undefined,
        (error) => {
          (options.onError ?? console.error)(error);
          return 'The mark is stored, but the server could not act on it. The cause is in its log.';
        },
      );
      const caveat = failure ?? caveatOn(marking) ?? (await storyOf(store, receipt)).latest?.caveats[finding.id];
      return context.json({ mark, caveat } satisfies Marked, 201);
    });
}
