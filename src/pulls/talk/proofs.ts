// Shows what a job with no secret made of the proofs. That job ran the change's code, so its report alters no verdict.
import type { ProvedFinding } from '../../domain/proof.ts';
import { codeSpan } from '../../report/markdown-text.ts';
import { proofOf, titleOf } from '../../report/pulls/comment.ts';
import { short } from '../../report/wording.ts';
import { maskText } from '../../secrets/mask.ts';
import { digest } from '../../util/digest.ts';
import { findingsOf } from '../history/prior.ts';
import type { PullRequestHost } from '../host.ts';
import { threadOf } from '../post/threads.ts';
import { loadPullRequest } from '../read/view.ts';
import { answerMarker, sendAnswer } from './respond.ts';

/** Returns how many it posted. A program is shown again only with another outcome. */
export async function postProofs(
  host: PullRequestHost,
  number: number,
  report: { head: string; findings: Pick<ProvedFinding, 'key' | 'proof'>[] },
): Promise<number> {
  const view = await loadPullRequest(host, number, true);
  const { conversation } = view;
  // The next head has a report of its own.
  if (report.head !== view.pull.head) return 0;
  let posted = 0;
  for (const { finding, closed } of findingsOf(conversation)) {
    const { proof } = report.findings.find(({ key }) => key === finding.key) ?? {};
    const id = `proof-${finding.key}-${digest(proof?.outcome, proof?.code).slice(0, 8)}`;
    if (!proof || closed || conversation.answers.some(({ command }) => command === id)) continue;
    const blocks = proofOf({ ...proof, output: await maskText(proof.output ?? '') });
    if (blocks.length === 0) continue;
    const words = [...blocks, `<sub>Run in a sandbox at ${codeSpan(short(report.head))}</sub>`].join('\n\n');
    const where = { thread: threadOf(conversation.threads, finding), lead: titleOf(finding) };
    await sendAnswer(view, where, words, answerMarker({ command: id }));
    posted++;
  }
  return posted;
}
