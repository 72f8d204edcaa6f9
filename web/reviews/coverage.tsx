import { groupBy, sum } from '../../src/domain/collections.ts';
import type { FileCoverage, Receipt } from '../../src/domain/receipt.ts';
import { count, formatBytes, showPath } from '../../src/domain/text.ts';
import { Card, Fold, Inline, inOrder, Some } from '../parts/bits.tsx';
import { entriesOf, FILE_STATUSES, percent } from '../words.ts';
import { tile } from './treemap.ts';

const MOST_TILES = 150;
const MAP = { left: 0, top: 0, width: 160, height: 100 };

const linesOf = ({ addedLines, removedLines }: FileCoverage) => addedLines + removedLines;
// By lines alone, one lock file would leave no room for the code.
const sizeOf = (file: FileCoverage) => Math.sqrt(linesOf(file) + 1);

export function Coverage({ receipt: { coverage, findings, investigation } }: { receipt: Receipt }) {
  const { files, reviewedBytes, changedBytes } = coverage;
  const findingsIn = groupBy(findings, ({ path }) => path);
  const largestFirst = files.toSorted((a, b) => linesOf(b) - linesOf(a));
  const tiles = [
    ...largestFirst.slice(0, MOST_TILES).map((file) => ({ name: file.path, status: file.status, size: sizeOf(file) })),
    ...[...groupBy(largestFirst.slice(MOST_TILES), ({ status }) => status)].map(([status, rest]) => ({
      name: count(rest.length, 'more file'),
      status,
      size: sum(rest.map(sizeOf)),
    })),
  ];
  const statuses = Object.keys(FILE_STATUSES);
  tiles.sort((a, b) => statuses.indexOf(a.status) - statuses.indexOf(b.status));
  const gaps = [...investigation.gaps, ...investigation.cuts];
  return (
    <Card
      title="Coverage"
      aside={changedBytes > 0 && `${percent(reviewedBytes, changedBytes)} of ${formatBytes(changedBytes)} read`}
    >
      <div className="map" role="img" aria-label="The changed files by size and status, as they are listed below">
        {inOrder(tile(tiles, MAP), ({ name, status, left, top, width, height }) => (
          <span
            className={FILE_STATUSES[status][1]}
            title={`${name}: ${FILE_STATUSES[status][0]}`}
            style={{
              left: `${(100 * left) / MAP.width}%`,
              width: `${(100 * width) / MAP.width}%`,
              top: `${(100 * top) / MAP.height}%`,
              height: `${(100 * height) / MAP.height}%`,
            }}
          >
            {width > 26 && height > 10 && <span>{name.split('/').at(-1)}</span>}
            {findingsIn.has(name) && <b>{findingsIn.get(name)?.length}</b>}
          </span>
        ))}
      </div>
      {entriesOf(FILE_STATUSES).map(([status, [name, tone]]) => {
        const same = largestFirst.filter((file) => file.status === status);
        const summary = (
          <>
            <i className={`swatch ${tone}`} /> {name} <span className="soft end">{count(same.length, 'file')}</span>
          </>
        );
        const isNotable = tone === 'bad' || tone === 'warn' || files.length <= 8;
        return (
          same.length > 0 && (
            <Fold key={status} summary={summary} startsOpen={isNotable}>
              <Some of={same} step={25}>
                {(some) => (
                  <ul className="files">
                    {inOrder(some, (file) => (
                      <File file={file} findings={findingsIn.get(file.path)?.length} />
                    ))}
                  </ul>
                )}
              </Some>
            </Fold>
          )
        );
      })}
      {gaps.length > 0 && (
        <Fold summary={`Left out of the investigation (${gaps.length})`}>
          <ul className="files">
            {inOrder(gaps, (gap) => (
              <li>{gap}</li>
            ))}
          </ul>
        </Fold>
      )}
    </Card>
  );
}

function File({ file, findings }: { file: FileCoverage; findings?: number }) {
  const { path, oldPath, change, addedLines, removedLines, reason } = file;
  const notes = [findings && count(findings, 'finding'), oldPath && `was ${showPath(oldPath)}`, reason];
  return (
    <li>
      <code>{showPath(path)}</code>
      <span className="lines">
        <ins>+{addedLines}</ins> <del>−{removedLines}</del>
      </span>
      <small>
        <Inline text={[change === 'deleted' && change, ...notes].filter(Boolean).join(' · ')} />
      </small>
    </li>
  );
}
