// Compares description.js with GitLab's OpenAPI description, which no package holds and is too large to keep here.
// Usage: save doc/api/openapi/openapi_v3.yaml of GitLab's repository, then: node check-description.mjs FILE
import fs from 'node:fs';
import { parse } from 'yaml';
import * as z from 'zod';
import { DESCRIPTION } from './description.js';

const spec = parse(fs.readFileSync(process.argv[2], 'utf8'), { maxAliasCount: -1, uniqueKeys: false });
const resolved = (node) => (node?.$ref ? node.$ref.split('/').reduce((at, key) => at[key] ?? spec, spec) : node);
const unnamed = (route) => route.replace(/\{\w+\}/g, '{}');
const routes = new Map(Object.entries(spec.paths).map(([route, methods]) => [unnamed(route), methods]));
const jsonOf = (node) => resolved(resolved(node)?.content?.['application/json']?.schema);

/** The description often leaves out that something is a list, and calls a string what it has not been told the type of. */
function differences(ours, theirs, path, isRequest) {
  const [mine, published] = [ours.anyOf?.[0] ?? ours, resolved(theirs)];
  if (!published) return [`${path} is not described`];
  if (mine.items) return differences(mine.items, published.items ?? published, path, isRequest);
  const type = [mine.type].flat()[0];
  if (!isRequest && published.type === 'string') return [];
  if (published.type && type !== published.type) return [`${path} is ${published.type}, not ${type}`];
  const strays = mine.enum?.filter((value) => published.enum?.includes(value) === false) ?? [];
  const lacking = (isRequest && published.required?.filter((name) => !mine.required?.includes(name))) || [];
  return [
    ...strays.map((value) => `${path} cannot be ${value}`),
    ...lacking.map((name) => `${path}.${name} is required`),
    ...Object.entries((published.properties && mine.properties) ?? {}).flatMap(([name, field]) =>
      differences(field, published.properties[name], `${path}.${name}`, isRequest),
    ),
  ];
}

for (const [name, [method, route, takes, gives]] of Object.entries(DESCRIPTION)) {
  const operation = routes.get(unnamed(`/api/v4${route}`))?.[method.toLowerCase()];
  if (!operation) {
    console.log(`absent   ${method} ${route}`);
    process.exitCode = 1;
    continue;
  }
  const query = (operation.parameters ?? []).filter((parameter) => parameter.in === 'query');
  const asked = jsonOf(operation.requestBody) ?? {
    properties: Object.fromEntries(query.map((parameter) => [parameter.name, parameter.schema])),
  };
  const [, success] = Object.entries(operation.responses).find(([status]) => status.startsWith('2'));
  const faults = [
    ...differences(z.toJSONSchema(takes), asked, `${name} request`, true),
    ...(gives instanceof z.ZodUndefined
      ? []
      : differences(z.toJSONSchema(gives), jsonOf(success), `${name} reply`, false)),
  ];
  console.log([`${faults.length > 0 ? 'differs' : 'agrees '}  ${method} ${route}`, ...faults].join('\n    '));
  if (faults.length > 0) process.exitCode = 1;
}
