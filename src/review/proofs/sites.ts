// Finds a finding's code on both sides of the change.
import { type Citation, linesIn, overlaps, type Side } from '../../domain/citation.ts';
import { type Routine, routinesIn } from '../../infra/syntax/routines.ts';
import type { Change } from '../evidence/change.ts';
import { isRegular } from '../evidence/revision.ts';
import type { Files, ProofSite, Runtime } from './language.ts';

export type CitedLines = Omit<Citation, 'quote'>;

export interface Sites extends Record<Side, ProofSite> {
  /** The merge base lacks the cited code. */
  isNew: boolean;
}

export function filesOn(side: Side, change: Change): Files {
  const { entries, hasFile } = change[side];
  const renames = change.listed.flatMap(({ path, before }) =>
    before && before.path !== path ? { from: before.path, to: path } : [],
  );
  return {
    paths: [...entries.keys()],
    has: hasFile,
    async text(path) {
      const entry = entries.get(path);
      return entry && isRegular(entry) ? (await change.objects.blob(entry.id)).bytes.toString() : '';
    },
    renamed: side === 'base' ? renames.filter(({ to }) => !change.head.isWithheld(to)) : [],
  };
}

const signatureOf = ({ startLine, body }: Routine, { text }: ProofSite) =>
  text
    .slice(0, body.start)
    .split('\n')
    .slice(startLine - 1)
    .join('')
    .replace(/\s/g, '');

export async function sitesOf(cited: CitedLines, change: Change, runtime: Runtime): Promise<Sites> {
  const [side, otherSide] = cited.side === 'base' ? (['base', 'head'] as const) : (['head', 'base'] as const);
  const listed = change.listed.find(({ path, before }) => (side === 'head' ? path : before?.path) === cited.path);
  const otherPath = (side === 'head' ? listed?.before?.path : listed?.path) ?? cited.path;
  const own: ProofSite = { path: cited.path, text: await filesOn(side, change).text(cited.path) };
  const other: ProofSite = { path: otherPath, text: await filesOn(otherSide, change).text(otherPath) };

  const all = await routinesIn(own.path, own.text, runtime.routineTypes);
  const routines = all.filter((routine) => overlaps(routine, cited));
  if (routines.length > 0) {
    const names = new Set(routines.map(({ names }) => names.join(' ')));
    own.routines = routines;
    const isNamesake = (one: Routine) => names.has(one.names.join(' '));
    const namesakes = (await routinesIn(other.path, other.text, runtime.routineTypes)).filter(isNamesake);
    // Where the other side has fewer of that name, the cited one may be an overload that it lacks.
    const signatures = new Set(routines.map((one) => signatureOf(one, own)));
    const isOverload = all.filter(isNamesake).length > namesakes.length && runtime.hasOverloads;
    other.routines = isOverload ? namesakes.filter((one) => signatures.has(signatureOf(one, other))) : namesakes;
  }
  if (side === 'base') return { base: own, head: other, isNew: false };
  const words = linesIn(own.text.split('\n'), cited).flatMap((line) => line.match(/[A-Za-z_]\w+/g) ?? []);
  const isNew = other.routines ? other.routines.length === 0 : words.some((word) => !other.text.includes(word));
  return { head: own, base: other, isNew };
}
