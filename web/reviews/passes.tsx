import type { TranscriptEntry } from '../../src/domain/pass.ts';
import type { PassLog } from '../../src/domain/receipt.ts';
import type { PassList } from '../../src/entry/dashboard/reviews.ts';
import { clip, count, listSome, oneLine } from '../../src/util/text.ts';
import { useData } from '../api.ts';
import { legible } from '../legible.ts';
import { Badge, Card, Fold, inOrder } from '../parts/bits.tsx';
import { Some } from '../parts/paging.tsx';
import { Loaded } from '../parts/states.tsx';
import { compact, money, PASS_STATUSES } from '../words.ts';

const SPEAKERS = { system: 'Instructions', user: 'Question', assistant: 'Model', tool: 'Result', error: 'Error' };

export function Passes({ pathOf }: { pathOf(rest: string): string }) {
  const list = useData<PassList>(pathOf('/passes'));
  const all = list.data?.passes ?? [];
  const unfinished = all.filter(({ status }) => status !== 'completed');
  // Among hundreds, these are the ones that explain a verdict.
  const ordered = [...unfinished, ...all.filter(({ status }) => status === 'completed')];
  return (
    <Card title="Passes" aside={unfinished.length > 0 && `${unfinished.length} of ${all.length} did not complete`}>
      <Loaded from={list}>
        {({ passes }) =>
          passes.length === 0 ? (
            <p className="soft">This run called no model.</p>
          ) : (
            <Some of={ordered} step={25}>
              {(some) => (
                <div>
                  {inOrder(some, (pass) => (
                    <Pass pass={pass} pathOf={pathOf} />
                  ))}
                </div>
              )}
            </Some>
          )
        }
      </Loaded>
    </Card>
  );
}

function Pass({ pass, pathOf }: { pass: PassList['passes'][number]; pathOf(rest: string): string }) {
  const { name, status, model, files, reason, usage, index } = pass;
  const summary = (
    <>
      <strong>{name}</strong>
      <span className="soft clipped">{listSome(files, 1)}</span>
      <span className="soft clipped wide">{model}</span>
      <Badge label={PASS_STATUSES[status]} />
      <span className="soft amount wide">{compact(usage.inputTokens + usage.outputTokens)} tokens</span>
      <span className="amount">{money(usage.costUsd)}</span>
    </>
  );
  return (
    <Fold className="pass" summary={summary}>
      <div className="transcript">
        {reason && <p className="note warn">{reason}</p>}
        <p className="soft">
          {count(usage.modelCalls, 'call')} to {model}, on {listSome(files, 8) || 'no file'}.
          {index === undefined && ' No transcript is stored.'}
        </p>
        {index !== undefined && <Transcript path={pathOf(`/passes/${index}`)} />}
      </div>
    </Fold>
  );
}

function Transcript({ path }: { path: string }) {
  const log = useData<PassLog>(path);
  return <Loaded from={log}>{({ transcript }) => inOrder(transcript, (entry) => <Entry entry={entry} />)}</Loaded>;
}

function Entry({ entry }: { entry: TranscriptEntry }) {
  const calls = entry.role === 'assistant' ? entry.calls : [];
  const gist = calls.map(({ tool }) => tool).join(', ') || clip(oneLine(entry.text.slice(0, 400)), 120);
  const summary = (
    <>
      <strong>{entry.role === 'tool' && !entry.ok ? 'Refused' : SPEAKERS[entry.role]}</strong>
      <span className="soft clipped">{entry.role === 'tool' ? entry.tool : gist}</span>
      {entry.role === 'assistant' && <span className="soft amount">{money(entry.usage.costUsd)}</span>}
    </>
  );
  return (
    <Fold summary={summary} startsOpen={entry.role === 'assistant' || entry.role === 'error'}>
      {entry.text && <pre>{entry.text}</pre>}
      {inOrder(calls, ({ tool, input }) => (
        <pre>{legible(`${tool} ${JSON.stringify(input, null, 2)}`)}</pre>
      ))}
    </Fold>
  );
}
