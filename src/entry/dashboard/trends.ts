import { Hono } from 'hono';
import { lifeOf } from '../../domain/lesson.ts';
import type { Receipt } from '../../domain/receipt.ts';
import type { StoredComparison } from '../../infra/store/catalog.ts';
import type { Store } from '../../infra/store/store.ts';
import { describedText, notesOf, RECOMMENDATIONS, scoreRows, tallyText } from '../../report/learning/evaluation.ts';
import { monthsOf, trendsOf } from '../../stats/trends.ts';
import { compareText } from '../../util/collections.ts';
import type { RouteOptions } from './options.ts';
import { pageNumber, parametersOf, wholeNumber } from './requests.ts';
import { scopeOf } from './scope.ts';

/** This month can then be set against the same month of last year. */
const MONTHS = 13;
const COMPARISONS_ON_A_PAGE = 5;
/** Without a checkout, lessons are known from the reviews that used them. */
const REVIEWS_ASKED_ABOUT_LESSONS = 25;

export interface MonthList {
  months: Awaited<ReturnType<typeof monthsOf>>;
}

export interface LessonList {
  lessons: { repository: string; id: string; expires: string; isExpired: boolean; text?: string }[];
}

export interface ComparisonList {
  comparisons: ({ repository: string } & ReturnType<typeof viewOfComparison>)[];
  hasMore: boolean;
}

function viewOfComparison(comparison: StoredComparison) {
  const { id, createdAt, configurations, recommendation, reason, learning, heldOut } = comparison;
  return {
    ...{ id, createdAt, recommendation, advice: RECOMMENDATIONS[recommendation], reason, notes: notesOf(comparison) },
    baseline: describedText(configurations.baseline),
    candidate: describedText(configurations.candidate),
    sets: Object.entries({ 'Learning set': learning, 'Held-out set': heldOut }).map(([name, contest]) => ({
      name,
      tally: tallyText(contest),
      rows: scoreRows(contest.baseline, contest.candidate),
    })),
  };
}

/** The latest review that used a lesson says whether it has been renewed. */
async function lessonsLatelyUsed({ catalog }: Store): Promise<NonNullable<Receipt['expiringLessons']>> {
  const latest = await catalog.list({}, REVIEWS_ASKED_ABOUT_LESSONS);
  return latest.flatMap(({ expiringLessons }, index) =>
    expiringLessons.filter(({ id }) => latest.findIndex(({ lessons }) => lessons.includes(id)) === index),
  );
}

export function trendRoutes(options: RouteOptions): Hono {
  return new Hono()
    .get('/trends', async (context) => {
      const { days } = parametersOf(context, { days: wholeNumber(1, 366).default(30) });
      const stores = (await scopeOf(context)).map(({ store }) => store);
      return context.json(await trendsOf(stores, new Date(), days));
    })
    .get('/months', async (context) => {
      const stores = (await scopeOf(context)).map(({ store }) => store);
      return context.json({ months: await monthsOf(stores, new Date(), MONTHS) } satisfies MonthList);
    })
    .get('/lessons', async (context) => {
      const lists = (await scopeOf(context)).map(async ({ repository, store }) =>
        (await (options.local?.lessons() ?? lessonsLatelyUsed(store))).map((lesson) => ({ repository, ...lesson })),
      );
      const lessons = (await Promise.all(lists))
        .flat()
        .filter((lesson) => lifeOf(lesson, new Date()) !== 'live')
        .map((lesson) => ({ ...lesson, isExpired: lifeOf(lesson, new Date()) === 'expired' }))
        .sort((a, b) => Number(a.isExpired) - Number(b.isExpired) || compareText(a.expires, b.expires));
      return context.json({ lessons } satisfies LessonList);
    })
    .get('/comparisons', async (context) => {
      const end = parametersOf(context, { page: pageNumber }).page * COMPARISONS_ON_A_PAGE;
      const lists = (await scopeOf(context)).map(async ({ repository, store }) =>
        (await store.catalog.comparisons(end + 1)).map((one) => ({ repository, ...viewOfComparison(one) })),
      );
      const all = (await Promise.all(lists)).flat().sort((a, b) => compareText(b.createdAt, a.createdAt));
      const comparisons = all.slice(end - COMPARISONS_ON_A_PAGE, end);
      return context.json({ comparisons, hasMore: all.length > end } satisfies ComparisonList);
    });
}
