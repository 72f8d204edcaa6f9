import { compareText } from '../util/collections.ts';
import { digest } from '../util/digest.ts';
import { clip } from '../util/text.ts';
import { type Citation, type LineRange, linesIn } from './citation.ts';
import type { Outcome } from './outcome.ts';
import type { Proof } from './proof.ts';
import type { SignalKind } from './signal.ts';

export const SEVERITIES = ['P0', 'P1', 'P2', 'P3'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** The `pass` of findings that no model made. */
export const STATIC_PASS = 'static';

/** The masked source around a finding, so that a receipt renders without the repository. */
export interface Frame {
  startLine: number;
  lines: string[];
  /** Of the cited lines in full, since `lines` may be cut. */
  digest?: string;
}

/** What a pass reports, before it has a name or has faced the verifier. */
export interface Claim extends Citation {
  pass: string;
  severity: Severity;
  /** A P3 that is no defect, such as a missing test. */
  kind?: 'remark';
  title: string;
  explanation: string;
  suggestion?: string;
  frame?: Frame;
  alsoFoundBy?: string[];
  /** Proved from syntax alone, so it needs no verifier. */
  certain?: true;
  /** The kind of the guard's signal that it stands for. */
  signal?: SignalKind;
  /** The files in which that kind of signal repeats. */
  alsoIn?: string[];
  /** A digest of each repeat, by which a mark knows the ones that its writer saw. */
  repeats?: string[];
}

export interface Verification {
  outcome: 'upheld' | 'refuted' | 'unsure' | 'failed';
  reason: string;
  evidence: Citation[];
  /** The key of the finding that it showed this one to repeat. */
  sameAs?: string;
  /** The severity that it was reported with, where the verifier gave it another. */
  regradedFrom?: Severity;
}

export interface Finding extends Claim {
  id: string;
  key: string;
  status: 'verified' | 'unresolved' | 'unverified';
  verification?: Verification;
  proof?: Proof;
  /** It was reported before the code last changed. */
  carried?: true;
  /** The code that it cited has changed, and nobody has called it fixed. It cites what stands there now. */
  outdated?: true;
  /** The latest mark that applies. */
  mark?: { outcome: Outcome; by: string; at: string; note?: string };
}

export interface Fix {
  reason: string;
  /** Empty where no model had to say so. */
  evidence: Citation[];
}

/** `problem` says what was wrong with the citation. */
export type DismissedFinding = Finding & {
  reason: 'refuted' | 'evidence_invalid' | 'fixed' | 'marked';
  problem?: string;
  fix?: Fix;
};

export const isSerious = ({ severity }: { severity: Severity }): boolean => severity === 'P0' || severity === 'P1';

export const isBlocker = (finding: Finding): boolean => isSerious(finding) && finding.status === 'verified';

export const isRemark = ({ kind }: Pick<Claim, 'kind'>): boolean => kind === 'remark';

export const frameLine = (line: string): string => clip(line, 240);

export const digestOfCode = (lines: readonly string[]): string => digest(lines.map((line) => line.trim())).slice(0, 16);

export function frameAround(lines: readonly string[], range: LineRange): Frame {
  const startLine = Math.max(1, range.startLine - 2);
  const shown = linesIn(lines, { startLine, endLine: Math.min(range.endLine + 2, startLine + 29) });
  return { startLine, lines: shown.map(frameLine), digest: digestOfCode(linesIn(lines, range)) };
}

/** Remarks come after the defects. */
export const bySeverityAndPlace = (a: Claim, b: Claim): number =>
  compareText(a.severity, b.severity) ||
  Number(isRemark(a)) - Number(isRemark(b)) ||
  compareText(a.path, b.path) ||
  a.startLine - b.startLine;

export const isFromModel = (claim: Claim): boolean => claim.pass !== STATIC_PASS;

/** The key rests on the cited code, and not on its line numbers or the wording. It is added to `taken`. */
export function identify(claim: Claim, taken: Set<string>): Finding {
  const code = claim.frame?.lines[claim.startLine - claim.frame.startLine] ?? claim.quote;
  const name = digest([claim.path, claim.side ?? 'head'], code.replace(/\s+/g, ''), isFromModel(claim) || claim.title);
  const status = claim.certain ? 'verified' : isSerious(claim) ? 'unresolved' : 'unverified';
  for (let ordinal = 0; ; ordinal++) {
    const key = digest(name, ordinal).slice(0, 12);
    if (taken.has(key)) continue;
    taken.add(key);
    return { id: key, key, ...claim, status };
  }
}

/** The id also rests on the place and on `review`: the revision and the prompts. */
export const withId = <T extends Finding>(review: unknown, finding: T): T => {
  const { path, side = 'head', startLine, endLine, key } = finding;
  return { ...finding, id: digest(review, path, side, startLine, endLine, key).slice(0, 12) };
};
