import type { Forecast } from '../domain/forecast.ts';
import { groupBy } from '../util/collections.ts';
import { count, formatBytes, listSome, showPath } from '../util/text.ts';
import { joinBlocks } from './terminal-text.ts';
import { dollars, short } from './wording.ts';

const pathsLine = (paths: string[]) => `  ${listSome(paths.map(showPath), 8)}`;

/** Plain text. The caller makes it safe for where it goes. */
export function renderForecast(forecast: Forecast): string {
  const { units, estimate, budget, findingsToVerify } = forecast;
  const notRead = groupBy(
    forecast.files.filter(({ status }) => status !== 'planned'),
    ({ status, reason }) => [status, reason].filter(Boolean).join(': '),
  );
  const limits = [
    count(budget.tokens, 'token'),
    ...(budget.usd === null ? [] : [`$${budget.usd}`]),
    count(budget.minutes, 'minute'),
  ];
  const blocks = [
    [
      `Plan for ${forecast.headName}, ${short(forecast.mergeBase)}..${short(forecast.head)}. Nothing was sent.`,
      `Mode      ${forecast.mode}: ${forecast.modeReason}`,
    ],
    units.flatMap(({ files, passes, diffBytes }, index) => [
      `Unit ${index + 1}: ${count(files.length, 'file')}, whose diff with its context is ${formatBytes(diffBytes)}; ${passes.join(', ')}`,
      pathsLine(files),
    ]),
    [...notRead].flatMap(([why, files]) => [why, pathsLine(files.map(({ path }) => path))]),
    [
      `Estimate  ${forecast.model ?? 'no model is named'}; ${count(estimate.modelCalls, 'call')}, ${count(estimate.inputTokens, 'token')} in, ${dollars(estimate.costUsd)}`,
      '          for one uncached reply from each pass; tool calls and verifying add to it',
      ...(findingsToVerify > 0 ? [`Verify    ${count(findingsToVerify, 'earlier finding')}`] : []),
      `Budget    ${limits.join(', ')}${forecast.fitsBudget ? '' : '; too small for one run, and the next would continue'}`,
    ],
  ];
  return joinBlocks(blocks);
}
