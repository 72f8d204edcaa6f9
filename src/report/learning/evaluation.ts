import {
  type CaseDifference,
  type CaseResult,
  type Comparison,
  type Described,
  type Evaluation,
  isPass,
  type PairedScores,
  RATE_NAMES,
  type Rate,
  type ReplayForecast,
  type Scores,
} from '../../domain/evaluation.ts';
import type { Usage } from '../../domain/pass.ts';
import { groupBy } from '../../util/collections.ts';
import { clip, count, listSome, oneLine } from '../../util/text.ts';
import { renderTable } from '../table.ts';
import { dollars } from '../wording.ts';

export const RECOMMENDATIONS: Record<Comparison['recommendation'], string> = {
  promote: 'Promote the candidate',
  keep: 'Keep the baseline',
  gather_more: 'Gather more cases',
};

const MAX_LISTED = 40;

export const percent = (share: number): string => `${Math.round(share * 100)}%`;
const seconds = (milliseconds: number) => `${(milliseconds / 1000).toFixed(1)} s`;
const tokens = ({ inputTokens, outputTokens }: Usage) =>
  `${inputTokens.toLocaleString('en-US')} in, ${outputTokens.toLocaleString('en-US')} out`;

const rateText = ({ count, of, interval }: Rate) =>
  interval ? `${count} of ${of}, ${percent(count / of)} (${interval.map(percent).join(' to ')})` : 'no case';

/** One column for each set of scores. */
export function scoreRows(...all: Scores[]): string[][] {
  const row = (name: string, cell: (scores: Scores) => string) => [name, ...all.map(cell)];
  return [
    ...Object.entries(RATE_NAMES).flatMap(([key, name]) => [
      row(name, ({ rates }) => rateText(rates[key as keyof Scores['rates']])),
      ...(key === 'caught' && all.some(({ caughtByLink }) => caughtByLink?.inferred.of)
        ? (['declared', 'inferred'] as const).map((link) =>
            row(`  ${link}`, ({ caughtByLink }) => (caughtByLink ? rateText(caughtByLink[link]) : 'no case')),
          )
        : []),
    ]),
    row('Findings', ({ findings }) => String(findings)),
    row('Time, median and 90th percentile', ({ latencyMs }) =>
      latencyMs ? `${seconds(latencyMs.median)}, ${seconds(latencyMs.p90)}` : 'none',
    ),
    row('Tokens', ({ usage }) => tokens(usage)),
    row('Cost', ({ usage }) => dollars(usage.costUsd)),
    row('Score', ({ score }) => score?.toFixed(3) ?? 'none'),
  ];
}

export const describedText = ({ model, prompts, lessons, isBaseline }: Described): string =>
  [
    model,
    isBaseline && 'no investigation, guidance, lenses or verifier',
    prompts.length > 0 && `own prompts: ${listSome(prompts, 4)}`,
    lessons.length > 0 && `lessons: ${listSome(lessons, 4)}`,
  ]
    .filter(Boolean)
    .join('; ');

export const spentText = (spent: Usage): string =>
  `This run made ${count(spent.modelCalls, 'call')}: tokens ${tokens(spent)}, ${dollars(spent.costUsd)}.`;

export const tallyText = ({ better, worse, changes }: PairedScores): string =>
  `The candidate is better on ${better} and worse on ${worse} of ${count(changes, 'change')}.`;

const unscoredLines = (unscored: Evaluation['unscored']) =>
  [...groupBy(unscored, ({ reason }) => reason)].map(
    ([reason, all]) => `${count(all.length, 'case')} not scored: ${reason}.`,
  );

export const notesOf = ({ unscored, caveats }: Evaluation | Comparison): string[] => [
  'Ranges are 95% intervals.',
  ...unscoredLines(unscored),
  ...caveats,
];

export const progressLine = ({ id, outcome, reason, isReused }: CaseResult, done: number, asked: number): string =>
  `[${done}/${asked}] ${id} ${outcome}${isReused ? ', as before' : ''}${reason ? `: ${oneLine(reason)}` : ''}`;

/** With the gravest severity of the findings that decided it. */
export function outcomeText({ outcome, findings }: CaseResult): string {
  const [gravest] = findings.flatMap(({ isMatch, severity }) => (isMatch ? severity : [])).sort();
  return gravest && outcome !== 'failed' ? `${outcome} (${gravest})` : outcome;
}

export const differenceTable = (differences: readonly CaseDifference[], sides: string[]): string =>
  renderTable([
    ['Case', 'Kind', ...sides, 'About'],
    ...differences.map(({ baseline, candidate }) => [
      baseline.id,
      baseline.kind,
      outcomeText(baseline),
      outcomeText(candidate),
      clip(baseline.title, 60),
    ]),
  ]);

const blocks = (...all: (string | false)[]) => all.filter(Boolean).join('\n\n');

export function renderEvaluation(evaluation: Evaluation): string {
  const { configuration, split, cases, notRun, spent } = evaluation;
  const wrong = cases.filter(({ outcome }) => !isPass(outcome) && outcome !== 'not_run');
  const rows = wrong.map(({ id, outcome, receiptId = 'none', reason, title }) => [
    id,
    outcome,
    receiptId,
    clip(reason ?? title, 70),
  ]);
  return blocks(
    `${count(cases.length - notRun, 'case')} replayed (${split}) with ${describedText(configuration)}`,
    rows.length > 0 && renderTable([['Case', 'Outcome', 'Receipt', 'About'], ...rows.slice(0, MAX_LISTED)]),
    rows.length > MAX_LISTED && `  and ${rows.length - MAX_LISTED} more, which --json lists`,
    renderTable([['', 'Result'], ...scoreRows(evaluation)]),
    notesOf(evaluation).join('\n'),
    spentText(spent),
    notRun > 0 &&
      `No result for ${count(notRun, 'case')}: ${oneLine(cases.find(({ outcome }) => outcome === 'not_run')?.reason ?? '')}. Run it again to go on. --budget-tokens and --budget-usd raise the budget.`,
  );
}

export function renderComparison(comparison: Comparison): string {
  const { configurations, learning, differences, heldOut, recommendation, reason, spent } = comparison;
  const sides = ['Baseline', 'Candidate'];
  const table = (title: string, contest: PairedScores) =>
    `${renderTable([[title, ...sides], ...scoreRows(contest.baseline, contest.candidate)])}\n  ${tallyText(contest)}`;
  return blocks(
    `Baseline   ${describedText(configurations.baseline)}\nCandidate  ${describedText(configurations.candidate)}`,
    differences.length > 0 ? differenceTable(differences, sides) : 'No learning case differs.',
    table('Learning set', learning),
    table('Held-out set', heldOut),
    notesOf(comparison).join('\n'),
    spentText(spent),
    `${RECOMMENDATIONS[recommendation]}: ${reason}.`,
  );
}

export function renderReplayForecast(forecast: ReplayForecast): string {
  const { cases, sides, judging, estimate, budget, unscored } = forecast;
  const cost = (usage: Usage) =>
    `${count(usage.modelCalls, 'call')}, tokens ${tokens(usage)}, ${dollars(usage.costUsd)}`;
  const limits = [budget.tokens !== null && count(budget.tokens, 'token'), budget.usd !== null && `$${budget.usd}`];
  return blocks(
    [`Plan for ${count(cases, 'case')}. Nothing was sent.`, ...unscoredLines(unscored)].join('\n'),
    ...sides.map(({ configuration, reviews, reused, failures, estimate }) =>
      [
        describedText(configuration),
        `${count(reviews, 'review')} to make, ${reused} kept from earlier runs${failures > 0 ? `, ${failures} that cannot be made` : ''}`,
        cost(estimate),
      ].join('\n  '),
    ),
    judging !== undefined && `${judging.model}, as the judge, at most\n  ${cost(judging.estimate)}`,
    [
      `Estimate  ${cost(estimate)}`,
      '          for one uncached reply from each pass; tool calls and verifying add to it',
      `Budget    ${limits.filter(Boolean).join(', ')}${forecast.fitsBudget ? '' : '; too small for one run, and the next would continue'}`,
    ].join('\n'),
  );
}
