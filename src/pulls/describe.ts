import { codeSpan } from '../report/markdown-text.ts';
import { renderDescription } from '../report/pulls/walkthrough.ts';
import { short } from '../report/wording.ts';
import type { PullRequestView } from './read/view.ts';

/** The answer to `/counterproof describe`, as Markdown. It comes from the last review, and calls no model. */
export function draftDescription({ pull, conversation }: Pick<PullRequestView, 'pull' | 'conversation'>): string {
  const { review } = conversation.summary?.record ?? {};
  if (!review?.walkthrough)
    return 'A description is drafted from a review, and there is none to draft it from. A maintainer can comment `/counterproof review`.';
  const since = review.head === pull.head ? '' : ' It leaves out what was pushed since.';
  const lead = `A draft description, from the review of ${codeSpan(short(review.head))}.${since}`;
  return `${lead}\n\n${renderDescription(review.walkthrough)}`;
}
