// Our side of a conversation on a pull request.

import type { Citation } from '../../domain/citation.ts';
import type { InquiryAnswer } from '../../domain/conversation.ts';
import { type Finding, isSerious, type Verification } from '../../domain/finding.ts';
import { clip } from '../../util/text.ts';
import { codeBlock, codeSpan, inline, paragraphs } from '../markdown-text.ts';
import { place } from '../wording.ts';

const MAX_ANSWER_LENGTH = 6000;
const MAX_CITED = 5;
const FENCED = /^ *```[^`\n]*\n([\s\S]*?)\n *``` *$/m;

/** A model's words. Its code is fenced anew and with no tag, so that it cannot become a suggestion or a diagram. */
const wordsOf = (text: string): string =>
  clip(text, MAX_ANSWER_LENGTH)
    .split(FENCED)
    .map((piece, at) => (at % 2 === 1 ? codeBlock(piece) : paragraphs(piece.trim())))
    .filter(Boolean)
    .join('\n\n');

const whoMayDismiss = (authorsMayDismiss = false): string =>
  authorsMayDismiss ? 'anyone with write permission' : 'a maintainer other than the author';

export interface DisputeContext {
  finding: Finding;
  isConceded: boolean;
  authorsMayDismiss?: boolean;
  linkTo(cited: Citation): string;
}

function rulingOf({ outcome, reason, evidence }: Verification, dispute: DisputeContext): string[] {
  const { finding, isConceded, authorsMayDismiss, linkTo } = dispute;
  if (outcome === 'failed')
    return [`**Your objection could not be checked**, so the finding stays open: ${inline(clip(reason, 500))}`];
  const links = evidence.slice(0, MAX_CITED).map((one) => `[${codeSpan(place(one))}](<${linkTo(one)}>)`);
  const grounds = [wordsOf(reason), ...(links.length > 0 ? [`Evidence: ${links.join(', ')}`] : [])];
  if (isConceded) return ['**You are right, and this finding is closed.**', ...grounds];

  const who = isSerious(finding) ? whoMayDismiss(authorsMayDismiss) : 'anyone with write permission';
  if (outcome === 'refuted')
    return [
      `**The code bears you out, but only a person can close this ${finding.severity}.**`,
      ...grounds,
      `It stays open until ${who} replies \`/counterproof false-positive why\`.`,
    ];
  return [
    outcome === 'upheld' ? '**The finding stands.**' : '**The code does not settle this, so the finding stays open.**',
    ...grounds,
    `<sub>To keep the code as it is, ${who} can reply \`/counterproof accepted-risk why\`.</sub>`,
  ];
}

export function answerComment({ text, verification, failure }: InquiryAnswer, dispute?: DisputeContext): string {
  if (failure !== undefined) return `This could not be answered: ${inline(clip(failure, 500))}`;
  return [...(text ? [wordsOf(text)] : []), ...(verification && dispute ? rulingOf(verification, dispute) : [])].join(
    '\n\n',
  );
}

export const helpComment = (): string =>
  [
    'Reply under a finding to ask about it or to dispute it, or mention `@counterproof` in any comment. A dispute can close a P2 or P3. A P0 or P1 closes when it is fixed, or when a person dismisses it.',
    'A command starts a comment. All but `help` need write permission.',
    [
      '- `/counterproof review` reviews this head. Words after it say what to look at: `review focus on thread safety`',
      '- `/counterproof full` reads the whole change again',
      '- `/counterproof fix [KEY…]` offers a repair of the open findings, or of the one above it',
      '- `/counterproof remember [for PATH:] TEXT` proposes a lesson for later reviews',
      '- `/counterproof describe` drafts a description',
      '- `/counterproof false-positive why` dismisses the finding above it, or one whose key comes before the reason. So do `accepted-risk` and `duplicate`. `confirmed` and `unresolved` keep it open',
      '- `/counterproof missed PATH:LINE text` reports a bug that the review missed',
      '- `/counterproof override why` passes a head whose review is incomplete',
    ].join('\n'),
    'Authors can neither override nor dismiss a P0 or P1 on their own pull request, unless they administer the repository or its settings allow it.',
  ].join('\n\n');
