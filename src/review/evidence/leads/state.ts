import type { Hit } from '../../../infra/git/objects.ts';
import { COMMENT_OR_IMPORT, isDistinctive } from '../names.ts';
import { type Write, writesOn } from '../writes.ts';
import { areKin, isScaffolding, type Lead, type LeadOrigin, RANK, ranked } from './lead.ts';
import { NEAR } from './nearness.ts';

/** With more uses than this, a few picked by their place say little. */
const MAX_USES = 30;

/** The other readers and writers of something that the change writes, or no longer writes. */
export function sharersOf(origin: LeadOrigin, { name, kind, holder = '' }: Write): Lead[] {
  const { file, nearness } = origin;
  const before = { field: String.raw`(\.|->|@)#?`, key: `['"]`, variable: String.raw`(?<![\w.>])` }[kind];
  const access = new RegExp(String.raw`${before}${name}\b(?!\()`);
  const throughHolder = new RegExp(String.raw`\b${holder}(\.|->|\[['"]|\.get\(['"])${name}\b`);
  const isOwn = /^(self|this|)$/.test(holder);
  // An everyday word is the same field only in the same file, or on a holder of the same name.
  const isMeant = ({ path, text }: Hit) =>
    isDistinctive(name)
      ? kind !== 'variable' || nearness(path) >= NEAR.sameFolder
      : isOwn
        ? path === file.path && (!holder || throughHolder.test(text))
        : nearness(path) >= NEAR.sameFolder && throughHolder.test(text);
  const all = origin
    .hits(name)
    .filter(({ path, text }) => access.test(text) && !COMMENT_OR_IMPORT.test(text) && areKin(path, file.path))
    .filter((hit) => !isScaffolding(hit.path) && isMeant(hit));
  const rank = RANK.state + (all.length > MAX_USES ? RANK.aside : 0);
  const isWriter = ({ text }: Hit) => writesOn(text).some((write) => write.name === name);
  const subject = `\`${name}\``;
  return [
    ...ranked(origin, { kind: 'writer', subject, rank }, all.filter(isWriter)),
    ...ranked(
      origin,
      { kind: 'reader', subject, rank },
      all.filter((hit) => !isWriter(hit)),
    ),
  ];
}
