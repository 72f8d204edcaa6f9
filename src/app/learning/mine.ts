import type { Mined } from '../../domain/case.ts';
import { shallowEdge } from '../../infra/git/fetch.ts';
import { pinTip } from '../../infra/git/pin.ts';
import { resolveCommit } from '../../infra/git/repository.ts';
import { mine as mineHistory } from '../../learn/mining/mine.ts';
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
    return mineHistory(opened, { tips: [tip, head ?? tip], forge: connected?.host.forge, report: notice });
  });
