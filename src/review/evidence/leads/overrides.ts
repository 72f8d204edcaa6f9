import { unique } from '../../../util/collections.ts';
import { mayDeclare, TYPE_HEADER, typesAround } from '../names.ts';
import type { ChangedSymbol } from '../symbols.ts';
import { blockAt } from './blocks.ts';
import { areKin, isScaffolding, type Lead, type LeadOrigin, RANK, ranked } from './lead.ts';

const MAX_TYPES = 12;

/** An altered method as it stands in the subtypes, supertypes and siblings of its type. */
export async function overridesOf(origin: LeadOrigin, symbol: ChangedSymbol): Promise<Lead[]> {
  const { investigation, file, nearness } = origin;
  if (symbol.kind !== 'method' || symbol.change !== 'altered' || isScaffolding(file.path)) return [];
  // What implements a library's interface has nothing else in common.
  const types = typesAround(file.after?.lines ?? [], symbol.nameLine).filter(
    (name) => investigation.index.declarationsAround(name, file.path, 1).length > 0,
  );
  const headers = types.flatMap((name) =>
    origin
      .hits(name)
      .filter(({ path, text }) => TYPE_HEADER.test(text) && areKin(path, file.path) && !isScaffolding(path))
      .sort((a, b) => nearness(b.path) - nearness(a.path)),
  );
  const found = unique(headers)
    .slice(0, MAX_TYPES)
    .map(async ({ path, line }) => {
      const lines = (await investigation.change.head.read(path))?.lines ?? [];
      const body = lines.slice(line, blockAt(lines, line, lines.length).endLine);
      const at = body.findIndex((text) => mayDeclare(symbol.name, text));
      const isItself = path === file.path && line + at + 1 === symbol.nameLine;
      return at < 0 || isItself ? [] : [{ path, line: line + at + 1, text: '' }];
    });
  const first = { kind: 'override', subject: `\`${symbol.name}\``, rank: RANK.override } as const;
  return ranked(origin, first, (await Promise.all(found)).flat());
}
