import { useEffect, useState } from 'react';
import type { ReviewList } from '../../src/entry/dashboard/reviews.ts';
import { useData } from '../api.ts';
import { Ago, Badge, Bar, Columns, Inline, Title } from '../parts/bits.tsx';
import { Icon } from '../parts/icon.tsx';
import { Pager } from '../parts/paging.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { useRoute, withQuery } from '../route.ts';
import { entriesOf, MODES, money, percent, short, VERDICTS } from '../words.ts';
import { Severity } from './finding.tsx';

const TYPING_PAUSE_MS = 200;

export function ReviewsPage({ isOfSeveral, hasTasks }: Record<'isOfSeveral' | 'hasTasks', boolean>) {
  const { query, here } = useRoute();
  const list = useData<ReviewList>(withQuery('api/reviews', query));
  const nothing =
    query.verdict || query.mode || query.search || query.after ? (
      <Empty icon="search" title="No review matches">
        <a href={withQuery('#/reviews', { repository: query.repository })}>Clear the filters</a>
      </Empty>
    ) : (
      <Empty icon="tray" title="No reviews yet">
        <Inline
          text={
            hasTasks ? 'Run `counterproof review` on a branch.' : 'Open a pull request, and its review appears here.'
          }
        />
      </Empty>
    );
  return (
    <>
      <div className="heading">
        <Title>Reviews</Title>
        <Filters />
      </div>
      <div className="card flush">
        <Loaded from={list}>
          {({ reviews }) => (reviews.length === 0 ? nothing : <Rows {...{ reviews, isOfSeveral }} />)}
        </Loaded>
      </div>
      <Pager
        links={{
          Newest: query.after && here({ after: null }),
          Older: list.data?.next && here({ after: list.data.next }),
        }}
      />
    </>
  );
}

function Filters() {
  const { query, here } = useRoute();
  // What has been typed and is not in the address yet.
  const [draft, setDraft] = useState<string>();
  const { search = '' } = query;
  const target = here({ search: draft, after: null });
  useEffect(() => {
    if (draft === search) return setDraft(undefined);
    if (draft === undefined) return;
    const timer = setTimeout(() => location.replace(target), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [draft, search, target]);
  return (
    <search className="filters">
      <label className="search">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Search"
          placeholder="Branch, commit or id"
          maxLength={300}
          value={draft ?? search}
          onChange={(event) => setDraft(event.target.value)}
        />
      </label>
      {entriesOf({ verdict: VERDICTS, mode: MODES }).map(([name, labels]) => (
        <select
          key={name}
          aria-label={name}
          value={query[name] ?? ''}
          onChange={(event) => location.assign(here({ [name]: event.target.value, after: null }))}
        >
          <option value="">Any {name}</option>
          {Object.entries(labels).map(([value, [text]]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      ))}
    </search>
  );
}

const Rows = ({ reviews, isOfSeveral }: Pick<ReviewList, 'reviews'> & { isOfSeveral: boolean }) => (
  <table className="rows">
    <Columns names={['Change', 'Verdict', 'Findings', 'Read', 'Mode', 'Cost', 'When']} />
    <tbody>
      {reviews.map(({ id, repository, reviewedBytes, changedBytes, ...review }) => (
        <tr key={`${repository} ${id}`}>
          <th scope="row">
            <a href={withQuery(`#/reviews/${id}`, { repository: isOfSeveral ? repository : null })}>
              {isOfSeveral && <span className="soft">{repository} · </span>}
              {review.headName}
            </a>
            <small>
              <code>{short(review.head)}</code> {review.summary}
            </small>
          </th>
          <td>
            <Badge label={VERDICTS[review.verdict]} hasIcon />
          </td>
          <td>
            {review.severities.map(({ severity, findings }) => (
              <Severity key={severity} severity={severity} times={findings} />
            ))}
          </td>
          <td className="wide">
            {changedBytes > 0 && (
              <span className="share">
                <Bar
                  parts={[
                    ['good', reviewedBytes],
                    ['warn', changedBytes - reviewedBytes],
                  ]}
                />
                {percent(reviewedBytes, changedBytes)}
              </span>
            )}
          </td>
          <td className="soft wide">{MODES[review.mode][0]}</td>
          <td className="soft wide">{money(review.usage.costUsd)}</td>
          <td className="soft">
            <Ago at={review.createdAt} />
          </td>
        </tr>
      ))}
    </tbody>
  </table>
);
