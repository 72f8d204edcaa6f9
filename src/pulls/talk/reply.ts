// Answers one question, and puts a concession on record.

import type { Citation } from '../../domain/citation.ts';
import { type Concession, type InquiryAnswer, mayConcede, subjectOf } from '../../domain/conversation.ts';
import type { Finding } from '../../domain/finding.ts';
import { answerComment } from '../../report/pulls/answer.ts';
import { clip } from '../../util/text.ts';
import type { PinnedChange } from '../host.ts';
import { countTry } from '../post/amend.ts';
import { intentOf } from '../read/page-text.ts';
import { isSummaryCurrent, type PullRequestView } from '../read/view.ts';
import type { AnswerRecord } from '../state/records.ts';
import { messagesOf } from './discussion.ts';
import { ALLOWANCES, type OpenQuestion } from './questions.ts';
import { respond } from './respond.ts';

const MAX_KEPT_REASON_LENGTH = 2000;
const MAX_KEPT_CITATIONS = 5;

const LAST_ANSWER = {
  maintainer: 'This is the last answer that this pull request gets. Commands still work.',
  author: 'This is the last answer here for an author without write permission. A maintainer can still ask.',
  stranger: 'This is the last answer here for people without write permission.',
};

/** `open` are the findings of the last review. Returns whether it conceded one. */
export async function reply(
  view: PullRequestView,
  change: PinnedChange,
  open: Finding[],
  question: OpenQuestion,
): Promise<boolean> {
  const { host, pull, conversation } = view;
  const { remarks, asker } = question;
  const [{ thread, place, remark: first }] = remarks;
  const posted = thread?.record.tracked.finding;
  const current = open.find(({ key }) => key === posted?.key);
  // On another head the finding's lines may have moved.
  const disputable = asker !== 'stranger' && isSummaryCurrent(view) ? current : undefined;
  const unanswered = remarks.map(({ remark }) => remark);
  const around = place ? place.comments.slice(thread ? 1 : 0) : conversation.comments;
  const earlier = around.filter((one) => !unanswered.includes(one) && (place || one.createdAt <= first.createdAt));
  await countTry(view, asker);
  const answer = await change.answer({
    ...{ open, intent: intentOf(pull), path: place?.path, maxTokens: ALLOWANCES[asker].tokens },
    ...{ finding: current ?? posted, mayDispute: disputable !== undefined },
    ...{ earlier: messagesOf(view, earlier), unanswered: messagesOf(view, unanswered) },
  });

  const concedes = disputable && concessionOf(disputable, answer);
  const linkTo = (cited: Citation) =>
    host.forge.linkTo(cited.side === 'base' ? change.pin.mergeBase : change.pin.head, cited);
  const { authorsMayDismiss } = change.settings.pullRequests;
  const dispute = disputable && { finding: disputable, isConceded: Boolean(concedes), authorsMayDismiss, linkTo };
  await respondTo(view, question, answerComment(answer, dispute), { concedes });
  return concedes !== undefined;
}

export function respondTo(
  view: PullRequestView,
  { remarks, asker, isLast }: OpenQuestion,
  words: string,
  more?: Partial<AnswerRecord>,
): Promise<void> {
  const note = isLast ? `\n\n<sub>${LAST_ANSWER[asker]}</sub>` : '';
  return respond(view, remarks[0], words + note, { asker, covers: remarks.slice(1).map(({ id }) => id), ...more });
}

function concessionOf(finding: Finding, { verification }: InquiryAnswer): Concession | undefined {
  if (verification?.outcome !== 'refuted' || !mayConcede(finding)) return undefined;
  // It has to fit into the comment beside its own words.
  const evidence = verification.evidence
    .slice(0, MAX_KEPT_CITATIONS)
    .map((one) => ({ ...one, quote: clip(one.quote, 500) }));
  const reason = clip(verification.reason, MAX_KEPT_REASON_LENGTH);
  return { key: finding.key, subject: subjectOf(finding), verification: { outcome: 'refuted', reason, evidence } };
}
