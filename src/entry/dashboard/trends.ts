import { Hono } from 'hono';
import { lessonsLatelyUsed, viewOfComparison } from '../../app/reading/learning.ts';
import { lifeOf } from '../../domain/lesson.ts';
import { monthsOf, trendsOf } from '../../stats/trends.ts';
import { compareText } from '../../util/collections.ts';
import type { RouteOptions } from './options.ts';
import { pageNumber, parametersOf, wholeNumber } from './requests.ts';
import { scopeOf } from './scope.ts';

/** This month can then be set against the same month of last year. */
const MONTHS = 13;
const COMPARISONS_ON_A_PAGE = 5;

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
