import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import * as z from 'zod';
import { withoutNulls } from '../../util/collections.ts';
import { decodeText } from '../../util/encoding.ts';
import { CannotRun, messageOf } from '../../util/errors.ts';
import { nearest, spellBytes } from '../../util/text.ts';
import { RESERVED_PASS_NAMES } from './schema.ts';

const MAX_BYTES = 256_000;
const USER_ONLY = /endpoint|url|key$|^token$/i;
const MISPLACED = new Map([
  ['sandbox', 'only your own config file can let anything into the sandbox'],
  ['agents', 'only your own config file can say how an agent is run'],
  ['notify', 'only your own config file can name a command to run'],
  ['setup', "it belongs in the repository's file"],
  ['gates', "they belong in the repository's file"],
]);

type Path = readonly PropertyKey[];

export interface ConfigFile<Values> {
  values: Values;
  /** An error that names this file and the line of a setting. */
  fault(path: Path, problem: string): CannotRun;
}

/** `label` names the file in messages. */
export function parseConfig<Values>(schema: z.ZodType<Values>, bytes: Uint8Array, label: string): ConfigFile<Values> {
  if (bytes.length > MAX_BYTES) throw new CannotRun(`${label}: a settings file may hold 256 KB at most`);
  if (bytes.includes(0)) throw new CannotRun(`${label}: holds NUL bytes, as UTF-16 does; save it as UTF-8`);
  const lineCounter = new LineCounter();
  // YAML counts a lone CR as a line break, but the parser would read it as part of a comment.
  const document = parseDocument(decodeText(Buffer.from(bytes)).replace(/\r\n?/g, '\n'), {
    lineCounter,
    prettyErrors: false,
  });
  const faultAt = (offset: number, problem: string) =>
    new CannotRun(`${label}:${lineCounter.linePos(offset).line}: ${problem}`);
  const fault = (path: Path, problem: string) => faultAt(offsetOf(document, path), problem);

  const [syntax] = [...document.errors, ...document.warnings];
  if (syntax) throw faultAt(syntax.pos[0], `not valid YAML: ${syntax.message}`);
  visit(document, {
    Scalar(_, { source = '', range }) {
      if (spellBytes(source) !== source) throw faultAt(range?.[0] ?? 0, 'is not UTF-8; save it as UTF-8');
    },
    Alias(_, alias) {
      if (!alias.resolve(document)) throw faultAt(alias.range?.[0] ?? 0, 'a value that starts with * needs quotes');
    },
  });

  const values = toValues(document, label) ?? {};
  // A misspelt name also makes the right one missing, and the misspelling is the cause.
  const misspelt = schema.safeParse(values).error?.issues.find(({ code }) => code === 'unrecognized_keys');
  if (misspelt) throw fault(...explain(schema, misspelt));

  // `exclude:` with every entry commented out means the same as no `exclude`.
  const parsed = schema.safeParse(withoutNulls(values));
  if (parsed.success) return { values: parsed.data, fault };
  const [issue] = parsed.error.issues;
  throw issue ? fault(...explain(schema, issue)) : parsed.error;
}

function toValues(document: Document, label: string): unknown {
  try {
    // This also refuses an alias that contains itself.
    return JSON.parse(JSON.stringify(document.toJS()));
  } catch (error) {
    throw new CannotRun(`${label}: ${messageOf(error)}`);
  }
}

function explain(schema: z.ZodType, issue: z.core.$ZodIssue): [Path, string] {
  const setting = issue.path.map(String).join('.');
  if (issue.code === 'unrecognized_keys') {
    const key = issue.keys[0] ?? '';
    const known = namesAt(z.toJSONSchema(schema), issue.path);
    const isForUser = issue.path.length === 0 && USER_ONLY.test(key) && !known.includes('endpoints');
    const misplaced = issue.path.length === 0 ? MISPLACED.get(key) : undefined;
    const advice = isForUser
      ? 'endpoints and keys never come from a repository'
      : (misplaced ?? `did you mean "${nearest(key, known)}"?`);
    return [[...issue.path, key], `unknown setting "${key}"; ${advice}`];
  }
  if (issue.code === 'invalid_key') {
    return [
      issue.path,
      `${setting}: a lens is named in lower case with dashes, and not ${RESERVED_PASS_NAMES.join(', ')}`,
    ];
  }
  if (issue.message.endsWith('received undefined')) return [issue.path, `${setting} needs a value`];
  return [issue.path, setting ? `${setting}: ${problemOf(issue)}` : 'expected settings as `name: value` lines'];
}

const KINDS: Record<string, string> = {
  int: 'a whole number',
  number: 'a number',
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
  object: '`name: value` lines',
  record: '`name: value` lines',
};

/** In plain words, where the schema has none of its own. */
export function problemOf(issue: z.core.$ZodIssue): string {
  if (!/^(Too small|Too big|Invalid input)/.test(issue.message)) return issue.message;
  if (issue.code === 'invalid_type') return `must be ${KINDS[issue.expected] ?? issue.expected}`;
  const isNumber = 'origin' in issue && (issue.origin === 'number' || issue.origin === 'int');
  if (issue.code === 'too_big' && isNumber)
    return `must be ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}`;
  if (issue.code !== 'too_small') return issue.message;
  if (isNumber) return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
  return issue.minimum === 1 ? 'must not be empty' : issue.message;
}

function namesAt(shape: z.core.JSONSchema.BaseSchema, [step, ...rest]: Path): string[] {
  if (step === undefined) return shape.properties ? Object.keys(shape.properties) : enumOf(shape.propertyNames);
  const inner = shape.properties?.[String(step)] ?? shape.items ?? shape.additionalProperties;
  return typeof inner === 'object' && !Array.isArray(inner) ? namesAt(inner, rest) : [];
}

const enumOf = (shape: z.core.JSONSchema._JSONSchema | undefined) =>
  typeof shape === 'object' ? (shape.enum ?? []).map(String) : [];

/** Where the deepest part of `path` that exists is written. */
function offsetOf(document: Document, path: Path): number {
  let [node, offset]: [unknown, number] = [document.contents, 0];
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const written = pair?.key ?? node;
    if (isNode(written) && written.range) offset = written.range[0];
  }
  return offset;
}
