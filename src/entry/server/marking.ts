// A signed-in person's mark counts as far as their comment on the pull request would.
import { readConfigInForce } from '../../app/settings/base-config.ts';
import { loadSettings } from '../../app/settings/settings.ts';
import { isSerious } from '../../domain/finding.ts';
import type { RepositorySource } from '../../domain/job.ts';
import { dismisses, type Mark } from '../../domain/mark.ts';
import type { Forge, Permission, PullRequest } from '../../infra/forge/forge.ts';
import { fetchIfServed } from '../../infra/git/remote/fetch-refs.ts';
import { fetchingFrom, openMirror } from '../../infra/git/remote/mirror.ts';
import type { KnownRepository } from '../../infra/store/server/server.ts';
import { type Marking, newMark } from '../../learn/cases/marking.ts';
import { isSameLogin } from '../../pulls/read/conversation.ts';
import { authorsRefusal } from '../../pulls/read/directives.ts';
import { numberIn } from '../../pulls/read/pinning.ts';
import { CannotRun } from '../../util/errors.ts';
import { refusal } from '../dashboard/requests.ts';
import type { ServerContext } from './context.ts';
import { branchesAt, mirrorOf, originOf } from './origin.ts';

export async function markByLogin(
  context: ServerContext,
  repository: KnownRepository | undefined,
  marking: Marking,
  { login, permission }: { login: string; permission: Permission },
): Promise<Mark> {
  const { receipt, finding, outcome } = marking;
  const mark: Mark = { ...(await newMark(marking, login)), isByLogin: true };
  const [source, number] = [repository?.source, numberIn(receipt.headName)];
  if (!source) throw new CannotRun('this repository is on no forge');
  if (!number || !dismisses(outcome) || permission === 'admin') return mark;
  const forge = context.forges.forgeFor(source);
  const pull = await forge.pull(number);
  if (!isSameLogin(login, pull.author) || (await authorsMayDismiss(context, source, forge, pull))) return mark;
  if (isSerious(finding)) throw refusal(403, authorsRefusal(finding));
  return { ...mark, minorOnly: true };
}

/** As the default branch says now. It moves no ref, since a job may be using the mirror. */
async function authorsMayDismiss(context: ServerContext, source: RepositorySource, forge: Forge, pull: PullRequest) {
  const tip = (await branchesAt(context, source, forge)).get(`refs/heads/${pull.defaultBranch}`);
  if (!tip) return false;
  const origin = originOf(context, source, forge);
  const mirror = fetchingFrom(await openMirror(mirrorOf(context, context.forges.keyOf(source)), origin, tip), origin);
  await fetchIfServed(mirror, [tip]);
  return loadSettings(context.flags, await readConfigInForce(mirror, tip)).pullRequests.authorsMayDismiss;
}
