// Marks, misses and cases as a plain file: one JSON record a line.
import { isUtf8 } from 'node:buffer';
import * as z from 'zod';
import {
  CASE_KINDS,
  type Case,
  LINKS,
  LOCATION_RULES,
  ORIGINS,
  SPLITS,
  splitOf,
  withTwins,
} from '../../domain/case.ts';
import { SEVERITIES } from '../../domain/finding.ts';
import type { Mark, Miss } from '../../domain/mark.ts';
import { OUTCOMES } from '../../domain/outcome.ts';
import { commitsHeld } from '../../infra/git/keep.ts';
import { CannotRun } from '../../util/errors.ts';
import type { OpenRepository } from '../open-repository.ts';
import { frozenCases, importOutcomes } from './freeze.ts';

const text = z.string();
const id = z.string().regex(/^[\w.:-]{1,100}$/, 'not an id');
const commit = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'not a full commit id in lower case');
const line = z.int().min(1);
const place = { path: text.min(1), startLine: line, endLine: line };
const cited = {
  ...place,
  quote: text,
  side: z.enum(['head', 'base']).optional(),
  frame: z.object({ startLine: line, lines: z.array(text), digest: text.optional() }).optional(),
};
const claim = { ...cited, id, pass: text, severity: z.enum(SEVERITIES), title: text, explanation: text };
// Records are ordered by this text, so every time has to be spelled alike.
const signed = { id, by: text, at: z.iso.datetime({ offset: true }).transform((at) => new Date(at).toISOString()) };

const record = z.discriminatedUnion('type', [
  z.looseObject({
    type: z.literal('mark'),
    ...signed,
    outcome: z.enum(OUTCOMES),
    note: text.optional(),
    ...{ findingId: id, receiptId: text, mergeBase: commit, head: commit, apartFrom: z.array(text) },
    finding: z.looseObject({ ...claim, key: id, status: z.enum(['verified', 'unresolved', 'unverified']) }),
  }),
  z.looseObject({
    type: z.literal('miss'),
    ...signed,
    ...cited,
    ...{ outcome: z.literal('missed'), text, head: commit, receiptId: text.optional() },
  }),
  z.object({
    type: z.literal('case'),
    ...{ id, kind: z.enum(CASE_KINDS), origin: z.enum(ORIGINS), base: commit, head: commit, title: text },
    split: z.enum(SPLITS).optional(),
    locations: z.array(z.object(place)),
    removed: z.array(z.object(place)).optional(),
    rule: z.enum(LOCATION_RULES).optional(),
    ...{ unlocated: text.optional(), fix: commit.optional(), declared: text.optional() },
    ...{ changedLines: z.int().optional(), recordId: id.optional(), note: text.optional() },
    link: z.enum(LINKS).optional(),
    confirmation: z.object({ model: text, isConfirmed: z.boolean(), fault: text }).optional(),
    finding: z.object(claim).optional(),
  }),
]);

export interface ExchangedRecords {
  outcomes: (Mark | Miss)[];
  cases: Case[];
}

export async function exportRecords(opened: OpenRepository): Promise<{ text: string; records: ExchangedRecords }> {
  const [cases, marks, misses] = [
    (await frozenCases(opened)).flatMap(withTwins),
    await opened.store.marks(),
    await opened.store.misses(),
  ];
  const lines = (type: string, all: object[]) => all.map((one) => `${JSON.stringify({ type, ...one })}\n`);
  const text = [...lines('mark', marks), ...lines('miss', misses), ...lines('case', cases)].join('');
  return { text, records: { outcomes: [...marks, ...misses], cases } };
}

/** Reads the whole file or nothing. `label` names it in messages. */
export function parseRecords(bytes: Uint8Array, label: string): ExchangedRecords {
  if (bytes.includes(0)) throw new CannotRun(`${label}: holds NUL bytes, as UTF-16 does; save it as UTF-8`);
  if (!isUtf8(bytes)) throw new CannotRun(`${label}: is not UTF-8; save it as UTF-8`);
  const records: ExchangedRecords = { outcomes: [], cases: [] };
  for (const [index, row] of new TextDecoder()
    .decode(bytes)
    .split(/\r\n?|\n/)
    .entries()) {
    if (!row.trim()) continue;
    const fault = (problem: string) => new CannotRun(`${label}:${index + 1}: ${problem}`);
    const { data, error } = record.safeParse(parseJson(row, fault));
    if (error) throw fault(`${error.issues[0]?.path.join('.') || 'the record'}: ${error.issues[0]?.message}`);
    if (data.type === 'case') {
      const { type: _, ...one } = data;
      if (one.kind === 'false_positive' && !one.finding) throw fault('a false positive needs its finding');
      records.cases.push({ ...one, split: one.split ?? splitOf(one.head) });
    } else {
      const { type: _, ...outcome } = data;
      records.outcomes.push(outcome as Mark | Miss);
    }
  }
  return records;
}

function parseJson(row: string, fault: (problem: string) => Error): unknown {
  try {
    return JSON.parse(row);
  } catch {
    throw fault('not JSON; each line holds one whole record');
  }
}

/** What is here already stays as it is. `lacking` are the cases whose head this clone does not have. */
export async function importRecords(opened: OpenRepository, { outcomes, cases }: ExchangedRecords) {
  const { learning } = opened.store;
  const known = new Set((await learning.cases()).map(({ id }) => id));
  await learning.saveCases([...new Map(cases.filter(({ id }) => !known.has(id)).map((one) => [one.id, one])).values()]);
  const { added } = await importOutcomes(opened, outcomes);
  const held = await commitsHeld(
    opened.objects,
    cases.map(({ head }) => head),
  );
  return {
    outcomes: added,
    cases: (await learning.cases()).filter(({ id }) => !known.has(id)).length,
    lacking: cases.filter(({ head }) => !held.has(head)).map(({ id }) => id),
  };
}
