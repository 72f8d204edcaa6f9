import { CannotRun } from '../domain/errors.ts';
import { shallowEdge } from '../git/fetch.ts';
import { pinTip } from '../git/pin.ts';
import { resolveCommit } from '../git/repository.ts';
import { mine } from '../learn/mining/mine.ts';
import { renderMined } from '../report/cases.ts';
import { inArchive, print } from './archive.ts';
import { EXIT, type GlobalOptions, notice } from './output.ts';

interface Options extends GlobalOptions {
  base?: string;
  forge?: boolean;
}

export const run = (options: Options): Promise<number> =>
  inArchive(options, async (archive) => {
    const { repository } = archive;
    const head = options.base === undefined ? await resolveCommit(repository, 'HEAD') : undefined;
    const tip = (await pinTip(repository, options.base))?.base ?? head;
    if (!tip) throw new CannotRun('there is no commit to mine yet');
    if (shallowEdge(repository).length > 0)
      notice('This clone is shallow, so older history is not mined. To get it, run: git fetch --unshallow');
    const forge = options.forge ? (await (await import('./host.ts')).openHost(options)).host.forge : undefined;
    const mined = await mine(archive, { tips: [tip, head ?? tip], forge, report: notice });
    print(options, mined, renderMined(mined));
    return EXIT.ok;
  });
