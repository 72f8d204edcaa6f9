// Changes the last summary, in a run that makes no new one.

import type { PullRequestView } from '../read/view.ts';
import { marker, withMarker } from '../state/markers.ts';
import type { SummaryRecord } from '../state/records.ts';
import { ifAllowed } from './sending.ts';

/** With `words`, those replace what it says. */
export async function amendSummary(
  view: PullRequestView,
  changes: Partial<SummaryRecord>,
  words?: string,
): Promise<void> {
  const { host, pull, signingKey, conversation } = view;
  if (!conversation.summary) return;
  const { review, record, isSigned } = conversation.summary;
  // A record that does not verify must not gain a signature.
  const hidden = marker('summary', { ...record, ...changes }, isSigned ? signingKey : undefined);
  const body = words ? `${words}\n\n${hidden}` : withMarker(review.body, hidden);
  if (body !== review.body) await ifAllowed(() => host.forge.editReview(pull.number, review, body));
}

/** A forge does not tell who could write when a comment was made, so a stranger's command is put on record at once. */
export async function noteIgnored(view: PullRequestView): Promise<void> {
  const { ignored, conversation } = view;
  if (ignored.some((id) => !conversation.summary?.record.ignored.includes(id))) await amendSummary(view, { ignored });
}
