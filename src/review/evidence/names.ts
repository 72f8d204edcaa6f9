// How other files spell a declaration or a file, and how much a matching name says.
import { posix } from 'node:path';
import type { Declaration } from '../../infra/syntax/outline.ts';
import type { ChangedFile } from './change.ts';

// Standard libraries use these everywhere, so a call to one says nothing about which definition is meant.
const UBIQUITOUS = new Set(
  `add all any append apply assert bind bool call catch clone close concat contains describe dict each equal equals err
  error errorf expect filter find float foreach format free get has includes init insert int into isinstance it iter
  join json keys len length list log main make map match max min new next now ok open parse pop print printf println
  promise push range read reduce remove replace require run set size sizeof slice some sort split sprintf str string
  super test then tostring trim type unwrap update values write`.split(/\s+/),
);

export const isUbiquitous = (name: string): boolean => name.length < 2 || UBIQUITOUS.has(name.toLowerCase());

// A project may well define these, but a library's is meant more often.
const LIBRARY =
  /^(str(n?(len|cmp|casecmp|cpy|cat|dup)|r?chr|str|error|to[kdlu]+)|mem(cpy|move|set|cmp|chr)|[mc]alloc|realloc|[gs]etenv|v?(f|sn)printf|f(open|close|read|write|flush)|exit|abort|sleep|time|loads?|dumps?|store|clear|copy|count|delete|send|lock|unlock|wait|flush|reset|start|stop|encode|decode|strip|extend|items|matches|(starts|ends)_?with|is_?empty|to_string|push_(back|front)|is_(some|none|ok|err)|(try_)?(from|into)|as_(ref|mut|str)|unwrap_or\w*|default|drop|take|swap|empty|exists)$/i;

export const isCommon = (name: string): boolean => isUbiquitous(name) || LIBRARY.test(name);

/** Made of several words, so unlikely to match by chance. */
export const isDistinctive = (name: string): boolean => /[a-z\d][A-Z]|[A-Za-z\d][_/-][A-Za-z]|[?!]$/.test(name);

/** For a constructor, its type. For a route, the longest part of its path that is no parameter. */
export function searchName({ name, kind, owner }: Declaration): string {
  if (/^(constructor|__init__|__construct|initialize)$/.test(name)) return owner?.name ?? name;
  if (kind !== 'route') return name;
  const literals = name.replace(/^[A-Z]+ /, '').split(/[:*]\w*|\{[^}]*\}|<[^>]*>/);
  return literals.map((part) => part.replace(/^\W+|\W+$/g, '')).sort((a, b) => b.length - a.length)[0] ?? '';
}

/** The words by which an import names a file. */
export function moduleName(path: string): string {
  const { name, dir, ext } = posix.parse(path);
  // Go imports a folder by its whole path, and the last part alone may be the name of a standard package.
  if (ext === '.go' && dir) return dir.split('/').slice(-2).join('/');
  return /^(index|__init__|mod)$/.test(name) && dir ? posix.basename(dir) : name;
}

/** How a manifest names a Python module: `python -m app.worker`, `app.main:api`. */
export const dottedName = (path: string): string | undefined =>
  /([^/]+)\/([^/]+)\.py$/
    .exec(path.replace(/\/__(init|main)__\.py$/, '.py'))
    ?.slice(1)
    .join('.');

/** A file's path, and its old one where it was renamed. */
export const namesOf = (file: ChangedFile): string[] => [...new Set([file.before?.path ?? file.path, file.path])];

/** The last form is a line of Go's import block. */
export const IMPORT_LINE =
  /^\s*(pub\S*\s+)?(import|from|#\s*include|use|using|mod)\b|\bfrom\s*["']|\b(require\w*|import)\s*[("'_]|^\s*([\w.]+ )?"[\w@./-]+"\s*$/;

export const CHANGELOG = /(^|\/)(change(log|s)|news|release-notes)(\.\w+)?$/i;

export const COMMENT_OR_IMPORT = /^\s*(\/\/|\/\*|\*[\s/]|\*$|#\s|import\s|from\s.*\simport\s|#include|using\s|use\s)/;

const KEYWORDS =
  'function|def|func|fn|fun|class|struct|interface|enum|type|trait|record|object|module|define|const|let|var';

const AFTER_KEYWORD = new RegExp(
  String.raw`\b(?:${KEYWORDS}|macro_rules!)[\s*]+(?:\([^)]*\)\s*|<[^>]*>\s*)?(?:\w+\.)?$`,
);
const AFTER_TYPE =
  /^(?!\s*(?:return|await|new|throw|else|yield|go|defer|if|assert|raise)\b)\s*[\w$][\w$\s:<>,?[\]*&]*[\s*&:]$/;
const SIGNATURE = /^\s*[(<][^;]*(?:\{.*)?$/;
const MEMBER = /^\s*(?:[(<][^'"]*\)[^=(]*\{\s*$|[:=].*(?:=>|function))/;

/** A call that ends a wrapped condition closes more than it opens, and one in a list or a sentence is followed by a comma. */
const isInsideAnother = (after: string) =>
  after.startsWith('(') && (after.split(')').length > after.split('(').length || /^\([^()]*\)[,.] \w/.test(after));

/** Whether a line looks as if it declares `name`. */
export function mayDeclare(name: string, line: string): boolean {
  for (let at = name && line.length < 2000 ? line.indexOf(name) : -1; at >= 0; at = line.indexOf(name, at + 1)) {
    const [before, after] = [line.slice(0, at), line.slice(at + name.length)];
    if (/^[\w$]/.test(after) || isInsideAnother(after)) continue;
    if (AFTER_KEYWORD.test(before) || (AFTER_TYPE.test(before) && SIGNATURE.test(after))) return true;
    if (before.trim() === '' && MEMBER.test(after)) return true;
  }
  return false;
}

export const TYPE_HEADER = /^\s*(?:[a-z]+(?:\(\w+\))? )*(?:class|impl|trait|interface|struct)\b/;

/** The type that holds the method on a line, and those that it extends or implements. */
export function typesAround(lines: readonly string[], line: number): string[] {
  const depth = lines[line - 1]?.search(/\S/) ?? 0;
  const header = lines.slice(0, line - 1).findLast((text) => text.search(/\S/) < depth && TYPE_HEADER.test(text));
  return header?.match(/\b[A-Z]\w{2,}/g)?.slice(0, 4) ?? [];
}

/** Whether `name` stands in `text` as a whole word. */
export function spells(text: string, name: string): boolean {
  for (let at = name ? text.indexOf(name) : -1; at >= 0; at = text.indexOf(name, at + 1)) {
    if (!/\w/.test(text.charAt(at - 1) + text.charAt(at + name.length))) return true;
  }
  return false;
}
