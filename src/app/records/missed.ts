import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { LineRange } from '../../domain/citation.ts';
import type { Miss } from '../../domain/mark.ts';
import { branchNamed, currentUser } from '../../infra/git/history.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import { pin, pinTip } from '../../infra/git/pin.ts';
import type { Repository } from '../../infra/git/repository.ts';
import { importOutcomes } from '../../learn/cases/freeze.ts';
import { reopenChange } from '../../review/evidence/masking.ts';
import { citeMiss } from '../../review/evidence/miss.ts';
import { CannotRun } from '../../util/errors.ts';
import { count, showPath } from '../../util/text.ts';
import type { MissedOptions } from '../options.ts';
import { withRepository } from '../repository.ts';

export async function missed(options: MissedOptions): Promise<Miss> {
  const { spelled, range } = parsePlace(options.place);
  const text = options.text.trim();
  if (!text) throw new CannotRun('say what the bug is: missed PATH:LINE TEXT');
  const { cwd: folder = process.cwd(), head: revision = 'HEAD' } = options;
  return withRepository(options, async ({ repository, objects, store }) => {
    const head = (await pinTip(repository, revision))?.base ?? '';
    const changeName = await branchNamed(repository, revision);
    const [latest] = await store.history(changeName ? { changeName } : { heads: [head] }, 1);
    const change = await changeAt(repository, objects, head, latest?.mergeBase);
    const source = await change?.head.read(spellingsOf(spelled, folder, repository).find(change.head.hasFile) ?? '');
    if (!source)
      throw new CannotRun(`${revision} has no file ${showPath(spelled)}: name the commit with the bug by --head`);
    if (source.form === 'text' && range.endLine > source.lines.length)
      throw new CannotRun(`${showPath(source.path)} has ${count(source.lines.length, 'line')} at ${revision}`);

    const miss: Miss = {
      id: randomBytes(6).toString('hex'),
      outcome: 'missed',
      by: await currentUser(repository),
      at: new Date().toISOString(),
      head,
      ...(await citeMiss(source, range, text, change)),
      receiptId: latest?.id,
    };
    const { cases } = await importOutcomes({ repository, objects, store }, [miss]);
    if (cases.length === 0)
      options.onNotice?.(
        'No case is frozen yet, because this clone lacks the commit that wrote those lines: run git fetch --unshallow',
      );
    return miss;
  });
}

function parsePlace(where: string): { spelled: string; range: LineRange } {
  const [, spelled, from, to = from] = /^(.+):(\d+)(?:-(\d+))?$/s.exec(where) ?? [];
  const range = { startLine: Number(from), endLine: Number(to) };
  if (!spelled || range.startLine < 1 || range.endLine < range.startLine)
    throw new CannotRun(`"${where}" is no place: write PATH:LINE, such as src/total.ts:12 or src/total.ts:12-14`);
  return { spelled, range };
}

/** From the current folder, as a shell completes it, or from the root, as a receipt prints it. */
function spellingsOf(spelled: string, folder: string, { workTree }: Repository): string[] {
  const fromHere = workTree ? [path.relative(workTree, path.resolve(fs.realpathSync(folder), spelled))] : [];
  return [...fromHere, path.normalize(spelled)].map((name) => name.replaceAll(path.sep, '/'));
}

/** The change whose secrets a review of `head` masks: from the base that was last used, or else the usual one. */
async function changeAt(repository: Repository, objects: ObjectStore, head: string, reviewedFrom?: string) {
  const reviewed = reviewedFrom && (await reopenChange(objects, { mergeBase: reviewedFrom, head }));
  if (reviewed) return reviewed;
  const pinned = await pin(repository, { head }).catch(() => undefined);
  return reopenChange(objects, { mergeBase: pinned?.mergeBase ?? head, head });
}
