import type { Node } from 'web-tree-sitter';
import type { LineRange } from '../../domain/citation.ts';
import { languageOf, withTree } from './parser.ts';

export interface Routine extends LineRange {
  /** With those of the types and modules around it. */
  names: string[];
  /** Offsets in the text. */
  body: { start: number; end: number };
}

/** C and C++ wrap a name in its pointers and parameters. */
function declaredName(node: Node): string {
  const inner = node.childForFieldName('declarator') ?? (node.type.endsWith('_declarator') && node.lastNamedChild);
  return inner ? declaredName(inner) : node.text;
}

function namesAround(node: Node | null): string[] {
  if (!node) return [];
  if (node.type === 'function_definition' && node.childForFieldName('declarator'))
    return [...namesAround(node.parent), ...declaredName(node).split('::')];
  const fields = node.type === 'impl_item' ? ['trait', 'type'] : ['receiver', 'name', 'key', 'left'];
  // Of Go's `(c *Cart)`, only the type.
  const own = fields.flatMap((field) => node.childForFieldName(field)?.text.replace(/^\((\w+ )?\*?|\)$/g, '') ?? []);
  return [...namesAround(node.parent), ...own];
}

/** The functions that lie in no other. `routineTypes` are the grammar's names for one. */
export async function routinesIn(path: string, text: string, routineTypes: string[]): Promise<Routine[]> {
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
