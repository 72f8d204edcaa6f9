// Takes back what earlier reviews of ours said.
import type { Review, ReviewVerdict } from '../../infra/forge/forge.ts';
import { supersededNote } from '../../report/pulls/summary.ts';
import { short } from '../../report/wording.ts';
import type { PullRequestView } from '../read/view.ts';
import { marker, markerKind, readMarker } from '../state/markers.ts';
import { summaryRecord } from '../state/records.ts';
import { ifAllowed, persist } from './sending.ts';

export async function dismissAll({ host, pull, conversation }: PullRequestView, stance: ReviewVerdict): Promise<void> {
  const { forge } = host;
  for (const review of conversation.reviews.filter((one) => one.stance === stance && !one.isDismissed)) {
    const dismiss = () => forge.dismissReview(pull.number, review, `This no longer holds at ${short(pull.head)}.`);
    const findDismissed = async () =>
      (await forge.reviews(pull.number)).find((one) => one.id === review.id && one.isDismissed);
    const why = await ifAllowed(() => persist<unknown>(dismiss, findDismissed));
    if (why) host.notice(`Note: an earlier review could not be dismissed, and a maintainer has to: ${why}`);
  }
}

export async function supersedeAllBut({ host, pull, conversation }: PullRequestView, current: Review): Promise<void> {
  for (const review of conversation.reviews.filter(
    ({ id, body }) => id !== current.id && markerKind(body) === 'summary',
  )) {
    const receiptId = readMarker(review.body, 'summary', summaryRecord)?.review.id;
    const body = `${supersededNote(review.commit, current.url, receiptId && host.pageOf?.(receiptId))}\n\n${marker('superseded')}`;
    await ifAllowed(() => host.forge.editReview(pull.number, review, body));
  }
}
