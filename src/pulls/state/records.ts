// The state that travels with a pull request: format 1.
import * as z from 'zod';
import type { Concession } from '../../domain/conversation.ts';
import type { Mark } from '../../domain/mark.ts';
import type { ReviewNote, RoundNote } from '../../domain/pull.ts';
import type { Ledger } from '../../domain/state.ts';
import type { Check, ReviewVerdict } from '../../infra/forge/forge.ts';
import { compareText } from '../../util/collections.ts';
import { marker, type SigningKey } from './markers.ts';
import { fact, finding, mark, objectId, revisions, shaped, strings } from './shapes.ts';
import { abridged, blocks, type Tracked, upgraded, withoutProof, withoutProofs } from './tracked.ts';

/** These leave enough for the words within any forge's limits. */
const MAX_SUMMARY_MARKER_LENGTH = 50_000;
const MAX_UNPOSTED_MARKER_LENGTH = 40_000;
const MAX_THREAD_MARKER_LENGTH = 30_000;

/** In the body of our latest review. */
export interface SummaryRecord {
  format: 1;
  /** Tells whether a review whose answer was lost has been stored. */
  posting: string;
  head: string;
  mergeBase: string;
  baseBranch: string;
  outcome: Check['outcome'];
  /** The check blocks nothing, whatever the outcome. */
  isAdvisory?: boolean;
  /** Where it passed by policy. */
  passedAuthor?: string;
  /** What we meant to say, though the forge may have taken it only as a comment. */
  stance: ReviewVerdict;
  /** The ids of the commands that have been acted on. */
  heard: string[];
  /** The ids of those whose writers could not write. */
  ignored: string[];
  /** How often a model was asked to answer, whether or not an answer was then posted. */
  tries?: Partial<Record<Asker, number>>;
  review: ReviewNote;
  /** The reviews whose unposted findings it has taken in. */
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
  current: 'open' | 'fixed' | 'marked' | 'refuted';
  /** Changes when the comment has to. */
  shown: string;
}

/** Findings that no summary holds, in the check or in a plain comment. */
export interface UnpostedRecord {
  format: 1;
  pull: number;
  /** The id of the review that left them open. */
  review: string;
  findings: Tracked[];
  /** The head that was queued, where they are a merge group's and not the pull request's own. */
  queued?: string;
}

/** `author` is one who cannot write, as on a fork. */
export type Asker = 'maintainer' | 'author' | 'stranger';

/** In our answer to a command or a question. */
export interface AnswerRecord {
  format: 1;
  /** The id of what it answers. */
  command: string;
  /** The ids of the other remarks that it answers. */
  covers?: string[];
  /** Whose allowance it counts against. */
  asker?: Asker;
  concedes?: Concession;
  isHelp?: true;
  /** Another answer has the result, unless the run was stopped. */
  isBegun?: true;
  /** Of an override that was accepted. */
  passes?: { head: string; baseBranch: string; mergeBase?: string };
  /** The head at which a run failed to carry it out. The command still waits. */
  putOffAt?: string;
}

const blob = objectId.optional();
const tracked = z.union([
  z.looseObject({ ...revisions, finding, facts: z.array(fact), closed: z.enum(['marked', 'gone']).optional() }),
  // As earlier releases wrote it.
  z.looseObject({
    ...{ ...revisions, finding, facts: z.never().optional(), sources: strings, blob, reportedIn: blob },
    original: z.looseObject({ blob }).optional(),
  }),
]);
const concern = z.looseObject({ what: z.string(), paths: strings, check: z.string().optional(), fileCount: z.int() });
const walkthrough = z.looseObject({ summary: z.string(), concerns: z.array(concern) });
const recordOf = <T>(shape: z.ZodRawShape) => shaped<T>(z.looseObject({ format: z.literal(1), ...shape }));
const withFacts = <T extends { findings: Tracked[] }>(record: T): T => ({
  ...record,
  findings: record.findings.map(upgraded),
});

export const summaryRecord = recordOf<SummaryRecord>({
  head: objectId,
  heard: strings,
  ignored: strings,
  tries: z.record(z.string(), z.int()).optional(),
  markedKeys: z.record(z.string(), z.string()),
  review: z.looseObject({ id: z.string(), ...revisions, walkthrough: walkthrough.optional() }),
  takenIn: strings,
  rounds: z.array(z.looseObject({})),
  findings: z.array(tracked),
  marks: z.array(mark),
}).transform(withFacts);
export const threadRecord = recordOf<ThreadRecord>({ tracked }).transform((record): ThreadRecord => {
  const one = upgraded(record.tracked);
  // Earlier releases kept no closure for a refuted finding, and forgot it.
  const isForgotten = record.current === 'refuted' && one !== record.tracked;
  return { ...record, tracked: isForgotten ? { ...one, closed: 'gone', facts: [] } : one };
});
export const unpostedRecord = recordOf<UnpostedRecord>({ review: z.string(), findings: z.array(tracked) }).transform(
  withFacts,
);
export const answerRecord = recordOf<AnswerRecord>({
  command: z.string(),
  covers: z.array(z.string()).optional(),
  concedes: z
    .looseObject({ key: z.string(), subject: z.string(), verification: z.looseObject({ reason: z.string() }) })
    .optional(),
});

export function threadMarker(record: ThreadRecord): string {
  const whole = marker('finding', { ...record, tracked: withoutProofs(record.tracked) });
  return whole.length <= MAX_THREAD_MARKER_LENGTH
    ? whole
    : marker('finding', { ...record, tracked: abridged(record.tracked) });
}

/** Fits the record into a body. What a thread also holds goes first, then earlier versions, then the ledger, then the mildest findings. */
export function summaryMarker(record: SummaryRecord, threaded: ReadonlySet<string>, signingKey: SigningKey): string {
  const isUnthreaded = ({ finding }: Tracked | Mark) => !threaded.has(finding.key);
  const whole = {
    ...record,
    ledger: signingKey.secret && record.ledger ? { ...record.ledger, guarded: undefined } : undefined,
  };
  const lean = {
    ...whole,
    findings: record.findings.filter((one) => blocks(one) || (!one.closed && isUnthreaded(one))).map(withoutProofs),
    marks: record.marks.filter(isUnthreaded).map(withoutProof),
  };
  const signedIfFits = (one: SummaryRecord) => {
    const text = marker('summary', one, signingKey);
    return text.length <= MAX_SUMMARY_MARKER_LENGTH ? text : undefined;
  };
  const gravestFirst = lean.findings
    .filter(isUnthreaded)
    .map(abridged)
    .sort((a, b) => Number(blocks(b)) - Number(blocks(a)));
  const minimal = { ...lean, ledger: undefined, review: { ...record.review, walkthrough: undefined } };
  let text =
    signedIfFits(whole) ?? signedIfFits(lean) ?? signedIfFits({ ...lean, findings: lean.findings.map(abridged) });
  for (let kept = gravestFirst.length; !text && kept > 0; kept = Math.floor(kept * 0.8))
    text = signedIfFits({ ...minimal, findings: gravestFirst.slice(0, kept) });
  return text ?? marker('summary', { ...minimal, findings: [], marks: [] }, signingKey);
}

/** What has no room is left out, the mildest first. */
export function unpostedMarker(record: UnpostedRecord): string {
  const weightOf = ({ finding }: Tracked) => `${Number(finding.status !== 'verified')}${finding.severity}`;
  const whole = marker('aside', { ...record, findings: record.findings.map(withoutProofs) });
  if (whole.length <= MAX_UNPOSTED_MARKER_LENGTH) return whole;
  const findings = record.findings.map(abridged).sort((a, b) => compareText(weightOf(a), weightOf(b)));
  for (let kept = findings.length; ; kept = Math.floor(kept * 0.8)) {
    const text = marker('aside', { ...record, findings: findings.slice(0, kept) });
    if (text.length <= MAX_UNPOSTED_MARKER_LENGTH) return text;
  }
}
