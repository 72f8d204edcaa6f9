import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';

/** JSON as people write settings in it, with comments and trailing commas. An empty file holds no settings. */
export function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value === undefined ? {} : value;
  const line = text.slice(0, first.offset).split('\n').length;
  throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(first.error)})`);
}
