// References found by name. A dependency or a build step could still supply the name, so none is certain.
import type { Claim } from '../../../domain/finding.ts';
import { listSome, showPath } from '../../../util/text.ts';
import type { Investigation } from '../investigation.ts';
import { staticClaim } from './claim.ts';
import { mentionsLeft } from './removed-paths.ts';
import { type ReferencePlace, removedSymbolFinder } from './removed-symbols.ts';

/** `reported` holds the broken imports, whose files need no second finding. */
export async function findStaleReferences(investigation: Investigation, reported: readonly Claim[]): Promise<Claim[]> {
  const { change, files } = investigation;
  const usesLeft = removedSymbolFinder(investigation);
  const settled = new Set(reported.map(({ path }) => path));
  // Keyed, because two types can lose a method of one name, and many files can leave one package.
  const claims = new Map<string, Claim>();
  const report = async (places: ReferencePlace[], title: string, cause: string) => {
    const [first, ...rest] = places.filter(({ path }) => !settled.has(path));
    const source = first && (await change.head.read(first.path));
    if (!first || source?.form !== 'text') return;
    const others = listSome(
      rest.map(({ path, line }) => `${showPath(path)}:${line}`),
      5,
    );
    const explanation = `${cause} This line still refers to it.${others && ` So does ${others}.`}`;
    const key = `${first.line} ${first.path}`;
    if (!claims.has(key)) claims.set(key, staticClaim(source, first.line, { certain: false, title, explanation }));
  };

  for (const file of change.files) {
    const oldPath = showPath(file.before?.path ?? file.path);
    if (file.kind === 'deleted' || file.kind === 'renamed') {
      const cause = `The change ${file.after ? `renames ${oldPath} to ${showPath(file.path)}` : `deletes ${oldPath}`}.`;
      await report(await mentionsLeft(investigation, file), `${oldPath} is still named after its removal`, cause);
    }
    for (const symbol of files.get(file)?.symbols.filter(({ change }) => change === 'removed') ?? []) {
      const cause = `The change removes the ${symbol.kind} \`${symbol.name}\` from ${oldPath}.`;
      await report(await usesLeft(file, symbol), `\`${symbol.name}\` is still used after its removal`, cause);
    }
  }
  return [...claims.values()];
}
