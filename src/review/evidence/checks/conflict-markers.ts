import { conflictsIn, isSurelyAConflict } from '../../../domain/conflicts.ts';
import type { Claim } from '../../../domain/finding.ts';
import { type Change, type ChangedFile, isAddedLine } from '../change.ts';
import { staticClaim } from './claim.ts';

export async function findConflictMarkers(change: Change, file: ChangedFile): Promise<Claim[]> {
  const source = file.after;
  const added = conflictsIn(source?.lines ?? []).filter(
    ({ startLine, endLine }) => isAddedLine(file, startLine) || isAddedLine(file, endLine),
  );
  if (!source || added.length === 0) return [];

  const outline = await change.head.outline(file.path);
  return added.flatMap((conflict) => {
    const certain = isSurelyAConflict(conflict, file.path, source.lines, outline?.errors);
    return staticClaim(source, conflict.startLine, {
      certain,
      title: 'Conflict marker left in the file',
      explanation: certain
        ? 'A merge conflict was committed unresolved, so the file holds marker lines in place of its content. Choose the right lines and delete the markers.'
        : 'This looks like the remains of a merge conflict. If it is not there on purpose, choose the right lines and delete the markers.',
    });
  });
}
