import type { Hit } from '../../../infra/git/objects.ts';
import { escapeRegExp, showPath } from '../../../util/text.ts';
import { COMMENT_OR_IMPORT, isDistinctive, moduleName } from '../names.ts';
import type { ChangedSymbol } from '../symbols.ts';
import { areKin, type Lead, type LeadOrigin, RANK } from './lead.ts';
import { NEAR } from './nearness.ts';
import { callersAndTests } from './uses.ts';

const MAX_IMPORTERS = 12;
const WHOLE_MODULE = /\b(?:import|const|let|var)\s+([\w$]+)\s*(?:,|from\b|=\s*require\b)/;

/** Uses under a name that the importer chose: `import { a as b }`, a default import, or a plain `require`. */
export async function usesByAlias(origin: LeadOrigin, symbols: ChangedSymbol[]): Promise<Lead[]> {
  const { investigation, file } = origin;
  const { head } = investigation.change;
  const renamed = symbols.flatMap(({ name }) => {
    const imports = origin
      .hits(name)
      .filter(({ path, text }) => text.includes(`${name} as `) && areKin(path, file.path))
      .filter(({ path }) => isDistinctive(name) || origin.nearness(path) >= NEAR.linkedByImport);
    return imports.flatMap((hit) => {
      const alias = new RegExp(`(?<![\\w$.])${escapeRegExp(name)} as ([\\w$]+)`).exec(hit.text)?.[1];
      return alias ? { hit, alias } : [];
    });
  });
  const whole = origin.importsOf(moduleName(file.path)).flatMap((hit) => {
    const specifier = /(?:from\s*|require\()["']([^"']+)["']/.exec(hit.text)?.[1];
    const isThisFile = specifier && head.resolve(specifier, hit.path) === file.path;
    if (!isThisFile) return [];
    const alias = WHOLE_MODULE.exec(hit.text)?.[1];
    // `app.use('/x', require('./x'))` is a use in itself.
    const isInline = !alias && /[(,]\s*require\(/.test(hit.text);
    return alias || isInline ? { hit, alias } : [];
  });

  const uses = [...renamed, ...whole].slice(0, MAX_IMPORTERS).map(async ({ hit, alias }): Promise<Hit[]> => {
    if (!alias) return [hit];
    const word = new RegExp(`(?<![\\w$.])${escapeRegExp(alias)}(?![\\w$])`);
    const lines = (await head.read(hit.path))?.lines ?? [];
    return lines
      .map((text, index) => ({ path: hit.path, line: index + 1, text }))
      .filter(({ line, text }) => line !== hit.line && word.test(text) && !COMMENT_OR_IMPORT.test(text));
  });
  return callersAndTests(
    origin,
    showPath(file.path),
    RANK.altered + RANK.afterCallers,
    (await Promise.all(uses)).flat(),
  );
}
