// What `/counterproof fix` answers.
import type { Finding } from '../../domain/finding.ts';
import type { OfferedRepair, Task } from '../../domain/task.ts';
import { clip, count } from '../../util/text.ts';
import { codeBlock, codeSpan, inline } from '../markdown-text.ts';
import { short } from '../wording.ts';
import { folded, prose, titleOf } from './comment.ts';

const MAX_PATCH_LENGTH = 25_000;
const MAX_LISTED = 10;

const list = (items: string[]) =>
  items.length > 0
    ? [
        [...items.slice(0, MAX_LISTED), ...(items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [])]
          .map((one) => `- ${one}`)
          .join('\n'),
      ]
    : [];

const disputesOf = ({ disputes }: Task) =>
  disputes.map(
    ({ finding, reason, verification }) =>
      `Left as it is: ${titleOf(finding)}. The implementer disputes it (verifier: ${verification.outcome}): ${inline(clip(reason, 400))}`,
  );

export const repairBegun = (findings: Finding[], head: string): string =>
  `Repairing ${count(findings.length, 'finding')} at ${codeSpan(short(head))}. If no result follows, a push or a time limit stopped the run: ask again.`;

export function whyNoRepair(task: Task): string {
  const { reason = 'the implementer changed nothing', log } = task.stop ?? {};
  const output = log ? [folded('What was printed', [codeBlock(clip(log, 4000))])] : [];
  return [`**No repair is offered:** ${inline(clip(reason, 1000))}`, ...list(disputesOf(task)), ...output].join('\n\n');
}

export function repairAccount({ task, gates }: OfferedRepair, asked: Finding[]): string {
  const { onto, summary, remarks, disputes, cautions, doubts = [] } = task;
  const isAmong = (all: Finding[], { key }: Finding) => all.some((one) => one.key === key);
  const unrepaired = [...remarks, ...disputes.map(({ finding }) => finding)];
  const checks =
    gates.length > 0 ? `It passed ${gates.map(codeSpan).join(', ')}.` : 'No gate covers it, so no test was run.';
  return [
    `**A repair of ${codeSpan(short(onto))} is ready.** ${checks} Your branch is unchanged.`,
    prose(summary, 1500),
    ...list([
      ...asked.filter((one) => !isAmong(unrepaired, one)).map((one) => `Repaired: ${titleOf(one)}`),
      ...disputesOf(task),
      ...remarks.map((one) => `Open: ${titleOf(one)}`),
    ]),
    ...list([...doubts, ...cautions].map((text) => `⚠️ ${inline(clip(text, 500))}`)),
  ].join('\n\n');
}

export const branchOffer = (branch: string, patch: string): string =>
  [
    'To take it, run this on your branch, and push:',
    codeBlock(`git fetch origin ${branch} && git cherry-pick FETCH_HEAD`, 'sh'),
    ...(patch.length <= MAX_PATCH_LENGTH ? [folded('The change', [codeBlock(patch.trimEnd(), 'diff')])] : []),
  ].join('\n\n');

export const patchOffer = (patch: string, pull: number): string =>
  patch.length <= MAX_PATCH_LENGTH
    ? `It could not be pushed as a branch, so here it is for \`git apply --ignore-whitespace\`:\n\n${codeBlock(patch.replace(/\n$/, ''), 'diff')}`
    : `It could not be pushed as a branch, and is too long to show. Run \`counterproof fix --pr ${pull}\` in a clone.`;
