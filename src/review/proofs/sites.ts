// Finds a finding's code on both sides of the change.
import type { Node } from 'web-tree-sitter';
import { type Citation, linesIn, overlaps, type Side } from '../../domain/citation.ts';
import type { Change } from '../../evidence/change.ts';
import { isRegular } from '../../evidence/revision.ts';
import { languageOf, withTree } from '../../syntax/parser.ts';
import type { Files, Routine, Runtime, Site } from './language.ts';

export type Cited = Omit<Citation, 'quote'>;

export interface Sites extends Record<Side, Site> {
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

function namesAround(node: Node | null): string[] {
  if (!node) return [];
  const fields = node.type === 'impl_item' ? ['trait', 'type'] : ['receiver', 'name', 'key', 'left'];
  // Of Go's `(c *Cart)`, only the type.
  const own = fields.flatMap((field) => node.childForFieldName(field)?.text.replace(/^\((\w+ )?\*?|\)$/g, '') ?? []);
  return [...namesAround(node.parent), ...own];
}

/** The functions that lie in no other. */
async function routinesIn(path: string, text: string, { routineTypes }: Runtime): Promise<Routine[]> {
  const language = languageOf(path);
  const read = (root: Node) => {
    const routines: Routine[] = [];
    for (const node of root.descendantsOfType(routineTypes)) {
      const body = node.childForFieldName('body');
      if (!body || node.startIndex < (routines.at(-1)?.body.end ?? 0) || node.parent?.type.endsWith('_pattern'))
        continue;
      const whole = node.parent?.type === 'decorated_definition' ? node.parent : node;
      routines.push({
        names: namesAround(node),
        ...{ startLine: whole.startPosition.row + 1, endLine: whole.endPosition.row + 1 },
        body: { start: body.startIndex, end: body.endIndex },
      });
    }
    return routines;
  };
  return (language && (await withTree(language, text, read))) ?? [];
}

export async function sitesOf(cited: Cited, change: Change, runtime: Runtime): Promise<Sites> {
  const [side, otherSide] = cited.side === 'base' ? (['base', 'head'] as const) : (['head', 'base'] as const);
  const listed = change.listed.find(({ path, before }) => (side === 'head' ? path : before?.path) === cited.path);
  const otherPath = (side === 'head' ? listed?.before?.path : listed?.path) ?? cited.path;
  const own: Site = { path: cited.path, text: await filesOn(side, change).text(cited.path) };
  const other: Site = { path: otherPath, text: await filesOn(otherSide, change).text(otherPath) };

  const routines = (await routinesIn(own.path, own.text, runtime)).filter((routine) => overlaps(routine, cited));
  if (routines.length > 0) {
    const names = new Set(routines.map(({ names }) => names.join(' ')));
    own.routines = routines;
    other.routines = (await routinesIn(other.path, other.text, runtime)).filter((one) =>
      names.has(one.names.join(' ')),
    );
  }
  if (side === 'base') return { base: own, head: other, isNew: false };
  const words = linesIn(own.text.split('\n'), cited).flatMap((line) => line.match(/[A-Za-z_]\w+/g) ?? []);
  const isNew = other.routines ? other.routines.length === 0 : words.some((word) => !other.text.includes(word));
  return { head: own, base: other, isNew };
}
