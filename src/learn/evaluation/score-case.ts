// Holds a receipt against what its case expects.
import { type Case, isInferred, withTwins } from '../../domain/case.ts';
import { overlaps, spanOf } from '../../domain/citation.ts';
import type { CaseOutcome, CaseResult, Judgement, ReplayReceipt } from '../../domain/evaluation.ts';
import { type Claim, type Finding, isFromModel, isRemark, isSerious } from '../../domain/finding.ts';
import { saysTheSame } from '../../domain/likeness.ts';
import { citedCode } from '../../domain/place.ts';
import type { Receipt } from '../../domain/receipt.ts';
import { showPath } from '../../util/text.ts';

/** A citation of a whole file would overlap any bug in it. */
const MAX_SPARE_LINES = 30;
/** A reviewer may cite one complaint at a call today and at its result tomorrow. */
const NEARBY_LINES = 5;

export type Replayed =
  | { receipt: ReplayReceipt; isReused: boolean; judgement?: Judgement }
  | { outcome: 'failed' | 'not_run'; reason: string };

/** Why a review did not finish. A verifier that is unsure has finished. */
export function failureOf({ passes, coverage }: Receipt): string | undefined {
  const pass = passes.find(({ status }) => status !== 'completed');
  if (pass) return `${pass.name} ${pass.status}: ${pass.reason}`;
  const file = coverage.files.find(({ status }) => status === 'unreviewed' || status === 'partial');
  return file && `${showPath(file.path)} was not read: ${file.reason}`;
}

/** A check that needs no model would report the same under any, so it is neither a model's catch nor its alarm. */
export const scoredFindings = ({ findings }: Receipt): Finding[] =>
  findings.filter((one) => isFromModel(one) && !isRemark(one));

export const needsJudge = ({ kind }: Case, receipt: Receipt): boolean =>
  kind === 'regression' && !failureOf(receipt) && scoredFindings(receipt).length > 0;

function hits({ locations, removed = [] }: Case, finding: Claim): boolean {
  return (finding.side === 'base' ? removed : locations).some(
    (place) =>
      place.path === finding.path && overlaps(place, finding) && spanOf(finding) <= spanOf(place) + MAX_SPARE_LINES,
  );
}

function repeats({ finding: marked }: Case, finding: Claim): boolean {
  if (marked?.path !== finding.path) return false;
  const around = { startLine: marked.startLine - NEARBY_LINES, endLine: marked.endLine + NEARBY_LINES };
  return overlaps(around, finding) && saysTheSame(marked, finding);
}

/** It was confirmed on another push. */
const isCarriedOver = ({ finding: confirmed }: Case, finding: Claim) =>
  confirmed?.path === finding.path && citedCode(confirmed).includes(finding.quote) && saysTheSame(confirmed, finding);

const RULES: Record<Case['kind'], [matches: typeof hits, found: CaseOutcome, notFound: CaseOutcome]> = {
  regression: [hits, 'caught', 'missed'],
  // Any finding can catch a regression, so any finding flags a control.
  control: [() => true, 'flagged', 'clean'],
  false_positive: [repeats, 'recurred', 'clean'],
  failed_review: [() => false, 'completed', 'completed'],
};

/** `all` is every frozen case, since a change may hold more bugs than one. */
export function scoreCase(one: Case, replayed: Replayed, all: readonly Case[] = []): CaseResult {
  const { id, kind, split, title, base, head, fix, link, locations } = one;
  const about = { id, kind, split, title, base, head, fix, link, locations, isInferred: isInferred(one) };
  if ('outcome' in replayed) return { ...about, ...replayed, findings: [] };
  const { receipt, isReused, judgement } = replayed;
  const [matches, found, notFound] = RULES[kind];
  const reports = withTwins(one).filter((twin) => twin.head === head && twin.confirmation?.isConfirmed !== false);
  const bugs = all.flatMap(withTwins).filter((other) => other.kind === 'regression');
  const findings = scoredFindings(receipt).map((finding) => {
    const { key, severity, verification, title, explanation, path, startLine, endLine, side } = finding;
    const status =
      isSerious(finding) && finding.status === 'unresolved' && !verification ? 'unverified' : finding.status;
    const isMatch = judgement ? judgement.keys.includes(key) : reports.some((report) => matches(report, finding));
    const isKnownBug = bugs.some((bug) => (bug.head === head ? hits(bug, finding) : isCarriedOver(bug, finding)));
    return { severity, status, title, explanation, path, startLine, endLine, side, isMatch, isKnownBug };
  });
  const isUnread = receipt.coverage.files.every(({ status }) => status === 'excluded');
  const reason = failureOf(receipt) ?? (isUnread ? 'every changed file is excluded, so nothing was read' : undefined);
  const outcome = reason ? 'failed' : findings.some(({ isMatch }) => isMatch) ? found : notFound;
  return {
    ...about,
    outcome,
    reason,
    judgement: judgement?.reason,
    findings,
    receiptId: receipt.id,
    usage: receipt.usage,
    isReused,
  };
}
