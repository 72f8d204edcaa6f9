// Judges one head: by a review, or by recheck where the push is a repair.
import { unique } from '../domain/collections.ts';
import { isFromModel } from '../domain/finding.ts';
import { allowOverride, type Judgement, type ReviewNote, type RoundNote } from '../domain/pull.ts';
import type { Receipt } from '../domain/receipt.ts';
import type { Recheck } from '../domain/recheck.ts';
import { NO_STATE, type ReviewState, stateOfReceipt, withFindingsOf } from '../domain/state.ts';
import { coverageLine } from '../report/wording.ts';
import type { Reviewed } from '../review/review.ts';
import type { Bench } from './host.ts';
import type { Orders } from './orders.ts';
import { nameOf } from './pinning.ts';
import { queuedFindingsOf, travellingState, whyNoLedger, withStored } from './prior.ts';
import { repairIn, trustedRecord } from './shortcut.ts';
import { standingFindings } from './standing.ts';
import { isSummaryCurrent, type Visit } from './visit.ts';

const MOST_ROUNDS_KEPT = 4;

export interface Judged {
  judgement: Judgement;
  /** What the next run starts from. */
  state: ReviewState;
  rounds: RoundNote[];
  /** The whole round, where this run played one. */
  recheck?: Recheck;
  /** Why a model could not be used at all. */
  refusal?: string;
}

export interface Asking {
  full?: boolean;
  /** What is posted rests on the pull request's own marks alone, so that any runner comes to the same verdict. */
  isPosting: boolean;
  isGroup: boolean;
}

export async function judge(visit: Visit, bench: Bench, orders: Orders, asking: Asking): Promise<Judged> {
  const { host, pull, conversation } = visit;
  const full = asking.full || orders.asked === 'full';
  const reviewNow = async (more: { full?: boolean; handover?: string } = {}): Promise<Reviewed> => {
    const stored = await bench.stored();
    const own = withStored(conversation, pull, stored.prior);
    const queued = asking.isGroup ? queuedFindingsOf(conversation, pull.head) : [];
    const prior = { ...own, findings: withFindingsOf(own.findings, queued, '') };
    const reviewed = await bench.review({
      prior: { ...prior, whyNoLedger: whyNoLedger(conversation, pull, host.stateSecret !== undefined) },
      marks: [...(asking.isPosting ? [] : stored.marks), ...orders.marks],
      intent: `${pull.title}\n\n${pull.description}`.trim(),
      full: full || more.full,
      handover: more.handover,
    });
    return { ...reviewed, state: reviewed.state ?? stateWithoutModel(prior, reviewed.receipt) };
  };
  const record = full || !asking.isPosting || asking.isGroup ? undefined : await trustedRecord(visit, bench);
  if (!record) return byReview(await reviewNow(), orders);

  // A rerun says again what the ladder said, since a second vote could differ.
  const { rounds, mergeBase } = record;
  const isRerun = isSummaryCurrent(visit) && mergeBase === bench.pin.mergeBase;
  if (rounds.length > 0 && isRerun) return byRound(visit, orders, rounds);

  const repair = await repairIn(visit, bench, orders, record);
  if (!repair) return byReview(await reviewNow(), orders);
  let reviewed: Reviewed | undefined;
  const review = async (more: { full: boolean; handover: string }) => {
    reviewed = await reviewNow(more);
    // The refusal is posted first, and reported then.
    return { ...reviewed, refusal: undefined };
  };
  const { playRound } = await import('../recheck/round.ts');
  const asked = { ...repair.asked, startedAt: performance.now() };
  const { recheck } = await playRound({ ...bench, changeName: nameOf(pull), review }, repair.footing, asked);
  const round = noteOfRound(recheck);
  if (!reviewed && recheck.route !== 'general_review')
    return { ...byRound(visit, orders, [...rounds, round].slice(-MOST_ROUNDS_KEPT)), recheck };
  return { ...byReview(reviewed ?? (await reviewNow()), orders, round), recheck };
}

/** What models have read and found is handed on as it came. */
function stateWithoutModel(prior: ReviewState, receipt: Receipt): ReviewState {
  const automatic = stateOfReceipt(receipt).findings.filter(({ finding }) => !isFromModel(finding));
  return { ...prior, findings: [...prior.findings.filter(({ finding }) => isFromModel(finding)), ...automatic] };
}

function byReview(
  { receipt, state = NO_STATE, refusal }: Reviewed,
  { override, missed }: Orders,
  round?: RoundNote,
): Judged {
  const { head, verdict, findings, dismissed } = receipt;
  const judgement: Judgement = {
    ...{ head, verdict, findings, dismissed, receipt, round, missed },
    review: noteOfReview(receipt),
    override: verdict === 'incomplete' && allowOverride(findings) ? override?.given : undefined,
  };
  return { judgement, state, rounds: [], refusal };
}

/** The state stays that of the last review, so that the next repair is measured from there and clears do not chain. */
function byRound(visit: Visit, orders: Orders, rounds: RoundNote[]): Judged {
  const { pull, conversation } = visit;
  const [round, review] = [rounds.at(-1), conversation.summary?.record.review];
  if (!round || !review) throw new Error('a round stands on no review');
  const { open, marked } = standingFindings(visit, orders);
  const cleared = open.filter(({ key }) => round.route === 'cleared' && round.obligations.includes(key));
  const fix = { reason: 'Recheck cleared the repair.', evidence: [] };
  const judgement: Judgement = {
    ...{ head: pull.head, review, round, missed: orders.missed },
    verdict: round.route === 'cleared' ? 'approve' : 'request_changes',
    findings: open.filter((one) => !cleared.includes(one)).map((one) => ({ ...one, carried: true })),
    dismissed: [...cleared.map((one) => ({ ...one, reason: 'fixed' as const, fix })), ...marked],
  };
  return { judgement, state: travellingState(conversation, pull), rounds };
}

function noteOfReview(receipt: Receipt): ReviewNote {
  const { id, verdict, states, model, mergeBase, head } = receipt;
  const passes = unique(receipt.passes.map(({ status }) => status)).map((status) => ({ status }));
  return { id, verdict, states, model, mergeBase, head, passes, coverage: coverageLine(receipt) };
}

function noteOfRound(recheck: Recheck): RoundNote {
  const { id, head, standsOn, route, by, cause, reason, obligations, audited, classifier } = recheck;
  return { id, head, standsOn, route, by, cause, reason, obligations, audited, classifier };
}
