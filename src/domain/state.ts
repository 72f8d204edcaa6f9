// What one review of a change hands to the next. It is plain JSON, so it can be kept anywhere.
import { digest } from './digest.ts';
import { type Finding, isSameDefect } from './finding.ts';
import { isRewording } from './likeness.ts';
import { citedCode } from './place.ts';
import type { FileCoverage, Receipt } from './receipt.ts';
import type { Span } from './spans.ts';

/** A digest of each thing, other than the code, that decides what a review says. */
export type Setup = Record<'reviewer' | 'prompts' | 'models' | 'guidance' | 'lessons' | 'context', string>;

export interface Revisions {
  mergeBase: string;
  head: string;
}

/** Why no model is shown a file. An `unreviewed` one keeps the change from being approved. */
export interface Skipped {
  status: 'excluded' | 'unreviewed';
  reason: string;
}

export interface FileRecord extends Omit<FileCoverage, 'status' | 'reason'> {
  /** A digest of its paths, modes and blobs on both sides, and of the rules that exclude it. */
  version: string;
  changedBytes: number;
  skipped?: Skipped;
  /** What reading it does not settle. */
  caveat?: string;
  /** Of the changed text that `owed` counts in. */
  length: number;
  /** By pass, what is still to be read. Missing once every pass has completed on all of it. */
  owed?: Record<string, Span[]>;
  /** The declarations that its change adds or alters, and those that it removes. */
  declares: string[];
  removes: string[];
  holdsSecrets?: true;
}

/** What has been read, and by which reviewer. */
export interface Ledger extends Revisions, Pick<Receipt, 'fingerprint' | 'summary' | 'investigation' | 'dismissed'> {
  receiptId: string;
  setup: Setup;
  baseTree: string;
  headTree: string;
  files: FileRecord[];
  /** While something is owed: the revisions since which its reader has to be told what moved. */
  owedSince?: Revisions;
  /** The last review that left nothing unread. */
  lastComplete?: Revisions & { receiptId: string };
}

/** A finding, with the revisions in which its citation stands. */
export interface Tracked extends Revisions {
  finding: Finding;
  /** The cited file's blob, where it is known. */
  blob?: string;
  /** The head's tree when a pass last reported it. It cannot be called fixed there. */
  reportedIn?: string;
  /** The changed files that it rests on: its own or, for a finding outside the change, those that the pass read. */
  sources: string[];
  /** What an outdated finding cited when it was reported, and in which blob. */
  original?: { cited: Pick<Finding, 'startLine' | 'endLine' | 'quote' | 'frame' | 'suggestion'>; blob?: string };
  closed?: Closure;
}

/** A closed finding opens again if the tree `reportedIn` comes back, this `blob` of its file, or else its code. */
export interface Closure {
  blob?: string;
  /**
   * `rewritten` and `mended` are fixes, on the cited lines and elsewhere. `marked` stood dismissed when its lines
   * changed.
   */
  cause?: 'left' | 'rewritten' | 'mended' | 'marked';
  /** A `mended` one stays closed until one of these files is as it was before the fix, or one of these quotes is gone. */
  faulty?: { path: string; blob?: string }[];
  quotes?: { path: string; quote: string }[];
}

export interface ReviewState {
  /** Without it the review is full, and the findings still stand. */
  ledger?: Ledger;
  /** Where there is none, and the cause is known. */
  whyNoLedger?: string;

  findings: Tracked[];
  /** The receipts that this state has taken in. */
  receiptIds: string[];
}

export const NO_STATE: ReviewState = { findings: [], receiptIds: [] };

/** All that a receipt alone can hand on. */
export function stateOfReceipt({ id, mergeBase, head, findings, coverage }: Receipt): ReviewState {
  const changed = coverage.files.map(({ path }) => path);
  const sourcesOf = ({ path }: Finding) => {
    const own = coverage.files.find((file) => file.path === path || file.oldPath === path);
    return own ? [own.path] : changed;
  };
  return {
    findings: findings.map((finding) => ({ finding, mergeBase, head, sources: sourcesOf(finding) })),
    receiptIds: [id],
  };
}

/**
 * Takes one change's latest states, newest first. Reviews that ran at the same time did not see each other, so the
 * findings of each count. The newest one's ledger does.
 */
export function latestState(history: readonly { id: string; state: ReviewState }[]): ReviewState {
  const takenIn = new Set(history.flatMap(({ id, state }) => state.receiptIds.filter((other) => other !== id)));
  const tips = history.filter(({ id }, index) => index === 0 || !takenIn.has(id));
  const findings = new Map<string, Tracked>();
  for (const tracked of tips.flatMap(({ state }) => state.findings)) {
    const identity = `${tracked.finding.key} ${tracked.finding.title}`;
    if (!findings.has(identity)) findings.set(identity, tracked);
  }
  return {
    ledger: history[0]?.state.ledger,
    findings: [...findings.values()],
    receiptIds: history.map(({ id }) => id),
  };
}

export const isSameTracked = ({ finding: a }: Tracked, { finding: b }: Tracked): boolean =>
  a.key === b.key ? isRewording(a, b, citedCode(a)) : isSameDefect(a, b) && isRewording(a, b, citedCode(a));

/** Adds what a review under another name found in `headTree`. What it reported there outweighs a closed or milder one. */
export function withFindingsOf(own: readonly Tracked[], others: readonly Tracked[], headTree?: string): Tracked[] {
  const unmatched = new Set(own);
  const [kept, added] = [new Map(own.map((one) => [one, one])), [] as Tracked[]];
  const keyed = (tracked: Tracked, key: string) => ({ ...tracked, finding: { ...tracked.finding, key } });
  const weightOf = ({ closed, finding }: Tracked) =>
    closed ? '9' : `${Number(finding.status !== 'verified')}${finding.severity}`;
  for (const other of others) {
    const { key, title } = other.finding;
    const same = [...unmatched].find((one) => isSameTracked(one, other));
    if (same) {
      unmatched.delete(same);
      if (other.reportedIn === headTree && weightOf(other) < weightOf(same))
        kept.set(same, keyed(other, same.finding.key));
    } else {
      // Each history gives out its own keys, so two defects on one line may have the same.
      const isTaken = own.some(({ finding }) => finding.key === key);
      added.push(isTaken ? keyed(other, digest(key, title).slice(0, 12)) : other);
    }
  }
  return [...kept.values(), ...added];
}
