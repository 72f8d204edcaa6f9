// One page with no script and nothing to fetch, so that it can be mailed or kept as a build artifact.
import {
  type CaseDifference,
  type CaseResult,
  type Comparison,
  isPass,
  type PairedScores,
  RATE_NAMES,
  type Rate,
  type Scores,
} from '../../domain/evaluation.ts';
import { short } from '../wording.ts';
import { placesText } from './cases.ts';
import {
  describedText,
  notesOf,
  outcomeText,
  percent,
  RECOMMENDATIONS,
  scoreRows,
  spentText,
  tallyText,
} from './evaluation.ts';
import { html } from './html-text.ts';

const STYLE = html`<style>
:root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --soft: #59636e; --rule: #d5dae0; --baseline: #a35a00; --candidate: #0b62c4; --good: #17733a; --bad: #b82330 }
@media (prefers-color-scheme: dark) { :root { --page: #12161c; --ink: #e4e9ef; --soft: #9aa5b1; --rule: #343c46; --baseline: #eaa94a; --candidate: #6cb2ff; --good: #5fcf85; --bad: #ff8b8b } }
body { background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; margin: 2rem auto; max-width: 74rem; padding: 0 1rem; overflow-wrap: break-word }
h1 { margin: 0 } h2 { margin: 2rem 0 .25rem } p { margin: .4rem 0 }
.pair { display: grid; gap: .5rem 2.5rem; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); align-items: start }
.pair > * { min-width: 0 }
@media (min-width: 60rem) { .figures { grid-template-columns: 2fr 3fr } }
table { border-collapse: collapse; width: 100%; font-size: .87rem; font-variant-numeric: tabular-nums }
th, td { border-bottom: 1px solid var(--rule); padding: .35rem .5rem .35rem 0; text-align: left; vertical-align: top }
tbody th { font-weight: normal }
details { border-bottom: 1px solid var(--rule); padding: .5rem 0 } summary { cursor: pointer }
svg { width: 100%; font-size: 12px } svg text { fill: currentColor } svg line { stroke: currentColor }
.soft { color: var(--soft) } .rule { color: var(--rule) } .baseline { color: var(--baseline) } .candidate { color: var(--candidate) } .good { color: var(--good) } .bad { color: var(--bad) }
</style>`;

const CHART = { width: 480, left: 10, span: 400, row: 62 };
const xOf = (share: number) => (CHART.left + share * CHART.span).toFixed(1);

function estimate({ count, of, interval }: Rate, side: keyof CaseDifference, y: number) {
  if (!interval) return undefined;
  const x = xOf(count / of);
  const dot =
    side === 'baseline'
      ? html`<rect x="${Number(x) - 4.5}" y="${y - 4.5}" width="9" height="9"/>`
      : html`<circle cx="${x}" cy="${y}" r="5"/>`;
  return html`<g class="${side}" fill="currentColor"><line x1="${xOf(interval[0])}" x2="${xOf(interval[1])}" y1="${y}" y2="${y}" stroke-width="2"/>${dot}<text x="${CHART.width}" y="${y + 4}" text-anchor="end">${count} of ${of}</text></g>`;
}

function chart({ baseline, candidate }: PairedScores, title: string) {
  const keys = (Object.keys(RATE_NAMES) as (keyof Scores['rates'])[]).filter((key) => baseline.rates[key].of > 0);
  const ticks = [0, 0.25, 0.5, 0.75, 1];
  const rows = keys.map((key, index) => {
    const top = index * CHART.row;
    const grid = ticks.map(
      (share) => html`<line class="rule" x1="${xOf(share)}" x2="${xOf(share)}" y1="${top + 22}" y2="${top + 58}"/>`,
    );
    return html`<text x="${CHART.left}" y="${top + 16}">${RATE_NAMES[key]} <tspan class="soft">(${key === 'caught' ? 'more' : 'fewer'} is better)</tspan></text>${grid}${estimate(baseline.rates[key], 'baseline', top + 32)}${estimate(candidate.rates[key], 'candidate', top + 48)}`;
  });
  const bottom = keys.length * CHART.row + 12;
  const labels = ticks.map(
    (share) => html`<text class="soft" x="${xOf(share)}" y="${bottom}" text-anchor="middle">${percent(share)}</text>`,
  );
  return html`<svg viewBox="0 0 ${CHART.width} ${bottom + 6}" role="img" aria-label="${title}: each rate with its 95% interval, as in the table">${rows}${labels}</svg>`;
}

function section(title: string, contest: PairedScores) {
  if (contest.changes === 0) return html`<h2>${title}</h2><p>No case was replayed.</p>`;
  const rows = scoreRows(contest.baseline, contest.candidate).map(
    ([name, ...cells]) => html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
  );
  return html`<h2>${title}</h2><p>${tallyText(contest)}</p>
<div class="pair figures">${chart(contest, title)}<table><thead><tr><td></td><th class="baseline">■ Baseline</th><th class="candidate">● Candidate</th></tr></thead><tbody>${rows}</tbody></table></div>`;
}

const outcomeOf = (one: CaseResult) => html`<b class="${isPass(one.outcome) ? 'good' : 'bad'}">${outcomeText(one)}</b>`;

function account(side: keyof CaseDifference, { findings, reason, receiptId }: CaseResult) {
  const said = findings.map(
    (finding) =>
      html`<p><b>${finding.severity} ${finding.title}</b> <span class="soft">${placesText([finding], 1)}</span><br>${finding.explanation}</p>`,
  );
  return html`<div><p class="${side}">The ${side}${receiptId && `, receipt ${receiptId}`}</p>${reason && html`<p>${reason}</p>`}${said}${!reason && said.length === 0 && html`<p>No finding.</p>`}</div>`;
}

function difference({ baseline, candidate }: CaseDifference) {
  const { id, kind, title, base, head, locations } = baseline;
  return html`<details><summary>${outcomeOf(baseline)} → ${outcomeOf(candidate)} ${title}</summary>
<p class="soft">Case ${id}, ${kind.replace('_', ' ')}, ${short(base)}..${short(head)}${locations.length > 0 && `, at ${placesText(locations, 4)}`}</p>
<div class="pair">${account('baseline', baseline)}${account('candidate', candidate)}</div></details>`;
}

export function renderComparisonHtml(comparison: Comparison): string {
  const { configurations, learning, differences, heldOut, recommendation, reason, spent } = comparison;
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Counterproof: ${RECOMMENDATIONS[recommendation]}</title>${STYLE}</head><body>
<p class="soft">Counterproof comparison</p><h1>${RECOMMENDATIONS[recommendation]}</h1>
<p>${reason.charAt(0).toUpperCase()}${reason.slice(1)}.</p>
<p><b class="baseline">■ Baseline</b> ${describedText(configurations.baseline)}<br><b class="candidate">● Candidate</b> ${describedText(configurations.candidate)}</p>
${section('Learning set', learning)}
<h2>Learning cases that differ</h2>${differences.length > 0 ? differences.map(difference) : html`<p>None.</p>`}
${section('Held-out set', heldOut)}
<h2>How far this goes</h2><ul>${notesOf(comparison).map((note) => html`<li>${note}</li>`)}</ul>
<p class="soft">${spentText(spent)}</p>
</body></html>
`.text;
}
