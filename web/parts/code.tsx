import { inOrder } from './bits.tsx';

export interface Row {
  /** One for each gutter. */
  numbers: (number | undefined)[];
  text: string;
  kind?: 'cited' | 'added' | 'removed' | 'break';
}

const SIGNS = { cited: '›', added: '+', removed: '−', break: '' };

/** Long lines wrap, so that nothing of the code is out of sight. */
export const Code = ({ rows }: { rows: Row[] }) => (
  <div className="code">
    {inOrder(rows, ({ numbers, text, kind }) => (
      <div className={kind}>
        {inOrder(numbers, (number) => (
          <span className="number">{number}</span>
        ))}
        <span className="sign">{kind && SIGNS[kind]}</span>
        <code>{text}</code>
      </div>
    ))}
  </div>
);
