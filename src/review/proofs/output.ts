import { stripVTControlCharacters } from 'node:util';
import { unique } from '../../util/collections.ts';
import { clip, escapeRegExp } from '../../util/text.ts';
import type { Change } from '../evidence/change.ts';
import { OutputMask } from '../evidence/output-mask.ts';

const KEPT = { first: 1500, last: 2500 };
const MAX_SUSPECTS = 200;
const MAX_SOURCES = 50;
const LOADER_FRAME = /\n +at .*\bcounterproof_loader\.cjs[:\d]+\)?/g;
const NODE_INTERNALS = /^(node:\S+:\d+\n.*\n *\^| +at .*\bnode:internal\/.*[^{\n]|Node\.js v\d.*)$\n?/gm;

/** A program's output, fit for a prompt and a receipt. */
export async function presentable(output: string, change: Change): Promise<string> {
  const plain = stripVTControlCharacters(output).replace(LOADER_FRAME, '').replace(NODE_INTERNALS, '');
  const whole = (await OutputMask.over(change).maskOutput(plain)).replace(/\n{3,}/g, '\n\n').trim();
  // Cut between words, so that no part of a secret is left to escape the mask.
  const text =
    whole.length <= KEPT.first + KEPT.last
      ? whole
      : `${whole.slice(0, KEPT.first).replace(/\S*$/, '')}\n[…]\n${whole.slice(-KEPT.last).replace(/^\S*/, '')}`;
  await learnSources(text, change);
  return clip(await change.mask(text), 2 * (KEPT.first + KEPT.last));
}

/** A program can print a secret without the name that gives it away. The file that it comes from still has that name. */
export async function learnSources(text: string, change: Change): Promise<void> {
  const suspects = unique(text.match(/[\w+-]{12,}/g) ?? []).filter((word) => /\d|[A-Z].*[A-Z].*[A-Z]/.test(word));
  if (suspects.length === 0) return;
  const pattern = suspects.slice(0, MAX_SUSPECTS).map(escapeRegExp).join('|');
  for (const revision of [change.head, change.base]) {
    const { hits } = await change.objects.search(revision.id, { pattern });
    await Promise.all(
      unique(hits.map(({ path }) => path))
        .slice(0, MAX_SOURCES)
        .map((path) => revision.learnSecrets(path)),
    );
  }
}
