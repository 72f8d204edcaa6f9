import type { Receipt } from '../../domain/receipt.ts';
import type { StoredComparison } from '../../infra/store/catalog.ts';
import type { Store } from '../../infra/store/store.ts';
import { describedText, notesOf, RECOMMENDATIONS, scoreRows, tallyText } from '../../report/learning/evaluation.ts';

/** Without a checkout, lessons are known from the reviews that used them. */
const REVIEWS_ASKED_ABOUT_LESSONS = 25;

export function viewOfComparison(comparison: StoredComparison) {
  const { id, createdAt, configurations, recommendation, reason, learning, heldOut } = comparison;
  return {
    ...{ id, createdAt, recommendation, advice: RECOMMENDATIONS[recommendation], reason, notes: notesOf(comparison) },
    baseline: describedText(configurations.baseline),
    candidate: describedText(configurations.candidate),
    sets: Object.entries({ 'Learning set': learning, 'Held-out set': heldOut }).map(([name, contest]) => ({
      name,
      tally: tallyText(contest),
      rows: scoreRows(contest.baseline, contest.candidate),
    })),
  };
}

/** The latest review that used a lesson says whether it has been renewed. */
export async function lessonsLatelyUsed({ catalog }: Store): Promise<NonNullable<Receipt['expiringLessons']>> {
  const latest = await catalog.list({}, REVIEWS_ASKED_ABOUT_LESSONS);
  return latest.flatMap(({ expiringLessons }, index) =>
    expiringLessons.filter(({ id }) => latest.findIndex(({ lessons }) => lessons.includes(id)) === index),
  );
}
