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
const CONDITION = /\b(if|elif|unless|while)\b|&&|\|\|/;
const FIELD = /(?<=(\w*)(?:\.|->))([A-Za-z_]\w+)\b(?![(.]|->)/g;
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

/** The fields that a removed condition tested, and that no added line names. What sets them tells what it kept out. */
function untestedFields(removed: string[], added: string[]): Write[] {
  const stillNamed = new Set(added.flatMap((line) => line.match(/\w+/g) ?? []));
  return removed
    .filter((line) => line.length <= MAX_LINE_LENGTH && CONDITION.test(line) && !COMMENT_OR_IMPORT.test(line))
    .flatMap((line) => [...line.matchAll(FIELD)])
    .flatMap(([, holder, name = '']) => (stillNamed.has(name) ? [] : { name, holder, kind: 'field' as const }));
}

/** What the edits to a file write, stop writing or stop testing. Fields and keys come first, since their effects reach furthest. */
export function writesIn(file: ChangedFile): Write[] {
  if (!file.before || !file.after) return [];
  const [removed, added] = [changedLines(file, 'base'), changedLines(file, 'head')];
  const all = [...unique([...removed, ...added]).flatMap(writesOn), ...untestedFields(removed, added)];
  const byName = new Map(all.map((write) => [`${write.kind} ${write.name}`, write]));
  const isVariable = ({ kind }: Write) => Number(kind === 'variable');
  return [...byName.values()].sort((a, b) => isVariable(a) - isVariable(b)).slice(0, MAX_WRITES_A_FILE);
}
