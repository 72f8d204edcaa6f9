// Has a task repair the open findings, and offers the result. Nothing here writes to the author's branch.
import { isTurnedDown, type Review } from '../../infra/forge/forge.ts';
import { commitOf, pushNewBranch } from '../../infra/git/remote/offer.ts';
import { codeBlock } from '../../report/markdown-text.ts';
import { branchOffer, patchOffer, repairAccount, repairBegun, whyNoRepair } from '../../report/pulls/repair.ts';
import { CannotRun } from '../../util/errors.ts';
import { count } from '../../util/text.ts';
import type { PinnedChange } from '../host.ts';
import { persist } from '../post/sending.ts';
import type { Request } from '../read/commands.ts';
import type { Directives } from '../read/directives.ts';
import { isSummaryCurrent, type PullRequestView } from '../read/view.ts';
import { repairOrderFor } from './open.ts';
import { answerMarker, respond } from './respond.ts';
import { type Suggestion, suggestionsFor } from './suggestions.ts';

function whyNot(view: PullRequestView, { settings }: PinnedChange): string | undefined {
  if (view.pull.isFork) return "a fork's code does not run where the forge's token is";
  if (!settings.pullRequests.fix)
    return "it needs `pullRequests: { fix: true }` on the default branch and, on a server, the operator's `COUNTERPROOF_FIX=allow`";
  return isSummaryCurrent(view) ? undefined : 'this head has had no review';
}

export async function offerFix(
  view: PullRequestView,
  request: Request,
  change: PinnedChange,
  directives: Directives,
): Promise<void> {
  const { host, pull } = view;
  const why = whyNot(view, change);
  if (why) throw new CannotRun(`${why}. In a clone, \`counterproof fix --pr ${pull.number}\` does the same`);
  // Other words stay out of the task, whose reviews close findings.
  const named = request.text.match(/\b(?=[a-f]*\d)[0-9a-f]{6,12}\b|\b[a-f]{12}\b/g) ?? [];
  const keys = named.length === 0 && request.thread ? [request.thread.record.tracked.finding.key] : named;
  const order = await repairOrderFor(view, change, directives, keys);
  // On record first, or anyone's next comment would start a task that was killed all over again.
  await respond(view, request, repairBegun(order.findings, pull.head), { isBegun: true });
  const repair = await change.repair(order);
  const { task, patch } = repair;
  if (task.state !== 'awaiting_human' || !patch.trim()) return respond(view, request, whyNoRepair(task));

  const account = repairAccount(repair, order.findings);
  // No model's words, which a forge could take for an order to close an issue.
  const message = `Repair ${count(order.findings.length, 'finding')} of review ${order.review.id}`;
  const tree = await change.objects.treeId(task.head);
  const commit = await commitOf(host.repository, { tree, parent: pull.head, message, at: task.updatedAt });
  const { branch, refusal } = await pushNewBranch(host.repository, commit, `fix-${pull.number}`);
  if (!refusal) return respond(view, request, `${account}\n\n${branchOffer(branch, patch)}`);

  host.notice(`Note: ${branch} could not be pushed: ${refusal}`);
  const suggestions = await suggestionsFor(change, task.head, patch);
  if (!(suggestions && (await suggest(view, request, account, suggestions))))
    await respond(view, request, `${account}\n\n${patchOffer(patch, pull.number)}`);
}

/** False where the forge does not take them. */
async function suggest({ host, pull }: PullRequestView, request: Request, account: string, suggestions: Suggestion[]) {
  const { forge } = host;
  if (!suggestions.every((one) => forge.suggestionTag?.(one))) return false;
  const hidden = answerMarker({ command: request.id });
  const comments = suggestions.map(({ lines, ...place }, at) => {
    const code = codeBlock(lines.join('\n'), forge.suggestionTag?.(place));
    return { ...place, body: `Part ${at + 1} of ${suggestions.length} of the repair.\n\n${code}\n\n${hidden}` };
  });
  const offer = `In answer to [this comment](<${request.remark.url}>), the repair follows as ${count(comments.length, 'suggested change')}. It was checked whole, so apply all of it or none.`;
  const draft = {
    commit: pull.head,
    stance: 'comment',
    body: `${account}\n\n${offer}\n\n${hidden}`,
    comments,
  } as const;
  return persist<Review>(
    () => forge.postReview(pull.number, draft),
    async () => (await forge.reviews(pull.number)).find(({ body }) => body.includes(hidden)),
  ).catch((error) => (isTurnedDown(error) ? false : Promise.reject(error)));
}
