import { type Citation, type LineRange, linesIn, overlaps } from './citation.ts';
import { compareText, unique } from './collections.ts';
import { digest } from './digest.ts';
import { likeness, soundsAlike } from './likeness.ts';
import type { Outcome } from './outcome.ts';
import type { Proof } from './proof.ts';
import type { SignalKind } from './signal.ts';
import { clip } from './text.ts';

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
  title: string;
  explanation: string;
  suggestion?: string;
  frame?: Frame;
  alsoFoundBy?: string[];
  /** Proved from syntax alone, so it needs no verifier. */
  certain?: true;
  /** The kind of the guard's signal that it stands for. */
  signal?: SignalKind;
}

export interface Verification {
  outcome: 'upheld' | 'refuted' | 'unsure' | 'failed';
  reason: string;
  evidence: Citation[];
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

export const frameLine = (line: string): string => clip(line, 240);

export const digestOfCode = (lines: readonly string[]): string => digest(lines.map((line) => line.trim())).slice(0, 16);

export function frameAround(lines: readonly string[], range: LineRange): Frame {
  const startLine = Math.max(1, range.startLine - 2);
  const shown = linesIn(lines, { startLine, endLine: Math.min(range.endLine + 2, startLine + 29) });
  return { startLine, lines: shown.map(frameLine), digest: digestOfCode(linesIn(lines, range)) };
}

export const bySeverityAndPlace = (a: Claim, b: Claim): number =>
  compareText(a.severity, b.severity) || compareText(a.path, b.path) || a.startLine - b.startLine;

export const isSameDefect = (a: Claim, b: Claim): boolean =>
  a.path === b.path && (a.side ?? 'head') === (b.side ?? 'head') && overlaps(a, b) && soundsAlike(a, b);

/** Says nothing that the other does not. */
export const isRepeat = (a: Claim, b: Claim): boolean =>
  isSameDefect(a, b) && likeness(a.title, b.title) > 0.8 && likeness(a.explanation, b.explanation) > 0.8;

/** A claim, and the other reports that seem to be of the same defect. */
export interface Merged {
  claim: Claim;
  twins: Claim[];
}

/**
 * Takes each pass's claims. Of several reports of one defect the gravest leads, though a certain one never gives way.
 * What one pass lists apart stays apart, however alike it sounds.
 */
export function mergeDuplicates(byPass: readonly (readonly Claim[])[]): Merged[] {
  const strongestFirst = byPass
    .flatMap((claims, source) => claims.map((claim) => ({ claim, source })))
    .sort(
      ({ claim: a }, { claim: b }) =>
        Number(b.certain ?? false) - Number(a.certain ?? false) || compareText(a.severity, b.severity),
    );
  const groups: (Merged & { sources: number[] })[] = [];
  for (const { claim, source } of strongestFirst) {
    const candidates = groups.filter((group) => isSameDefect(group.claim, claim));
    const group =
      candidates.find((one) => isRepeat(one.claim, claim)) ?? candidates.find((one) => !one.sources.includes(source));
    group?.twins.push(claim);
    group?.sources.push(source);
    if (!group) groups.push({ claim, twins: [], sources: [source] });
  }
  return groups
    .map(({ claim, twins }) => {
      const alsoFoundBy = unique(twins.map(({ pass }) => pass)).filter((pass) => pass !== claim.pass);
      return { claim: alsoFoundBy.length > 0 ? { ...claim, alsoFoundBy } : claim, twins };
    })
    .sort((a, b) => bySeverityAndPlace(a.claim, b.claim));
}

export const isFromModel = (claim: Claim): boolean => claim.pass !== STATIC_PASS;

/**
 * Names one review's findings. The key rests on the cited code and not on its line numbers or the wording, so it
 * outlasts a push. The id also rests on `review`: the revision and the prompts.
 */
export class Names {
  private readonly taken: Set<string>;

  /** `reserved` are the keys that earlier reviews gave out. */
  constructor(
    private readonly review: unknown,
    reserved: Iterable<string> = [],
  ) {
    this.taken = new Set(reserved);
  }

  /** `key` is given for a defect that is known already. */
  identify(claim: Claim, key = this.newKey(claim)): Finding {
    const status = claim.certain ? 'verified' : isSerious(claim) ? 'unresolved' : 'unverified';
    return { id: this.idOf({ ...claim, key }), key, ...claim, status };
  }

  idOf({ path, side = 'head', startLine, endLine, key }: Claim & { key: string }): string {
    return digest(this.review, path, side, startLine, endLine, key).slice(0, 12);
  }

  newKey(claim: Claim): string {
    const code = claim.frame?.lines[claim.startLine - claim.frame.startLine] ?? claim.quote;
    const name = digest(
      [claim.path, claim.side ?? 'head'],
      code.replace(/\s+/g, ''),
      isFromModel(claim) || claim.title,
    );
    for (let ordinal = 0; ; ordinal++) {
      const key = digest(name, ordinal).slice(0, 12);
      if (this.taken.has(key)) continue;
      this.taken.add(key);
      return key;
    }
  }
}
