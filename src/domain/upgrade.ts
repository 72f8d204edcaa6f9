// Reads, as facts, the findings that releases up to 0.2.0 handed from one review to the next.
import { defectOf, type Fact, named } from './facts.ts';
import { type Finding, isFromModel } from './finding.ts';
import type { Receipt } from './receipt.ts';
import type { Revisions } from './revisions.ts';

export interface OldTracked extends Revisions {
  finding: Finding;
  /** The changed files that it rests on. */
  sources: string[];
  /** The head's tree when a pass last reported it. */
  reportedIn?: string;
  /** What an outdated finding cited when it was reported. */
  original?: { cited: Pick<Finding, 'startLine' | 'endLine' | 'quote' | 'frame' | 'suggestion'> };
  closed?: { cause?: 'left' | 'rewritten' | 'mended' | 'marked'; quotes?: { path: string; quote: string }[] };
}

/** Older than any fact. */
const LONG_AGO = new Date(0).toISOString();

export function factsOfTracked({ mergeBase, head, sources, reportedIn, original, closed, ...old }: OldTracked): Fact[] {
  const { mark: _, carried, ...finding } = old.finding;
  if (!isFromModel(finding)) return [];
  const written = { at: LONG_AGO, defect: defectOf(finding) };
  const { outdated, ...reported } = { ...finding, ...original?.cited };
  const facts: Fact[] = [finding, ...(original ? [reported] : [])].map((one) =>
    named({ ...written, kind: 'finding', tree: reportedIn, mergeBase, head, sources, finding: one }),
  );
  if (closed?.cause !== 'rewritten' && closed?.cause !== 'mended') return facts;
  const witnesses = (closed.quotes ?? []).map((cited) => ({ ...cited, copies: 1 }));
  const stood = closed.cause === 'mended' ? [finding.frame?.digest ?? ''] : undefined;
  const fix = { reason: 'An earlier review saw it fixed.', evidence: [] };
  return [...facts, named({ ...written, kind: 'closure', reason: 'fixed', fix, witnesses, stood, gone: [] })];
}

/** The first release stored receipts alone. */
export const trackedOfReceipt = ({ mergeBase, head, findings, coverage }: Receipt): OldTracked[] =>
  findings.map((finding) => {
    const own = coverage.files.filter(({ path, oldPath }) => [path, oldPath].includes(finding.path));
    return { finding, mergeBase, head, sources: (own.length > 0 ? own : coverage.files).map(({ path }) => path) };
  });
