import { useMemo } from 'react';
import { count } from '../../src/util/text.ts';
import { Fold, inOrder } from '../parts/bits.tsx';
import { Code } from '../parts/code.tsx';
import { Some } from '../parts/paging.tsx';
import { parsePatch } from './patch.ts';

export function Diff({ patch }: { patch: string }) {
  const files = useMemo(() => parsePatch(patch), [patch]);
  return (
    <section className="stack" aria-label="Diff">
      <h2>{files.length > 0 ? count(files.length, 'changed file') : 'Nothing has been changed yet'}</h2>
      <Some of={files} step={25}>
        {(some) =>
          inOrder(some, ({ name, notes, rows }) => (
            <Fold
              className="source"
              startsOpen
              summary={
                <>
                  <code>{name}</code>
                  <span className="soft">{notes.join(' · ').replace(' file mode 100644', ' file')}</span>
                  <span className="lines end">
                    <ins>+{rows.filter(({ kind }) => kind === 'added').length}</ins>{' '}
                    <del>−{rows.filter(({ kind }) => kind === 'removed').length}</del>
                  </span>
                </>
              }
            >
              <Some of={rows} step={400}>
                {(shown) => <Code rows={shown} />}
              </Some>
            </Fold>
          ))
        }
      </Some>
    </section>
  );
}
