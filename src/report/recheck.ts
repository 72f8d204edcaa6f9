import type { RecheckResult, Route } from '../domain/recheck.ts';
import { listSome, showPath } from '../util/text.ts';
import { signalBlocks } from './guard.ts';
import { renderTerminal } from './terminal.ts';
import { inert, joinBlocks, lastLines, painter, type Screen, type Style, wrap } from './terminal-text.ts';
import { short } from './wording.ts';

const ROUTES: Record<Route, [title: string, style: Style]> = {
  cleared: ['Cleared', ['bold', 'green']],
  returned: ['Returned', ['bold', 'red']],
  general_review: ['Needs a general review', ['bold', 'yellow']],
};

/** The verdict that stands comes last: the general review's, where there was one. */
export function renderRecheck(result: RecheckResult, screen: Screen): string {
  const { route, reason, gate, guard, packet, votes, findings = [], review } = result;
  const paint = painter(screen.color);
  const [title, style] = ROUTES[route];
  const detail = (label: string, text: string | undefined) =>
    text ? [paint('dim', inert(`${label.padEnd(10)}${text}`))] : [];
  const output = gate?.outcome === 'failed' ? lastLines(gate.output) : [];
  const open = findings.flatMap(({ key, severity, title: what, path, startLine }) =>
    wrap(`${severity} ${what} (${showPath(path)}:${startLine}; key ${key})`, 100),
  );

  const blocks = [
    [paint('dim', `Recheck of ${short(result.approved)}..${short(result.head)}`)],
    output.length > 0 ? [paint('bold', "The end of the gate's output"), ...output] : [],
    ...(guard ? signalBlocks(guard, screen) : []),
    open.length > 0 ? [paint('bold', 'Still open'), ...open.map((line) => `  ${line}`)] : [],
    [
      `${paint(style, review && route === 'general_review' ? 'Sent to a general review' : title)}: ${inert(reason)}.`,
      ...detail('Gate', gate?.outcome),
      ...detail('Old tests', result.approvedTests?.outcome.replaceAll('_', ' ')),
      ...votes.flatMap(({ question, label, score, vote }) =>
        detail('Vote', `${question}: ${label} at ${score}, so ${vote}`),
      ),
      ...detail('Rebased', packet && listSome(packet.rebased.map(showPath), 5)),
      ...detail('Left out', packet && listSome(packet.omitted, 5)),
      ...detail(
        'Audit',
        result.audited ? 'this clear was drawn for a general review, whose verdict stands' : undefined,
      ),
      ...detail('Round', result.id),
    ],
  ];
  return `${joinBlocks(blocks)}\n${review ? `\n${renderTerminal(review, screen)}` : ''}`;
}
