// The state that travels with a pull request: format 1.
import * as z from 'zod';
import { compareText } from '../domain/collections.ts';
import { type Finding, isSerious, SEVERITIES } from '../domain/finding.ts';
import type { Mark } from '../domain/mark.ts';
import type { ReviewNote, RoundNote } from '../domain/pull.ts';
import type { Ledger, Tracked } from '../domain/state.ts';
import type { Check, Stance } from '../forge/forge.ts';
import { marker, type Seal } from './markers.ts';

/** Of a body of 65,536 characters, this leaves enough for the words. */
const LONGEST_SUMMARY_MARKER = 50_000;
const LONGEST_ASIDE_MARKER = 40_000;

/** In the body of our latest review. */
export interface SummaryRecord {
  format: 1;
  /** Tells whether a review whose answer was lost has been stored. */
  posting: string;
  head: string;
  mergeBase: string;
  baseBranch: string;
  outcome: Check['outcome'];
  /** What we meant to say, though the forge may have taken it only as a comment. */
  stance: Stance;
  /** The ids of the commands that have been acted on. */
  heard: string[];
  /** The ids of those whose writers could not write. */
  ignored: string[];
  review: ReviewNote;
  /** The reviews whose asides it has taken in. */
  takenIn: string[];
  /** Since that review, oldest first. */
  rounds: RoundNote[];
  findings: Tracked[];
  /** Each with its finding as it stood when it was marked. */
  marks: Mark[];
  /** The finding's key by the id of each mark. It stays where the marks themselves have no room. */
  markedKeys: Record<string, string>;
  /** It counts only under a signature, and is there only if every open P0 and P1 is. */
  ledger?: Ledger;
}

/** In the comment that opens a thread. */
export interface ThreadRecord {
  format: 1;
  tracked: Tracked;
  standing: 'open' | 'fixed' | 'marked' | 'refuted';
  /** Changes when the comment has to. */
  shown: string;
}

/** Findings that no summary holds, in the check or in a plain comment. */
export interface AsideRecord {
  format: 1;
  pull: number;
  /** The id of the review that left them open. */
  review: string;
  findings: Tracked[];
  /** The head that was queued, where they are a merge group's and not the pull request's own. */
  queued?: string;
}

/** In our answer to a command. */
export interface AnswerRecord {
  format: 1;
  command: string;
  /** Of an override that was accepted. */
  passes?: { head: string; baseBranch: string; mergeBase?: string };
  /** The head at which a run failed to carry it out. The command still waits. */
  putOffAt?: string;
}

// An unsigned record is read too, so whatever reaches git or decides a verdict is checked.
const id = z.string().regex(/^[0-9a-f]{40,64}$/);
const revisions = { mergeBase: id, head: id };
const finding = z.looseObject({
  ...{ id: z.string(), key: z.string(), pass: z.string(), title: z.string(), explanation: z.string() },
  ...{ path: z.string(), startLine: z.int(), endLine: z.int(), quote: z.string() },
  severity: z.enum(SEVERITIES),
  status: z.enum(['verified', 'unresolved', 'unverified']),
});
const tracked = z.looseObject({
  ...revisions,
  finding,
  sources: z.array(z.string()),
  blob: id.optional(),
  reportedIn: id.optional(),
  original: z.looseObject({ blob: id.optional() }).optional(),
});
const recordOf = <T>(shape: z.ZodRawShape) =>
  z.custom<T>((value) => z.looseObject({ format: z.literal(1), ...shape }).safeParse(value).success);

export const summaryRecord = recordOf<SummaryRecord>({
  head: id,
  heard: z.array(z.string()),
  ignored: z.array(z.string()),
  markedKeys: z.record(z.string(), z.string()),
  review: z.looseObject({ id: z.string(), ...revisions }),
  takenIn: z.array(z.string()),
  rounds: z.array(z.looseObject({})),
  findings: z.array(tracked),
  marks: z.array(z.looseObject({ ...revisions, finding, apartFrom: z.array(z.string()) })),
});
export const threadRecord = recordOf<ThreadRecord>({ tracked });
export const asideRecord = recordOf<AsideRecord>({ review: z.string(), findings: z.array(tracked) });
export const answerRecord = recordOf<AnswerRecord>({ command: z.string() });

/** A proof is long, and can be written again. */
export const withoutProof = <T extends { finding: Finding }>(one: T): T => ({
  ...one,
  finding: { ...one.finding, proof: undefined },
});

export const blocks = ({ closed, finding }: Tracked) => !closed && isSerious(finding);

/** Fits the record into a body. What a thread also holds goes first, then the ledger, then the mildest findings. */
export function summaryMarker(record: SummaryRecord, threaded: ReadonlySet<string>, seal: Seal): string {
  const isUnthreaded = ({ finding }: Tracked | Mark) => !threaded.has(finding.key);
  const whole = { ...record, ledger: seal.secret ? record.ledger : undefined };
  const lean = {
    ...whole,
    findings: record.findings.filter((one) => blocks(one) || (!one.closed && isUnthreaded(one))).map(withoutProof),
    marks: record.marks.filter(isUnthreaded).map(withoutProof),
  };
  const sealed = (one: SummaryRecord) => {
    const text = marker('summary', one, seal);
    return text.length <= LONGEST_SUMMARY_MARKER ? text : undefined;
  };
  const gravestFirst = lean.findings.filter(isUnthreaded).sort((a, b) => Number(blocks(b)) - Number(blocks(a)));
  const least = { ...lean, ledger: undefined };
  let text = sealed(whole) ?? sealed(lean);
  for (let kept = gravestFirst.length; !text && kept > 0; kept = Math.floor(kept * 0.8))
    text = sealed({ ...least, findings: gravestFirst.slice(0, kept) });
  return text ?? marker('summary', { ...least, findings: [], marks: [] }, seal);
}

/** What has no room is left out, the mildest first. */
export function asideMarker(record: AsideRecord): string {
  const weightOf = ({ finding }: Tracked) => `${Number(finding.status !== 'verified')}${finding.severity}`;
  const findings = record.findings.map(withoutProof).sort((a, b) => compareText(weightOf(a), weightOf(b)));
  for (let kept = findings.length; ; kept = Math.floor(kept * 0.8)) {
    const text = marker('aside', { ...record, findings: findings.slice(0, kept) });
    if (text.length <= LONGEST_ASIDE_MARKER) return text;
  }
}
