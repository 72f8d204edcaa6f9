import { isDeepStrictEqual } from 'node:util';
import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { standingIn } from '../../app/reading/story.ts';
import type { Finding } from '../../domain/finding.ts';
import { latestMarkOn, type Mark, shownMark } from '../../domain/mark.ts';
import { OUTCOMES } from '../../domain/outcome.ts';
import type { PassLog, PassRecord, Receipt } from '../../domain/receipt.ts';
import type { ReceiptSummary } from '../../infra/store/browsing.ts';
import type { Store } from '../../infra/store/store.ts';
import { caveatOn } from '../../learn/cases/marking.ts';
import { numberIn } from '../../pulls/read/pinning.ts';
import { findingsNamed } from '../../report/named-findings.ts';
import { stepsToComplete } from '../../report/unfinished.ts';
import { verdictReason } from '../../report/wording.ts';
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

export interface ReviewDetail {
  repository: string;
  receipt: Receipt;
  /** Why the verdict is what it is. */
  reason: string;
  /** The latest mark on each finding, by its id. It may be newer than the receipt. */
  marks: Record<string, Finding['mark']>;
  mayMark: boolean;
  /** What would complete an incomplete review. */
  steps: string[];
  /** How many reviews its branch or pull request has had. */
  reviews: number;
  /** Where this is not the latest of them. `caveats` say, by a finding's id, why a mark here cannot help there. */
  latest?: Pick<Receipt, 'id' | 'createdAt' | 'verdict'> & { caveats: Record<string, string | undefined> };
}

export interface PassList {
  /** `index` names the transcript, where one is stored. */
  passes: (PassRecord & { index?: number })[];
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

const CAVEATS = {
  same: undefined,
  changed: 'Its code has changed since, and a mark here covers only the old code. Mark it in the latest review.',
  gone: 'The latest review no longer has this finding, so a mark here changes no verdict. It counts for the trends.',
};

const findingsIn = ({ findings, dismissed }: Receipt): Finding[] => [...findings, ...dismissed];

/** A pass that never started has no log, and one whose work was done again is in no receipt, though it was paid for. */
function passesOf({ passes }: Receipt, logs: PassLog[]): PassList['passes'] {
  const logged = logs.map(({ transcript, ...record }) => record);
  const unlogged = passes.filter((pass) => !logged.some((record) => isDeepStrictEqual(record, pass)));
  return [...logged.map((record, index) => ({ ...record, index })), ...unlogged];
}

export async function reviewIn(context: Context) {
  const { id } = parametersOf(context, { id: hex });
  const scoped = await findInScope(context, (store) => store.catalog.receipt(id));
  if (!scoped) throw refusal(404, `There is no review ${id}.`);
  return { ...scoped, receipt: scoped.found };
}

async function storyOf({ catalog }: Store, receipt: Receipt): Promise<Pick<ReviewDetail, 'reviews' | 'latest'>> {
  const story = await catalog.story(receipt.id);
  const id = story.at(-1)?.id ?? receipt.id;
  const latest = id === receipt.id ? undefined : await catalog.receipt(id);
  if (!latest) return { reviews: story.length };
  const caveats = Object.fromEntries(findingsIn(receipt).map((one) => [one.id, CAVEATS[standingIn(latest, one)]]));
  return { reviews: story.length, latest: { id, createdAt: latest.createdAt, verdict: latest.verdict, caveats } };
}

const howToReviewAgain = ({ headName }: Receipt) =>
  numberIn(headName)
    ? 'Comment `/counterproof review` on the pull request'
    : 'Run `counterproof review` on this change again';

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
      const stored = await store.catalog.marksOn(findingsIn(receipt).map(({ key }) => key));
      const marks = findingsIn(receipt).map((finding) => {
        const mark = latestMarkOn(finding, stored);
        return [finding.id, mark ? shownMark(mark) : finding.mark];
      });
      return context.json({
        ...{ repository, receipt, mayMark, reason: verdictReason(receipt), marks: Object.fromEntries(marks) },
        steps: stepsToComplete(receipt, howToReviewAgain(receipt)),
        ...(await storyOf(store, receipt)),
      } satisfies ReviewDetail);
    })
    .get('/:id/passes', async (context) => {
      const { store, receipt } = await reviewIn(context);
      return context.json({ passes: passesOf(receipt, await store.passLogs(receipt.id)) } satisfies PassList);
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
