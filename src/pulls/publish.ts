// Makes the pull request say what was judged. Each step looks at what is there, so a rerun finishes what a failure left.
import { randomBytes } from 'node:crypto';
import type { Judgement } from '../domain/pull.ts';
import { byteLength } from '../domain/text.ts';
import type { Review, Stance } from '../forge/forge.ts';
import { renderSummary, supersededNote } from '../report/pull-summary.ts';
import { short } from '../report/wording.ts';
import { setVerdict } from './check.ts';
import { isSameLogin } from './conversation.ts';
import type { Bench } from './host.ts';
import type { Judged } from './judge.ts';
import { marker, markerKind, readMarker } from './markers.ts';
import type { Orders } from './orders.ts';
import { type Placed, placeFindings } from './placement.ts';
import { type SummaryRecord, summaryMarker, summaryRecord } from './records.ts';
import { ifAllowed, persist, sendReview } from './sending.ts';
import { bodyOfOpen, threadOf, updateThreads } from './threads.ts';
import type { Visit } from './visit.ts';

const MOST_INLINE_COMMENTS = 100;

function stanceOf({ verdict }: Judgement, { settings }: Bench): Stance {
  if (verdict === 'approve') return settings.pullRequests.approve ? 'approve' : 'comment';
  return verdict === 'request_changes' ? verdict : 'comment';
}

export async function publish(visit: Visit, bench: Bench, orders: Orders, judged: Judged): Promise<Review> {
  const stance = stanceOf(judged.judgement, bench);
  const review = await postSummary(visit, bench, orders, judged, stance);
  await setVerdict(visit, judged.judgement, review.url);
  await retireEarlier(visit, review, stance);
  await updateThreads(visit, judged);
  return review;
}

async function postSummary(visit: Visit, bench: Bench, orders: Orders, judged: Judged, stance: Stance) {
  const { host, pull, seal, conversation, commands, logins } = visit;
  const { forge } = host;
  const { judgement, state, rounds } = judged;
  const { head, review, findings, receipt } = judgement;
  const record: SummaryRecord = {
    ...{ format: 1, posting: randomBytes(6).toString('hex'), head, baseBranch: pull.baseBranch, stance },
    ...{ heard: commands.map(({ id }) => id), review, rounds, marks: orders.marks },
    ...{ findings: state.findings, ledger: state.ledger },
  };
  const threadUrls = new Map(
    [...findings, ...judgement.dismissed].flatMap((one) => {
      const thread = threadOf(conversation.threads, one);
      return thread ? [[one.key, thread.comments[0].url] as const] : [];
    }),
  );
  const bodyWith = (placed: Placed[]) => {
    const threaded = new Set([...threadUrls.keys(), ...placed.map(({ finding }) => finding.key)]);
    const hidden = summaryMarker(record, threaded, seal);
    const room = forge.longestBody - byteLength(hidden) - 2;
    const page = { threaded, threadUrls, room, runUrl: host.runUrl, linkTo: forge.linkTo.bind(forge) };
    return `${renderSummary(judgement, page)}\n\n${hidden}`;
  };

  const same = conversation.summary?.record.head === head ? conversation.summary : undefined;
  // What went into this commit's body stays there, or each rerun would offer the forge what it refused.
  const told = new Set(same?.record.findings.flatMap(({ finding, closed }) => (closed ? [] : finding.key)));
  const fresh = receipt ? findings.filter(({ key }) => !threadUrls.has(key) && !told.has(key)) : [];
  const comments = (await placeFindings(bench.objects, bench.pin, fresh)).slice(0, MOST_INLINE_COMMENTS);
  if (same && comments.length === 0 && (stance === 'comment' || stance === same.record.stance)) {
    const why = await ifAllowed(() => forge.editReview(pull.number, same.review, bodyWith([])));
    if (why) host.notice(`Note: the summary could not be brought up to date: ${why}`);
    return same.review;
  }

  const draftOf = (taken: Stance, placed: Placed[]) => ({
    ...{ commit: head, stance: taken, body: bodyWith(placed) },
    comments: placed.map(({ finding, isExact, ...place }) => ({
      ...place,
      body: bodyOfOpen(judged, finding, isExact && forge.hasSuggestions),
    })),
  });
  const isOwnPull = logins.some((login) => isSameLogin(login, pull.author));
  const isIt = ({ body }: Review) => readMarker(body, 'summary', summaryRecord)?.posting === record.posting;
  return sendReview(forge, pull.number, { stance: isOwnPull ? 'comment' : stance, comments }, draftOf, isIt);
}

/** Leaves one summary, and no request for changes or approval of ours that we no longer mean. */
async function retireEarlier({ host, pull, conversation }: Visit, current: Review, stance: Stance): Promise<void> {
  const { forge } = host;
  for (const review of conversation.reviews) {
    if (!review.isDismissed && review.stance !== 'comment' && review.stance !== stance) {
      const message = `This no longer holds at ${short(pull.head)}.`;
      const isGone = async () => (await forge.reviews(pull.number)).find(({ id }) => id === review.id)?.isDismissed;
      const dismiss = () => forge.dismissReview(pull.number, review, message).then(() => true);
      const why = await ifAllowed(() => persist(dismiss, async () => (await isGone()) || undefined));
      if (why) host.notice(`Note: an earlier review could not be dismissed, and a maintainer has to: ${why}`);
    }
    if (review.id !== current.id && markerKind(review.body) === 'summary') {
      const body = `${supersededNote(review.commit, current.url)}\n\n${marker('superseded')}`;
      await ifAllowed(() => forge.editReview(pull.number, review, body));
    }
  }
}
