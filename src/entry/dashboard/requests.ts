import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { z } from 'zod';

export const PAGE_ROWS = 25;

export const refusal = (status: ContentfulStatusCode, message: string) => new HTTPException(status, { message });

/** PostgreSQL takes no NUL in a text. */
export const plainText = (max: number) =>
  z
    .string()
    .max(max)
    .regex(/^[^\0]*$/, 'holds a NUL');
export const hex = z.string().regex(/^[0-9a-f]{1,64}$/, 'is not an id');
export const wholeNumber = (min: number, max: number) => z.coerce.number().int().min(min).max(max);
export const pageNumber = wholeNumber(1, 1e6).default(1);

function checked<Shape extends z.ZodRawShape>(shape: Shape, given: unknown) {
  const { data, error } = z.object(shape).safeParse(given);
  if (!error) return data;
  throw refusal(400, error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`).join('; '));
}

/** The path's parameters and the query's. An empty one counts as left out. */
export const parametersOf = <Shape extends z.ZodRawShape>({ req }: Context, shape: Shape) =>
  checked(shape, Object.fromEntries(Object.entries({ ...req.query(), ...req.param() }).filter(([, value]) => value)));

export const bodyOf = async <Shape extends z.ZodRawShape>({ req }: Context, shape: Shape) =>
  checked(shape, await req.json().catch(() => undefined));
