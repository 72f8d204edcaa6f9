// Judges one head: by a review, or by recheck where the push is a repair.

import { isSerious } from '../domain/finding.ts';
import { allowOverride, type HeadVerdict, type ReviewNote, type RoundNote } from '../domain/pull.ts';
import type { Receipt } from '../domain/receipt.ts';
import type { Recheck } from '../domain/recheck.ts';
import type { Ledger } from '../domain/state.ts';
import { walkthroughOf } from '../domain/walkthrough.ts';
import { coverageLine } from '../report/wording.ts';
import type { Reviewed } from '../review/review.ts';
import { unique } from '../util/collections.ts';
import { currentFindings } from './history/current-findings.ts';
import { findingsOf, historyOf, postedLedger, whyNoLedger } from './history/prior.ts';
import { knownTo, sharerOf } from './history/sharing.ts';
import { repairIn, trustedRecord } from './history/shortcut.ts';
import type { PinnedChange } from './host.ts';
import type { Directives } from './read/directives.ts';
import { linkedIssues } from './read/linked-issues.ts';
import { intentOf } from './read/page-text.ts';
import { nameOf } from './read/pinning.ts';
import { concessionsIn, isSummaryCurrent, type PullRequestView } from './read/view.ts';
import { isFindingFact, type Tracked, trackedAfter } from './state/tracked.ts';
import { discussionOf } from './talk/discussion.ts';

const MAX_ROUNDS_KEPT = 4;

export interface ReviewedHead {
  judgement: HeadVerdict;
  /** What the next run starts from. */
  state: { findings: Tracked[]; ledger?: Ledger };
  rounds: RoundNote[];
  /** The whole round, where this run played one. */
  recheck?: Recheck;
  /** Why a model could not be used at all. */
  refusal?: string;
}

export interface HeadReviewOptions {
  full?: boolean;
  /** What is posted rests on no mark that this machine alone holds, so that any runner comes to the same verdict. */
  isPosting: boolean;
  isGroup: boolean;
  /** The settings pass this head with only the checks that need no model. */
  isPassedByPolicy?: boolean;
}

type Kept = Reviewed & Pick<ReviewedHead, 'state'>;

export async function reviewHead(
  view: PullRequestView,
  change: PinnedChange,
  directives: Directives,
  asking: HeadReviewOptions,
): Promise<ReviewedHead> {
  const reviewed = await (asking.isPassedByPolicy ? byPolicy : reviewOrRecheck)(view, change, directives, asking);
  return view.isAdvisory ? { ...reviewed, judgement: { ...reviewed.judgement, isAdvisory: true } } : reviewed;
}

/** The policy stands in for a reading, and outweighs no P0 or P1. */
const byPolicy: typeof reviewHead = async (view, change, directives, asking) => {
  const reviewed = byReview(await reviewOf(view, change, directives, asking), directives);
  if (reviewed.judgement.findings.some(isSerious) || reviewed.judgement.override) return reviewed;
  return { ...reviewed, judgement: { ...reviewed.judgement, passedAuthor: view.pull.author } };
};

async function reviewOrRecheck(
  view: PullRequestView,
  change: PinnedChange,
  directives: Directives,
  asking: HeadReviewOptions,
): Promise<ReviewedHead> {
  const { pull } = view;
  const full = asking.full || directives.asked === 'full';
  const reviewNow = (more: { full?: boolean; handover?: string } = {}) =>
    reviewOf(view, change, directives, { ...asking, full: full || more.full }, more.handover);
  const record =
    full || !asking.isPosting || asking.isGroup ? undefined : await trustedRecord(view, change, directives);
  if (!record) return byReview(await reviewNow(), directives);

  // A rerun says again what the ladder said, since a second vote could differ.
  const { rounds, mergeBase } = record;
  const isRerun = isSummaryCurrent(view) && mergeBase === change.pin.mergeBase;
  if (rounds.length > 0 && isRerun) return byRound(view, directives, rounds);

  const repair = await repairIn(view, change, directives, record);
  if (!repair) return byReview(await reviewNow(), directives);
  let reviewed: Kept | undefined;
  const review = async (more: { full: boolean; handover: string }) => {
    reviewed = await reviewNow(more);
    // The refusal is posted first, and reported then.
    return { ...reviewed, refusal: undefined };
  };
  const { recheckRound } = await import('../recheck/round.ts');
  const asked = { ...repair.asked, startedAt: performance.now() };
  const known = async () => knownTo(view, directives, { facts: (await change.stored()).prior.facts, marks: [] });
  const { recheck } = await recheckRound(
    { ...change, changeName: nameOf(pull), review, known },
    repair.baseline,
    asked,
  );
  const round = noteOfRound(recheck);
  if (!reviewed && recheck.route !== 'general_review')
    return { ...byRound(view, directives, [...rounds, round].slice(-MAX_ROUNDS_KEPT)), recheck };
  return { ...byReview(reviewed ?? (await reviewNow()), directives, round), recheck };
}

async function reviewOf(
  view: PullRequestView,
  change: PinnedChange,
  directives: Directives,
  asking: HeadReviewOptions,
  handover?: string,
): Promise<Kept> {
  const { host, pull, conversation } = view;
  const { full, isPosting, isGroup, isPassedByPolicy: isKeyless } = asking;
  const stored = await change.stored();
  const { facts, marks } = await knownTo(view, directives, {
    facts: stored.prior.facts,
    marks: isPosting ? [] : stored.marks,
  });
  const history = historyOf(conversation, pull, stored.prior);
  const onFacts = isPosting ? sharerOf(view, marks, isGroup) : undefined;
  const reviewed = await change.review({
    prior: { ...history, facts, whyNoLedger: whyNoLedger(conversation, pull, host.stateSecret !== undefined) },
    intent: intentOf(pull),
    discussion: await discussionOf(view, directives.focus),
    concessions: concessionsIn(view),
    issues: isKeyless || change.settings.models.size === 0 ? [] : await linkedIssues(view),
    ...{ marks, full, handover, onFacts, isKeyless, wantsWalkthrough: !isGroup },
    // A merge group also holds the pull requests ahead of this one, which may come from forks.
    isOwnBranch: !pull.isFork && !isGroup,
  });
  const findings = trackedAfter(reviewed.receipt, reviewed.histories, findingsOf(conversation), directives.marks);
  // What stands may be from before the shared place could be written.
  const current = findings.flatMap(({ closed, facts }) => (closed ? [] : facts.filter(isFindingFact)));
  if (isPosting && !(await host.shared.add({ facts: current, marks: [] }))) view.hasUnshared = true;
  // A review with no model hands on what models have read.
  return { ...reviewed, state: { findings, ledger: reviewed.ledger ?? history.ledger } };
}

function byReview(
  { receipt, state, refusal }: Kept,
  { override, missed }: Directives,
  round?: RoundNote,
): ReviewedHead {
  const { head, verdict, findings, dismissed } = receipt;
  const judgement: HeadVerdict = {
    ...{ head, verdict, findings, dismissed, receipt, round, missed },
    review: noteOfReview(receipt),
    override: verdict === 'incomplete' && allowOverride(findings) ? override?.given : undefined,
  };
  return { judgement, state, rounds: [], refusal };
}

/** The state stays that of the last review, so that the next repair is measured from there and clears do not chain. */
function byRound(view: PullRequestView, directives: Directives, rounds: RoundNote[]): ReviewedHead {
  const { pull, conversation } = view;
  const [round, review] = [rounds.at(-1), conversation.summary?.record.review];
  if (!round || !review) throw new Error('a round stands on no review');
  const { open, marked } = currentFindings(view, directives);
  const cleared = open.filter(({ key }) => round.route === 'cleared' && round.obligations.includes(key));
  const fix = { reason: 'Recheck cleared the repair.', evidence: [] };
  const judgement: HeadVerdict = {
    ...{ head: pull.head, review, round, missed: directives.missed },
    verdict: round.route === 'cleared' ? 'approve' : 'request_changes',
    findings: open.filter((one) => !cleared.includes(one)).map((one) => ({ ...one, carried: true })),
    dismissed: [...cleared.map((one) => ({ ...one, reason: 'fixed' as const, fix })), ...marked],
  };
  return { judgement, state: { findings: findingsOf(conversation), ledger: postedLedger(conversation, pull) }, rounds };
}

function noteOfReview(receipt: Receipt): ReviewNote {
  const { id, verdict, states, model, mergeBase, head } = receipt;
  const passes = unique(receipt.passes.map(({ status }) => status)).map((status) => ({ status }));
  const changed = receipt.coverage.files.map(({ path }) => path);
  const walkthrough = walkthroughOf(receipt.summary, receipt.concerns ?? [], changed);
  return { id, verdict, states, model, mergeBase, head, passes, coverage: coverageLine(receipt), walkthrough };
}

function noteOfRound(recheck: Recheck): RoundNote {
  const { id, head, standsOn, route, by, cause, reason, obligations, audited, classifier } = recheck;
  return { id, head, standsOn, route, by, cause, reason, obligations, audited, classifier };
}
