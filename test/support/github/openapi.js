import fs from 'node:fs';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

const lines = fs
  .readFileSync(new URL('openapi.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map(JSON.parse);
const schemas = new Map(lines.filter(({ name }) => name).map(({ name, schema }) => [name, schema]));
const operations = lines
  .filter(({ operation }) => operation)
  .map((line) => ({ ...line, pattern: new RegExp(`^${line.route.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`) }));

const options = { strict: false, logger: false, validateSchema: false, inlineRefs: false, code: { optimize: false } };
const bodies = addFormats(new Ajv(options));
const queries = addFormats(new Ajv({ ...options, coerceTypes: true }));
for (const [name, schema] of schemas) bodies.addSchema(schema, name);

export function findOperation(method, path) {
  const found = operations.find((operation) => operation.method === method && operation.pattern.test(path));
  const params = Object.entries(found?.pattern.exec(path).groups ?? {});
  return (
    found && { ...found, params: Object.fromEntries(params.map(([key, text]) => [key, decodeURIComponent(text)])) }
  );
}

const faultOf = (ajv, schema, value) => (ajv.validate(schema, value) ? undefined : ajv.errorsText());

export const faultInRequest = ({ query, request }, sent) =>
  faultOf(queries, query, { ...sent.query }) ??
  (request && (faultOf(bodies, request, sent.body) ?? strayField(request, sent.body)));

export const faultInResponse = ({ response }, body) => faultOf(bodies, response, body);

/** GitHub ignores a misspelt field, so its description allows one. */
function strayField({ properties, items }, value) {
  if (items) return value.map((item) => strayField(items, item)).find(Boolean);
  return Object.entries(properties ? value : {})
    .map(([key, inner]) => (properties[key] ? strayField(properties[key], inner) : `unknown field ${key}`))
    .find(Boolean);
}

const FILLERS = { integer: 1, number: 1, boolean: false, null: null, string: '' };
const FORMATS = { uri: 'https://example.com/', 'date-time': '2020-01-01T00:00:00Z', email: 'test@example.com' };

/** `value`, with a filler for each required field that it leaves out. */
export function completed(schema, value) {
  if (value === null) return null;
  if (schema.$ref) return completed(schemas.get(schema.$ref), value);
  if (schema.allOf)
    return Object.assign({}, ...schema.allOf.map((part) => completed({ type: 'object', ...part }, value)));
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices)
    return completed(
      choices.find(({ type }) => value === undefined || type !== 'null'),
      value,
    );
  if (schema.type === 'array') return (value ?? []).map((item) => completed(schema.items, item));
  if (schema.type !== 'object') return value ?? schema.enum?.[0] ?? FORMATS[schema.format] ?? FILLERS[schema.type];
  // The description requires a label's `archived_at` without saying what it is.
  const given = Object.keys(value ?? {}).filter((key) => value[key] !== undefined && schema.properties?.[key]);
  const keys = new Set([...given, ...(schema.required ?? [])]);
  return Object.fromEntries(
    [...keys].map((key) => [key, completed(schema.properties?.[key] ?? { type: 'null' }, value?.[key])]),
  );
}
