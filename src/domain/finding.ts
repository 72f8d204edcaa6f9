import { type Citation, type LineRange, linesIn, overlaps } from './citation.ts';
import { compareText, unique } from './collections.ts';
import { digest } from './digest.ts';
import { clip } from './text.ts';

export const SEVERITIES = ['P0', 'P1', 'P2', 'P3'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** The `pass` of findings that no model made. */
export const STATIC_PASS = 'static';

/** The masked source around a finding, so that a receipt renders without the repository. */
export interface Frame {
  startLine: number;
  lines: string[];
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
}

/** `problem` says what was wrong with the citation. */
export type DismissedFinding = Finding & { reason: 'refuted' | 'evidence_invalid'; problem?: string };

export const isSerious = ({ severity }: { severity: Severity }): boolean => severity === 'P0' || severity === 'P1';

export function frameAround(lines: readonly string[], range: LineRange): Frame {
  const startLine = Math.max(1, range.startLine - 2);
  const shown = linesIn(lines, { startLine, endLine: Math.min(range.endLine + 2, startLine + 29) });
  return { startLine, lines: shown.map((line) => clip(line, 240)) };
}

export const bySeverityAndPlace = (a: Claim, b: Claim): number =>
  compareText(a.severity, b.severity) || compareText(a.path, b.path) || a.startLine - b.startLine;

const FILLER = new Set('the an of to in on is are be it its and or for with by from that this when so as'.split(' '));

function wordsOf(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/(?<=...)(ing|ed|s)$/, '')));
}

/** Dice's coefficient over words: 0 for none in common, 1 for all. */
function likeness(a: string, b: string): number {
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  return (2 * [...ours].filter((word) => theirs.has(word)).length) / (ours.size + theirs.size || 1);
}

type Wording = Pick<Claim, 'title' | 'explanation'>;

export function soundsAlike(a: Wording, b: Wording): boolean {
  const [titles, explanations] = [likeness(a.title, b.title), likeness(a.explanation, b.explanation)];
  return (
    a.title === b.title ||
    titles >= 0.8 ||
    (titles > 0.25 && explanations >= 0.5) ||
    (titles > 0.5 && explanations > 0.25)
  );
}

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

const isFromModel = (claim: Claim) => claim.pass !== STATIC_PASS;

/**
 * Returns the way to name one review's claims. The key rests on the cited code and not on its line numbers or the wording, so it outlasts a push.
 * The id also rests on `review`: the revision and the prompts.
 */
export function identifier(review: unknown): (claim: Claim) => Finding {
  const taken = new Map<string, number>();
  const distinct = (...parts: unknown[]) => {
    const name = digest(...parts);
    const ordinal = taken.get(name) ?? 0;
    taken.set(name, ordinal + 1);
    return digest(name, ordinal).slice(0, 12);
  };
  return (claim) => {
    const file = [claim.path, claim.side ?? 'head'];
    const code = claim.frame?.lines[claim.startLine - claim.frame.startLine] ?? claim.quote;
    return {
      id: distinct(review, file, claim.startLine, claim.endLine),
      key: distinct(file, code.replace(/\s+/g, ''), isFromModel(claim) || claim.title),
      ...claim,
      status: claim.certain ? 'verified' : isSerious(claim) ? 'unresolved' : 'unverified',
    };
  };
}
