import type { ComparisonList, LessonList } from '../../src/entry/dashboard/trends.ts';
import { useData } from '../api.ts';
import { Ago, Badge, Card, Facts, Fold, inOrder, Prose, Table } from '../parts/bits.tsx';
import { Pager, Some } from '../parts/paging.tsx';
import { Loaded } from '../parts/states.tsx';
import { useRoute, withQuery } from '../route.ts';
import { sentence } from '../words.ts';

const ADVICE_TONES = { promote: 'good', keep: 'plain', gather_more: 'warn' } as const;

export function Lessons({ isOfSeveral }: { isOfSeveral: boolean }) {
  const list = useData<LessonList>(withQuery('api/lessons', { repository: useRoute().query.repository }));
  const draw = ({ repository, id, expires, isExpired, text }: LessonList['lessons'][number]) => (
    <div className="entry">
      <p className="named">
        <strong>{isOfSeveral ? `${repository} · ${id}` : id}</strong>
        <Badge label={isExpired ? [`Expired ${expires}`, 'plain'] : [`Expires ${expires}`, 'warn']} />
        <code className="soft end">counterproof lessons renew {id}</code>
      </p>
      {text && <Prose text={text} />}
    </div>
  );
  return (
    <Card title="Lessons near expiry">
      <Loaded from={list}>
        {({ lessons }) => (
          <Some of={lessons} step={10}>
            {(some) => (some.length > 0 ? inOrder(some, draw) : <p className="soft">None ends within two weeks.</p>)}
          </Some>
        )}
      </Loaded>
    </Card>
  );
}

export function Comparisons({ isOfSeveral }: { isOfSeveral: boolean }) {
  const { query, here } = useRoute();
  const page = Number(query.page ?? 1);
  const list = useData<ComparisonList>(withQuery('api/comparisons', { repository: query.repository, page }));
  const draw = ({ id, repository, baseline, candidate, ...comparison }: ComparisonList['comparisons'][number]) => (
    <Fold
      key={id}
      className="pass"
      summary={
        <>
          <Badge label={[comparison.advice, ADVICE_TONES[comparison.recommendation]]} />
          <span className="clipped">{`${isOfSeveral ? `${repository} · ` : ''}${candidate} against ${baseline}`}</span>
          <span className="soft amount wide">
            <Ago at={comparison.createdAt} />
          </span>
        </>
      }
    >
      <div className="transcript">
        <Facts of={{ Baseline: baseline, Candidate: candidate, Why: sentence(comparison.reason) }} />
        <div className="stack sets">
          {comparison.sets.map(({ name, tally, rows }) => (
            <div key={name}>
              <Table head={[name, 'Baseline', 'Candidate']} rows={rows} />
              <p className="soft">{tally}</p>
            </div>
          ))}
        </div>
        <small>{comparison.notes.join(' ')}</small>
      </div>
    </Fold>
  );
  return (
    <Card title="Comparisons">
      <Loaded from={list}>
        {({ comparisons }) =>
          comparisons.length > 0 ? (
            <div>{comparisons.map(draw)}</div>
          ) : (
            <p className="soft">
              None yet. <code>counterproof compare</code> tries another model, prompt or lesson on past changes.
            </p>
          )
        }
      </Loaded>
      <Pager
        links={{ Newer: page > 1 && here({ page: page - 1 }), Older: list.data?.hasMore && here({ page: page + 1 }) }}
      />
    </Card>
  );
}
