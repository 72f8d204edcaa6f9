import { useState } from 'react';
import type { Finding } from '../../src/domain/finding.ts';
import type { Outcome } from '../../src/domain/outcome.ts';
import type { Marked } from '../../src/entry/dashboard/reviews.ts';
import { request, useAction } from '../api.ts';
import { Ago } from '../parts/bits.tsx';
import { Problem } from '../parts/states.tsx';
import { entriesOf, MARKS } from '../words.ts';

interface Props {
  finding: Finding;
  mark: Finding['mark'];
  path: string;
  onMarked(): Promise<void>;
}

export function Marker({ finding, mark, path, onMarked }: Props) {
  const [note, setNote] = useState('');
  const [caveat, setCaveat] = useState<string>();
  const { run, isBusy, error } = useAction();
  async function markAs(outcome: Outcome) {
    setCaveat((await request<Marked>(path, { findingId: finding.id, outcome, note })).caveat);
    setNote('');
    await onMarked();
  }
  const isNewerThanVerdict = mark?.at !== finding.mark?.at;
  return (
    <footer className="marker">
      <input
        className="remark"
        aria-label="Note"
        placeholder="Optional note"
        maxLength={4000}
        value={note}
        onChange={({ target }) => setNote(target.value)}
      />
      <fieldset className="choices" aria-label="Mark this finding">
        <span className="lead">Mark as</span>
        {entriesOf(MARKS).map(([outcome, name]) => (
          <button
            key={outcome}
            type="button"
            aria-pressed={mark?.outcome === outcome}
            aria-disabled={isBusy}
            onClick={() => run(() => markAs(outcome))}
          >
            {name}
          </button>
        ))}
      </fieldset>
      <Problem message={error} />
      <p className="soft" role="status">
        {mark && (
          <>
            Marked {MARKS[mark.outcome].toLowerCase()} by {mark.by}, <Ago at={mark.at} />
            {mark.note ? `: “${mark.note}”` : '.'}{' '}
            {caveat ?? (isNewerThanVerdict && 'The verdict above was reached without this mark.')}
          </>
        )}
      </p>
    </footer>
  );
}
