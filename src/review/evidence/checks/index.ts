import type { Claim } from '../../../domain/finding.ts';
import type { Investigation } from '../investigation.ts';
import { findBrokenImports } from './broken-imports.ts';
import { findCommittedSecrets } from './committed-secrets.ts';
import { findConflictMarkers } from './conflict-markers.ts';
import { findStaleReferences } from './stale-references.ts';

/** The findings that need no model. Excluded files are checked too. */
export async function runStaticChecks(investigation: Investigation): Promise<Claim[]> {
  const { change } = investigation;
  const conflicts = await Promise.all(change.files.map((file) => findConflictMarkers(change, file)));
  const imports = await findBrokenImports(investigation);
  const references = await findStaleReferences(investigation, imports);
  return [...change.files.flatMap(findCommittedSecrets), ...conflicts.flat(), ...imports, ...references];
}
