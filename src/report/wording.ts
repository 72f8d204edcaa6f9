// What every rendering says in the same words.
import type { Citation } from '../domain/citation.ts';
import { type DismissedFinding, type Finding, isRemark, isSerious } from '../domain/finding.ts';
import { HOW_TO_NAME_A_MODEL } from '../domain/model-name.ts';
import { isRead, type PassRecord, type Receipt, type Verdict } from '../domain/receipt.ts';
import { groupBy, unique } from '../util/collections.ts';
import { count, formatBytes, showPath } from '../util/text.ts';

export const VERDICT_TITLES: Record<Verdict, string> = {
  approve: 'Approved',
  request_changes: 'Changes requested',
  incomplete: 'Incomplete',
};

export const short = (sha: string): string => sha.slice(0, 10);

export function place({ path, startLine, endLine, side }: Omit<Citation, 'quote'>): string {
  const lines = endLine > startLine ? `${startLine}-${endLine}` : startLine;
  return `${showPath(path)}:${lines}${side === 'base' ? ' (before the change)' : ''}`;
}

const isSettled = ({ certain, status }: Finding) => certain || status !== 'verified';

export function verdictReason({ verdict, model, findings, coverage, passes }: Receipt): string {
  const serious = findings.filter(isSerious);
  const verified = serious.filter(({ status }) => status === 'verified').length;
  if (verdict === 'request_changes') return `${count(verified, 'verified finding')} must be fixed`;
  if (verdict === 'approve') {
    return !coverage.files.some(isRead)
      ? 'every changed file is excluded, so nothing was read'
      : 'nothing blocks this change';
  }
  const unread = coverage.files.filter(({ status }) => status === 'unreviewed' || status === 'partial').length;
  const unfinished = unique(passes.filter(({ status }) => status !== 'completed').map(({ name }) => name));
  const reasons = [
    model === null && 'no model read this change',
    model !== null && unread > 0 && `${count(unread, 'file')} not fully reviewed`,
    unfinished.length > 0 && `unfinished: ${unfinished.join(', ')}`,
    verified > 0 &&
      `${count(verified, serious.every(isSettled) ? 'certain finding' : 'verified finding')} must be fixed`,
    serious.length > verified && `${count(serious.length - verified, 'finding')} unresolved`,
  ];
  return reasons.filter(Boolean).join('; ');
}

const finderName = (pass: string) => (pass === 'static' ? 'static analysis' : `the ${pass} review`);

/** What stands before a finding's title. */
export const labelOf = (finding: Finding): string => (isRemark(finding) ? 'Remark' : finding.severity);

export function statusOf(finding: Finding): string {
  const { verification, status, certain, pass, alsoFoundBy = [], carried, outdated, mark } = finding;
  const notes = [
    certain ? 'certain' : status,
    verification?.regradedFrom && `reported as ${verification.regradedFrom}`,
    `found by ${[pass, ...alsoFoundBy].map(finderName).join(' and ')}`,
    carried && (outdated ? 'still open, though the cited code changed' : 'still open'),
    mark && `marked ${mark.outcome}`,
  ];
  return notes.filter(Boolean).join(', ');
}

export function whyDismissed({ reason, verification, problem, fix, mark, key }: DismissedFinding): string {
  if (reason === 'fixed') return `Fixed: ${fix?.reason}`;
  if (reason === 'marked')
    return `Marked ${mark?.outcome} by ${mark?.by} (key ${key})${mark?.note ? `: ${mark.note}` : ''}`;
  return reason === 'refuted' ? `Refuted: ${verification?.reason}` : `Bad citation: ${problem}`;
}

export function coverageLine({ coverage: { files, reviewedBytes, changedBytes } }: Receipt): string {
  const statuses = [...groupBy(files, ({ status }) => status)].map(
    ([status, group]) => `${group.length} ${status === 'carried' ? 'reviewed earlier' : status}`,
  );
  return `${formatBytes(reviewedBytes)} of ${formatBytes(changedBytes)} read; ${count(files.length, 'file')}: ${statuses.join(', ')}`;
}

/** The files that were not read in full, grouped by why. */
export function unreadFiles({ coverage }: Receipt): { why: string; paths: string[] }[] {
  const notable = coverage.files.filter((file) => !isRead(file) || file.reason);
  return [...groupBy(notable, ({ status, reason }) => `${status}: ${reason}`)].map(([why, files]) => ({
    why,
    paths: files.map(({ path }) => showPath(path)),
  }));
}

/** Where the model was given less related code than usual. It is empty if nowhere. */
export const contextLimits = ({ investigation: { gaps, cuts } }: Receipt): string =>
  [
    gaps.length > 0 && `callers and tests may be missing for ${count(gaps.length, 'file')}`,
    cuts.length > 0 && 'some related code was left out',
  ]
    .filter(Boolean)
    .join('; ');

export const PASS_ENDINGS: Record<PassRecord['status'], string> = {
  completed: 'completed',
  failed: 'failed',
  evidence_invalid: 'cited code that is not there',
  budget_exhausted: 'ran out of budget',
};

export const unfinishedPasses = ({ passes }: Receipt): string[] =>
  unique(
    passes
      .filter(({ status }) => status !== 'completed')
      .map(({ name, status, reason }) => `${name} ${PASS_ENDINGS[status]}: ${reason}`),
  );

export const dollars = (usd: number | null): string =>
  usd === null ? 'cost unknown' : `$${usd.toFixed(usd < 1 ? 4 : 2)}`;

export const modeLine = ({ mode, modeReason }: Receipt): string => `${mode}: ${modeReason}`;

export function usageLine({ usage, passes, model }: Receipt): string {
  const { modelCalls, inputTokens, cachedInputTokens, outputTokens, costUsd, wallMs } = usage;
  const time = `${(wallMs / 1000).toFixed(1)} s`;
  if (modelCalls === 0) return `no model calls, ${time}`;
  const number = (amount: number) => amount.toLocaleString('en-US');
  const cached = cachedInputTokens > 0 ? ` (${number(cachedInputTokens)} cached)` : '';
  const models = unique([model, ...passes.map((pass) => pass.model)]).join(', ');
  return `${models}; ${count(modelCalls, 'call')}, ${number(inputTokens)} tokens in${cached}, ${number(outputTokens)} out, ${dollars(costUsd)}, ${time}`;
}

export function nextStep({ model, passes, expiringLessons = [] }: Receipt): string | undefined {
  const isUnfinished = passes.some(({ status }) => status !== 'completed');
  const steps = [
    model === null ? HOW_TO_NAME_A_MODEL : isUnfinished && 'Run the review again to continue with what is left.',
    ...expiringLessons.map(
      ({ id, expires }) => `The lesson ${id} expires on ${expires}. To keep it: counterproof lessons renew ${id}`,
    ),
  ];
  return steps.filter(Boolean).join('\n\n') || undefined;
}
