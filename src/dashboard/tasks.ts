import { Hono } from 'hono';
import { compareText } from '../domain/collections.ts';
import { isFinished, isUnderWay } from '../domain/task.ts';
import type { TaskView } from '../report/task.ts';
import type { Checkout } from './options.ts';
import { bodyOf, hex, PAGE_ROWS, pageNumber, parametersOf, plainText, refusal } from './requests.ts';

export interface TaskList {
  tasks: Pick<TaskView, 'id' | 'title' | 'state' | 'waitsFor' | 'rounds' | 'usage' | 'updatedAt'>[];
  /** For a person, on all pages. */
  waiting: number;
  hasMore: boolean;
}

const urgencyOf = ({ state }: TaskView) => (isFinished(state) ? 0 : isUnderWay(state) ? 1 : 2);

export function taskRoutes(checkout: Checkout): Hono {
  return new Hono()
    .get('/', async (context) => {
      const { page } = parametersOf(context, { page: pageNumber });
      const all = await checkout.tasks();
      const tasks = all
        .sort((a, b) => urgencyOf(b) - urgencyOf(a) || compareText(b.updatedAt, a.updatedAt))
        .slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS)
        .map(({ id, title, state, waitsFor, rounds, usage, updatedAt }) => ({
          ...{ id, title, state, waitsFor },
          ...{ rounds, usage, updatedAt },
        }));
      const waiting = all.filter((task) => urgencyOf(task) === 2).length;
      return context.json({ tasks, waiting, hasMore: all.length > page * PAGE_ROWS } satisfies TaskList);
    })
    .get('/:id', async (context) => context.json(await checkout.task(parametersOf(context, { id: hex }).id)))
    .get('/:id/diff/:head', async (context) => {
      const { id, head } = parametersOf(context, { id: hex, head: hex });
      const task = await checkout.task(id);
      if (task.head !== head) throw refusal(409, 'The task has moved on since this page was loaded.');
      return context.json({ diff: await checkout.diff(task) });
    })
    .post('/:id/approve', async (context) => {
      const { id } = parametersOf(context, { id: hex });
      await checkout.approve(id, (await bodyOf(context, { head: hex })).head);
      return context.json(await checkout.task(id), 202);
    })
    .post('/:id/return', async (context) => {
      const { id } = parametersOf(context, { id: hex });
      await checkout.sendBack(id, (await bodyOf(context, { note: plainText(100_000) })).note);
      return context.json(await checkout.task(id), 202);
    });
}
