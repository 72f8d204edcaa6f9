import type { LessonTrial } from '../domain/evaluation.ts';
import { LESSONS_PATH, type Lesson, type Proposal } from '../domain/lesson.ts';
import { count, oneLine } from '../util/text.ts';
import { differenceTable, spentText } from './evaluation.ts';

const STATUS_LABELS: Record<Proposal['status'], string> = {
  proposed: 'proposed',
  rejected: 'rejected',
  promoted: 'promoted, and not on the base',
};

const entry = ({ id, paths, text, source }: Omit<Lesson, 'expires'>, label: string) =>
  [`${id} (${label})`, text, `For ${paths.join(', ')}${source ? `; from ${source}` : ''}`].map(oneLine).join('\n  ');

const proposalEntry = (proposal: Proposal) => entry(proposal, STATUS_LABELS[proposal.status]);

export function renderLessons(lessons: (Lesson & { status: string })[], proposals: Proposal[]): string {
  const inForce = lessons.map((lesson) =>
    entry(lesson, `${lesson.status.replaceAll('_', ' ')}; last day ${lesson.expires}`),
  );
  const entries = [...inForce, ...proposals.map(proposalEntry)];
  return (
    entries.join('\n\n') || 'There is no lesson. After you mark a finding, counterproof lessons propose drafts one.'
  );
}

export function renderProposed({ proposals, heldOut }: { proposals: Proposal[]; heldOut: number }): string {
  const aside = heldOut > 0 ? ` Held out, and so teaching nothing: ${count(heldOut, 'case')}.` : '';
  const next = proposals[0]
    ? `A proposal instructs nothing. To try one: counterproof lessons promote ${proposals[0].id}`
    : `No mark or miss has a new lesson to propose.${aside}`;
  return [...proposals.map(proposalEntry), next].join('\n\n');
}

export function renderTrial({ decision, reason, lesson, cases, spent }: LessonTrial): string {
  const endings = {
    promoted: `Promoted ${lesson.id}: ${reason}. Read it in ${LESSONS_PATH}, and commit it for reviews to use it.`,
    rejected: `Rejected ${lesson.id}: ${reason}.`,
    undecided: `No decision on ${lesson.id}: ${reason}.`,
  };
  return [differenceTable(cases, ['Without', 'With']), spentText(spent), endings[decision]].join('\n\n');
}
