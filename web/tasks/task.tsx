import { isFinished, isUnderWay } from '../../src/domain/task.ts';
import type { TaskView } from '../../src/domain/task-view.ts';
import { count } from '../../src/util/text.ts';
import { useData, usePolling } from '../api.ts';
import { Ago, Card, Facts, inOrder, Prose, Summary, Title } from '../parts/bits.tsx';
import { Icon } from '../parts/icon.tsx';
import { Loaded } from '../parts/states.tsx';
import { FindingCard, Reasoned, Verifier } from '../reviews/finding.tsx';
import { money, short, TASK_STATES, whatIsNext } from '../words.ts';
import { Decision } from './decision.tsx';
import { Diff } from './diff.tsx';

export function TaskPage({ id }: { id: string }) {
  const loading = useData<TaskView>(`api/tasks/${id}`);
  // A task that waits is left as it was shown, so that no new head slips under the button.
  usePolling(loading, loading.data !== undefined && isUnderWay(loading.data.state) && 1000);
  return <Loaded from={loading}>{(task) => <Task task={task} reload={loading.reload} />}</Loaded>;
}

function Task({ task, reload }: { task: TaskView; reload(): Promise<void> }) {
  const diff = useData<{ diff: string }>(`api/tasks/${task.id}/diff/${task.head}`);
  const [state, tone] = TASK_STATES[task.state];
  return (
    <>
      <div className="heading">
        <Title>{task.title}</Title>
        <span className="soft">
          <code>{short(task.head)}</code> updated <Ago at={task.updatedAt} />
        </span>
      </div>
      <section className={`verdict ${tone}`} aria-label="State">
        <Icon name={tone} />
        <div>
          <p role="status">
            <strong>{state}.</strong> {whatIsNext(task)}
          </p>
          {task.summary && <Summary text={task.summary} />}
        </div>
      </section>
      <div className="columns">
        <div className="stack">
          {inOrder(task.cautions, (caution) => (
            <p className="note warn">{caution}</p>
          ))}
          {task.log && <pre>{task.log}</pre>}
          {task.text !== task.title && (
            <Card title="The task">
              <Prose text={task.text} />
            </Card>
          )}
          {task.disputes.length > 0 && <h2>Disputed, for you to settle</h2>}
          {inOrder(task.disputes, ({ finding, reason, verification }) => (
            <FindingCard finding={{ ...finding, verification: undefined }}>
              <Reasoned name="Implementer" reason={reason} evidence={[]} />
              <Verifier {...verification} />
            </FindingCard>
          ))}
          {task.findings.length > 0 && <h2>Findings</h2>}
          {inOrder(task.findings, (finding) => (
            <FindingCard finding={finding} />
          ))}
          <Loaded from={{ ...diff, reload: () => reload().then(diff.reload) }}>
            {({ diff: patch }) => <Diff patch={patch} />}
          </Loaded>
        </div>
        <div className="stack">
          {!isFinished(task.state) && <Decision task={task} isDiffShown={diff.data !== undefined} reload={reload} />}
          <Card title="Rounds" aside={`${task.rounds} of at most ${task.options.maxRounds}`}>
            <ol className="timeline">
              {inOrder(task.events, ({ at, text }) => (
                <li className={text.startsWith('Round ') ? 'round' : undefined}>
                  <span title={new Date(at).toLocaleString()}>{text}</span>
                </li>
              ))}
            </ol>
          </Card>
          <Card title="This task">
            <Facts
              of={{
                Branch: <code>{task.branch}</code>,
                'Lands on': task.target,
                Opened: task.pullRequest,
                Writer: task.options.implementers.join(', '),
                Reviewer: task.options.reviewers.join(', '),
                Cost: `${money(task.usage.costUsd)}, in ${count(task.usage.modelCalls, 'call')}`,
                Review: task.reviewId && <a href={`#/reviews/${task.reviewId}`}>{task.reviewId}</a>,
                Notes: task.notes.length > 0 && inOrder(task.notes, (note) => <Prose text={note} />),
              }}
            />
          </Card>
        </div>
      </div>
    </>
  );
}
