import type { TaskList } from '../../src/entry/dashboard/tasks.ts';
import { count } from '../../src/util/text.ts';
import { useData, usePolling } from '../api.ts';
import { Ago, Badge, Columns, Title } from '../parts/bits.tsx';
import { Pager } from '../parts/paging.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { useRoute, withQuery } from '../route.ts';
import { money, TASK_STATES, whatIsNext } from '../words.ts';

export function TasksPage() {
  const { query, here } = useRoute();
  const page = Number(query.page ?? 1);
  const list = useData<TaskList>(withQuery('api/tasks', { page }));
  usePolling(list, 3000);
  return (
    <>
      <div className="heading">
        <Title>Tasks</Title>
        {list.data && <span className="soft">{list.data.waiting || 'None'} waiting for you</span>}
      </div>
      <div className="card flush">
        <Loaded from={list}>
          {({ tasks }) =>
            tasks.length === 0 ? (
              <Empty icon="tray" title="No tasks here">
                Start one with <code>counterproof run</code>. It waits here once it has passed its gates and its review.
              </Empty>
            ) : (
              <Rows tasks={tasks} />
            )
          }
        </Loaded>
      </div>
      <Pager
        links={{ Previous: page > 1 && here({ page: page - 1 }), Next: list.data?.hasMore && here({ page: page + 1 }) }}
      />
    </>
  );
}

const Rows = ({ tasks }: Pick<TaskList, 'tasks'>) => (
  <table className="rows">
    <Columns names={['Task', 'State', 'Rounds', 'Cost', 'Updated']} />
    <tbody>
      {tasks.map(({ id, title, state, waitsFor, rounds, usage, updatedAt }) => (
        <tr key={id}>
          <th scope="row">
            <a href={`#/tasks/${id}`}>{title}</a>
            <small>{whatIsNext({ waitsFor }) || id}</small>
          </th>
          <td>
            <Badge label={TASK_STATES[state]} hasIcon />
          </td>
          <td className="soft">{count(rounds, 'round')}</td>
          <td className="soft wide">{money(usage.costUsd)}</td>
          <td className="soft">
            <Ago at={updatedAt} />
          </td>
        </tr>
      ))}
    </tbody>
  </table>
);
