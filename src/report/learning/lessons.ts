import type { LessonTrial } from '../../domain/evaluation.ts';
import { LESSONS_PATH, type Lesson, type Proposal } from '../../domain/lesson.ts';
import type { Usage } from '../../domain/pass.ts';
import { listSome, oneLine } from '../../util/text.ts';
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

export function renderProposed(proposed: {
  proposals: Proposal[];
  heldOutCases: string[];
  moved: string[];
  spent?: Usage;
}): string {
  const { proposals, heldOutCases, moved, spent } = proposed;
  const id = proposals[0]?.id;
  return [
    ...proposals.map(proposalEntry),
    ...moved.map((one) => `Case ${one} was held out. It teaches now, so it has left the held-out score.`),
    spent && spentText(spent),
    id
      ? `A proposal instructs nothing.\nTo edit one: counterproof lessons propose ${id} --text TEXT --paths GLOB\nTo try one:  counterproof lessons promote ${id}`
      : 'No mark or miss in the learning set has a new lesson to propose.',
    heldOutCases.length > 0 &&
      `Held out: ${listSome(heldOutCases, 5)}. To draw a lesson from one, and take it out of the held-out score: counterproof lessons propose ${heldOutCases[0]}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function renderTrial({ decision, reason, lesson, cases, spent }: LessonTrial): string {
  const endings = {
    promoted: `Promoted ${lesson.id}: ${reason}. Read it in ${LESSONS_PATH}, and commit it for reviews to use it.`,
    rejected: `Rejected ${lesson.id}: ${reason}.`,
    undecided: `No decision on ${lesson.id}: ${reason}.`,
  };
  return [differenceTable(cases, ['Without', 'With']), spentText(spent), endings[decision]].join('\n\n');
}
