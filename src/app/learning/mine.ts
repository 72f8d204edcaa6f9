import type { Mined } from '../../domain/case.ts';
import { pinTip } from '../../infra/git/pin.ts';
import { shallowEdge } from '../../infra/git/remote/fetch.ts';
import { resolveCommit } from '../../infra/git/repository.ts';
import { type MineRequest, mine as mineHistory } from '../../learn/mining/mine.ts';
import type { OpenRepository } from '../../learn/open-repository.ts';
import { CannotRun } from '../../util/errors.ts';
import { noticeTo } from '../caller.ts';
import type { MineOptions } from '../options.ts';
import { withRepository } from '../repository.ts';

export const mine = (options: MineOptions): Promise<Mined> =>
  withRepository(options, async (opened) => {
    const { repository } = opened;
    const notice = noticeTo(options);
    const head = options.base === undefined ? await resolveCommit(repository, 'HEAD') : undefined;
    const tip = (await pinTip(repository, options.base))?.base ?? head;
    if (!tip) throw new CannotRun('there is no commit to mine yet');
    if (shallowEdge(repository).length > 0)
      notice('This clone is shallow, so older history is not mined. To get it, run: git fetch --unshallow');
    const connected = options.forge ? await (await import('../review/pull-host.ts')).openHost(options) : undefined;
    return mineHistory(opened, {
      tips: [tip, head ?? tip],
      forge: connected?.host.forge,
      maxFixes: options.fixes === 'all' ? Infinity : options.fixes,
      confirm: options.confirm || options.model ? await confirmerFor(opened, options) : undefined,
      signal: options.signal,
      report: notice,
    });
  });

/** Loaded only now, since plain mining needs no model. */
async function confirmerFor(opened: OpenRepository, options: MineOptions): Promise<MineRequest['confirm']> {
  const [{ consultantOf, policyOf }, { confirmLinks }] = await Promise.all([
    import('./configuration.ts'),
    import('../../learn/mining/confirm.ts'),
  ]);
  const consultant = await consultantOf(opened, options, '--confirm');
  return (cases) => {
    options.onNotice?.(`Asking ${consultant.model.name} about the inferred links`);
    return confirmLinks(opened, cases, consultant, policyOf(options, consultant.limits));
  };
}
