// A rough outline from the text alone, at a fraction of the cost of parsing.
import type { Declaration, Outline } from './outline.ts';

const DECLARATION =
  /^(?:(?:export|default|declare|abstract|async|pub|public|internal|private|final|static) )*(function|def|func|fn|fun|class|struct|interface|enum|type|trait|const|let|var)[ *]+([\w$]+)/;
const IN_A_NAME = Array.from({ length: 128 }, (_, code) => /[\w$]/.test(String.fromCharCode(code)));
const STATEMENT = /^(if|for|while|switch|catch|return|function|async|import)$/;
const MAX_LINE_LENGTH = 2000;

const kindOf = (keyword: string): Declaration['kind'] =>
  /^(const|let|var)$/.test(keyword) ? 'constant' : /^(f|def)/.test(keyword) ? 'function' : 'type';

/** Finds the declarations that are not indented, and every call. */
export function scanOutline(lines: readonly string[]): Outline {
  const outline: Outline = { declarations: [], calls: [], imports: [], errors: [] };
  let open: Declaration | undefined;
  lines.forEach((text, index) => {
    const line = index + 1;
    if (text.length > MAX_LINE_LENGTH) return;
    let declared: string | undefined;
    if (/^[^\s)\]}{]/.test(text)) {
      const [, keyword = '', name] = DECLARATION.exec(text) ?? [];
      open = name ? { name, kind: kindOf(keyword), nameLine: line, startLine: line, endLine: line } : undefined;
      if (open) outline.declarations.push(open);
      declared = name;
    } else if (open && text !== '') open.endLine = line;

    for (let end = text.indexOf('('); end >= 0; end = text.indexOf('(', end + 1)) {
      let start = end;
      while (start > 0 && IN_A_NAME[text.charCodeAt(start - 1)]) start--;
      const name = text.slice(start, end);
      if (name && name !== declared && !STATEMENT.test(name))
        outline.calls.push({ name, line, isQualified: start > 0 && '.>:'.includes(text.charAt(start - 1)) });
    }
  });
  return outline;
}
