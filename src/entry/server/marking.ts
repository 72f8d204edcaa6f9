// Gives a signed-in person's mark the server's forge and mirror.
import { type MarkSigner, markByLogin } from '../../app/records/mark-by-login.ts';
import { readConfigInForce } from '../../app/settings/base-config.ts';
import { loadSettings } from '../../app/settings/settings.ts';
import type { RepositorySource } from '../../domain/job.ts';
import type { Mark } from '../../domain/mark.ts';
import type { Forge, PullRequest } from '../../infra/forge/forge.ts';
import { fetchIfServed } from '../../infra/git/remote/fetch-refs.ts';
import { fetchingFrom, openMirror } from '../../infra/git/remote/mirror.ts';
import type { KnownRepository } from '../../infra/store/server/server.ts';
import type { Marking } from '../../learn/cases/marking.ts';
import { CannotRun } from '../../util/errors.ts';
import { refusal } from '../dashboard/requests.ts';
import type { ServerContext } from './context.ts';
import { branchesAt, mirrorOf, originOf } from './origin.ts';

export async function markOnServer(
  context: ServerContext,
  repository: KnownRepository | undefined,
  marking: Marking,
  signer: MarkSigner,
): Promise<Mark> {
  const source = repository?.source;
  if (!source) throw new CannotRun('this repository is on no forge');
  const forge = context.forges.forgeFor(source);
  const mark = await markByLogin(marking, signer, forge, (pull) => authorsMayDismiss(context, source, forge, pull));
  if ('refused' in mark) throw refusal(403, mark.refused);
  return mark;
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
