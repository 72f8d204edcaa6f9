// What a page shows in place of its content.
import type { ReactNode } from 'react';
import type { Loading } from '../api.ts';
import { sentence } from '../words.ts';
import { Icon, type IconName } from './icon.tsx';

export function Loaded<Data>({ from, children }: { from: Loading<Data>; children(data: Data): ReactNode }) {
  const { data, error, reload } = from;
  if (data === undefined) return error ? <Failure message={error} retry={reload} /> : <Skeleton />;
  return (
    <>
      <Problem message={error && `This may be out of date. ${error}`} />
      {children(data)}
    </>
  );
}

const Skeleton = () => (
  <div className="skeleton" role="status" aria-label="Loading">
    <i />
    <i />
    <i />
    <i />
  </div>
);

export const Empty = ({ icon, title, children }: { icon: IconName; title: string; children?: ReactNode }) => (
  <div className="empty">
    <Icon name={icon} />
    <strong>{title}</strong>
    {children && <p>{children}</p>}
  </div>
);

export const Failure = ({ message, retry }: { message: string; retry(): void }) => (
  <div className="empty failure" role="alert">
    <Icon name="warn" />
    <strong>This could not be loaded</strong>
    <p>{sentence(message)}</p>
    <button type="button" onClick={retry}>
      Try again
    </button>
  </div>
);

export const Problem = ({ message }: { message?: string }) =>
  message && (
    <p className="note bad" role="alert">
      {sentence(message)}
    </p>
  );
