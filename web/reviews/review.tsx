import type { Finding } from '../../src/domain/finding.ts';
import type { ReviewDetail } from '../../src/entry/dashboard/reviews.ts';
import { count } from '../../src/util/text.ts';
import { useData } from '../api.ts';
import { Ago, Badge, Card, Facts, Fold, inOrder, Summary, Title } from '../parts/bits.tsx';
import { Icon } from '../parts/icon.tsx';
import { Some } from '../parts/paging.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { useRoute, withQuery } from '../route.ts';
import { compact, duration, MODES, money, STATES, sentence, short, VERDICTS } from '../words.ts';
import { Coverage } from './coverage.tsx';
import { FindingCard } from './finding.tsx';
import { Marker } from './marker.tsx';
import { Passes } from './passes.tsx';

export function ReviewPage({ id }: { id: string }) {
  const { repository } = useRoute().query;
  const pathOf = (rest = '') => withQuery(`api/reviews/${id}${rest}`, { repository });
  const review = useData<ReviewDetail>(pathOf());
  return (
    <Loaded from={review}>
      {({ receipt, reason, marks }) => {
        const cards = (findings: Finding[]) => (
          <Some of={findings} step={20}>
            {(some) =>
              inOrder(some, (finding) => (
                <FindingCard finding={finding}>
                  <Marker finding={finding} mark={marks[finding.id]} path={pathOf('/marks')} onMarked={review.reload} />
                </FindingCard>
              ))
            }
          </Some>
        );
        return (
          <>
            <Verdict {...{ receipt, reason }} />
            <div className="columns">
              <div className="stack">
                <h2 className="unseen">Findings</h2>
                {cards(receipt.findings)}
                {receipt.findings.length === 0 && (
                  <div className="card">
                    <Empty icon={receipt.verdict === 'approve' ? 'good' : 'warn'} title="No open findings">
                      {receipt.verdict !== 'approve' && 'The review is incomplete, so this does not clear the change.'}
                    </Empty>
                  </div>
                )}
                {receipt.dismissed.length > 0 && (
                  <Fold summary={count(receipt.dismissed.length, 'dismissed finding')}>
                    <div className="stack">{cards(receipt.dismissed)}</div>
                  </Fold>
                )}
                <Passes pathOf={pathOf} />
              </div>
              <div className="stack">
                <Coverage receipt={receipt} />
                <About receipt={receipt} />
              </div>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

function Verdict({ receipt, reason }: Pick<ReviewDetail, 'receipt' | 'reason'>) {
  const [verdict, tone] = VERDICTS[receipt.verdict];
  const isAllExcluded = receipt.coverage.files.every(({ status }) => status === 'excluded');
  const states = receipt.states.filter((state) => !(isAllExcluded && state === 'reviewed'));
  return (
    <>
      <div className="heading">
        <Title>{receipt.headName}</Title>
        <span className="soft">
          <code>{short(receipt.head)}</code> reviewed <Ago at={receipt.createdAt} />
        </span>
      </div>
      <section className={`verdict ${tone}`} aria-label="Verdict">
        <Icon name={tone} />
        <div>
          <p>
            <strong>{verdict}.</strong> {sentence(reason)}.
          </p>
          {receipt.summary && <Summary text={receipt.summary} />}
        </div>
        <div className="badges">
          {states.map((state) => (
            <Badge key={state} label={STATES[state]} />
          ))}
        </div>
      </section>
    </>
  );
}

function About({ receipt }: Pick<ReviewDetail, 'receipt'>) {
  const { usage } = receipt;
  const cached = usage.cachedInputTokens > 0 ? ` (${compact(usage.cachedInputTokens)} cached)` : '';
  return (
    <Card title="This review">
      <Facts
        of={{
          Mode: `${MODES[receipt.mode][0]}: ${receipt.modeReason}`,
          Model: receipt.model ?? 'None was named',
          Cost: `${money(usage.costUsd)}, in ${count(usage.modelCalls, 'call')} and ${duration(usage.wallMs)}`,
          Tokens: `${compact(usage.inputTokens)} in${cached}, ${compact(usage.outputTokens)} out`,
          Lessons: receipt.lessons.join(', '),
          Against: <code>{short(receipt.mergeBase)}</code>,
          Receipt: <code>{receipt.id}</code>,
        }}
      />
    </Card>
  );
}
