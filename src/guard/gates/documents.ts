// Settings files as plain values. Each parser loads only when a file needs it.

import { posix } from 'node:path';
import { messageOf } from '../../util/errors.ts';
import { type FileVersion, lineAt } from '../versions.ts';
import type { Document } from './document.ts';

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const tableOf = (value: unknown): Table => (isTable(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (value === undefined || value === null ? [] : [value].flat(5));

async function json({ text, path }: FileVersion): Promise<Document> {
  const { parse, printParseErrorCode, visit } = await import('jsonc-parser');
  const isStrict = posix.basename(path) === 'package.json';
  const options = { allowTrailingComma: !isStrict, disallowComments: isStrict, allowEmptyContent: true };
  const document: Document = { duplicates: [] };
  const open: Map<string, number>[] = [];
  visit(
    text,
    {
      onObjectBegin: () => void open.push(new Map()),
      onObjectEnd: () => void open.pop(),
      onObjectProperty(key, _offset, _length, row) {
        const firstLine = open.at(-1)?.get(key);
        // `"//"` is how people write a comment in JSON.
        if (firstLine && !/^(\/\/|_?comment|$)/.test(key)) document.duplicates.push({ key, line: row + 1, firstLine });
        open.at(-1)?.set(key, row + 1);
      },
      onError(code, _offset, _length, row) {
        document.error ??= { line: row + 1, problem: printParseErrorCode(code) };
      },
    },
    options,
  );
  const value: unknown = parse(text, [], options);
  // Only some readers of `.json` take comments and trailing commas.
  const isLenient = /(^|\/)([tj]sconfig[^/]*|\.eslintrc[^/]*|[^/]*\.jsonc)$/.test(path);
  return { ...document, value, shape: JSON.stringify([value, isLenient || text.replace(/\s/g, '')]) };
}

async function toml({ text }: FileVersion): Promise<Document> {
  const { parse, TomlError } = await import('smol-toml');
  try {
    const typed = (_: string, value: unknown) =>
      typeof value === 'bigint'
        ? { integer: String(value) }
        : typeof value === 'number'
          ? { float: String(value) }
          : value;
    return {
      value: parse(text, { integersAsBigInt: 'asNeeded' }),
      shape: JSON.stringify(parse(text, { integersAsBigInt: true }), typed),
      duplicates: [],
    };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const key = /redefine/.test(error.message)
      ? text.split('\n')[error.line - 1]?.replace(/=.*/, '').trim()
      : undefined;
    const duplicates = key ? [{ key, line: error.line, firstLine: lineAt(text, text.indexOf(key)) }] : [];
    return { duplicates, error: { line: error.line, problem: error.message.split('\n')[0] ?? '' } };
  }
}

async function xml({ text }: FileVersion): Promise<Document> {
  const { XMLParser, XMLValidator } = await import('fast-xml-parser');
  const checked = XMLValidator.validate(text);
  if (checked !== true) return { duplicates: [], error: { line: checked.err.line, problem: checked.err.code } };
  return { value: new XMLParser({ processEntities: false }).parse(text), duplicates: [] };
}

/** As Python's configparser reads it: an indented line continues the value above. */
function ini({ text }: FileVersion): Document {
  const sections = new Map<string, Map<string, string>>();
  let [section, key] = [new Map<string, string>(), ''];
  sections.set('', section);
  const lines = text
    .split('\n')
    .map((line) => line.trimEnd())
    .filter((line) => !/^\s*([#;]|$)/.test(line));
  for (const line of lines) {
    const [, title] = /^\[(.*)\]/.exec(line) ?? [];
    const [, name, value = ''] = /^([^\s=:][^=:]*?)\s*[=:]\s*(.*)/.exec(line) ?? [];
    key = name ?? key;
    if (title === undefined) section.set(key, name ? value : `${section.get(key) ?? ''}\n${line.trim()}`);
    else {
      section = sections.get(title) ?? new Map();
      sections.set(title, section);
    }
  }
  const value = Object.fromEntries([...sections].map(([title, entries]) => [title, Object.fromEntries(entries)]));
  return { value, shape: lines.join('\n'), duplicates: [] };
}

/** The blocks and assignments of a Gradle script, a line at a time. What it computes is not followed. */
function gradle({ text }: FileVersion): Document {
  const [found, open]: [Map<string, string[]>, string[]] = [new Map(), []];
  const pieces =
    text
      .replace(/\/\*.*?\*\//gs, '')
      .replace(/(^|\s)\/\/.*/g, '')
      .match(/(?:"[^"\n]*"|'[^'\n]*'|[^{}\n;])+\{?|\}/g) ?? [];
  for (const piece of pieces.map((one) => one.trim())) {
    const [, name, value = ''] = /^([\w.]+?)(?:\.(?:set|add|addAll))?\s*(?:\+?=|\(|\s)\s*(.*?)\)?$/.exec(piece) ?? [];
    if (piece === '}') open.pop();
    else if (piece.endsWith('{')) open.push(piece.match(/\w+/g)?.join(' ') ?? '');
    else if (name) {
      const key = [...open, ...name.split('.')].join('/');
      found.set(key, [...(found.get(key) ?? []), value.replace(/^['"]|['"](\.\w+\(?\)?)?$/g, '')]);
    }
  }
  return {
    value: Object.fromEntries([...found].map(([key, values]) => [key, values.length === 1 ? values[0] : values])),
    duplicates: [],
  };
}

const READERS: [name: RegExp, read: (version: FileVersion) => Document | Promise<Document>][] = [
  [/\.jsonc?$|^\.(eslint|nyc|c8|mocha)rc$/, json],
  [/\.ya?ml$/, async (version) => (await import('./yaml.ts')).readYaml(version)],
  [/\.toml$/, toml],
  [/^pom\.xml$/, xml],
  [/\.(ini|cfg)$|^\.?(coveragerc|flake8|pylintrc)$|^junit-platform\.properties$/, ini],
  [/\.gradle(\.kts)?$/, gradle],
  [/^\.eslintignore$/, ({ text }) => ({ value: { ignores: text.match(/^[^#\s].*/gm) }, duplicates: [] })],
];

/** `undefined` for a format that has no reader. */
export async function documentOf(version: FileVersion): Promise<Document | undefined> {
  const name = posix.basename(version.path).toLowerCase();
  try {
    return await READERS.find(([pattern]) => pattern.test(name))?.[1](version);
  } catch (error) {
    // Nesting without end.
    if (!(error instanceof RangeError)) throw error;
    return { duplicates: [], error: { line: 1, problem: messageOf(error) } };
  }
}
