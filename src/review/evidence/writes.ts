import { unique } from '../../util/collections.ts';
import { type ChangedFile, changedLines } from './change.ts';
import { COMMENT_OR_IMPORT } from './names.ts';

/** Something that a line assigns to or mutates. */
export interface Write {
  name: string;
  kind: 'field' | 'key' | 'variable';
  /** The word before a field or a key: `req` in `data->req.done`. */
  holder?: string;
}

const MAX_WRITES_A_FILE = 12;
const MAX_LINE_LENGTH = 300;
const MUTATOR = 'push|append|extend|insert|add|set|put|store|replace|update|clear|remove|delete|pop|take';
const WRITE = new RegExp(
  String.raw`(?:(\w*)(\.|->|@|\[['"])#?)?\b([A-Za-z_]\w+)(?:['"]\])?(?:\[[^\]]*\])?` +
    String.raw`(?:(?:: [^=]+)? (?:[-+*|&^]|\|\||\?\?)?=(?![=>])|\+\+|--|\.(?:${MUTATOR})\w*\()`,
  'g',
);

export function writesOn(line: string): Write[] {
  if (line.length > MAX_LINE_LENGTH || COMMENT_OR_IMPORT.test(line)) return [];
  return [...line.matchAll(WRITE)].map(([, holder, mark, name = '']) => ({
    name,
    holder,
    kind: !mark ? 'variable' : mark.startsWith('[') ? 'key' : 'field',
  }));
}

/** What the edits to a file write or stop writing. Fields and keys come first, since their effects reach furthest. */
export function writesIn(file: ChangedFile): Write[] {
  if (!file.before || !file.after) return [];
  const lines = unique([...changedLines(file, 'base'), ...changedLines(file, 'head')]);
  const byName = new Map(lines.flatMap(writesOn).map((write) => [`${write.kind} ${write.name}`, write]));
  const isVariable = ({ kind }: Write) => Number(kind === 'variable');
  return [...byName.values()].sort((a, b) => isVariable(a) - isVariable(b)).slice(0, MAX_WRITES_A_FILE);
}
