// An unsigned record is read too, so whatever reaches git or decides a verdict is checked.
import * as z from 'zod';
import type { Fact } from '../../domain/facts.ts';
import { SEVERITIES } from '../../domain/finding.ts';
import type { Mark } from '../../domain/mark.ts';
import { OUTCOMES } from '../../domain/outcome.ts';

export const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);
export const revisions = { mergeBase: objectId, head: objectId };
export const strings = z.array(z.string());

/** The value itself passes, with the fields that a later release may add. */
export const shaped = <T>(shape: z.ZodType): z.ZodType<T> => z.custom<T>((value) => shape.safeParse(value).success);

const citation = { path: z.string(), startLine: z.int(), endLine: z.int(), quote: z.string() };
const reasoned = z.looseObject({ reason: z.string(), evidence: z.array(z.looseObject({ path: z.string() })) });

export const finding = z.looseObject({
  ...{ id: z.string(), key: z.string(), pass: z.string(), title: z.string(), explanation: z.string() },
  ...citation,
  severity: z.enum(SEVERITIES),
  status: z.enum(['verified', 'unresolved', 'unverified']),
  frame: z.looseObject({ startLine: z.int(), lines: strings }).optional(),
});

const named = { id: z.string(), at: z.string() };
const written = { ...named, defect: z.string(), tree: objectId.optional() };
const footprints = z.array(z.looseObject({ path: z.string(), gaps: strings, added: strings }));

export const fact = shaped<Fact>(
  z.discriminatedUnion('kind', [
    z.looseObject({
      ...{ kind: z.literal('finding'), ...written, ...revisions, finding },
      cause: z.looseObject({ own: footprints, others: footprints }).optional(),
      ...{ sources: strings.optional(), apartFrom: strings.optional(), sameAs: z.string().optional() },
    }),
    z
      .looseObject({
        ...{ kind: z.literal('closure'), ...written, stood: strings.optional(), gone: strings },
        witnesses: z.array(z.looseObject({ path: z.string(), quote: z.string(), copies: z.number() })).optional(),
        ...{ reason: z.enum(['fixed', 'refuted']), fix: reasoned.optional(), verification: reasoned.optional() },
      })
      .refine(({ reason, fix, verification }) => (reason === 'fixed' ? fix : verification)),
    z.looseObject({ kind: z.literal('withdrawal'), ...named, mark: z.string() }),
  ]),
);

export const mark = shaped<Mark>(
  z.looseObject({ ...named, ...revisions, by: z.string(), outcome: z.enum(OUTCOMES), finding, apartFrom: strings }),
);
