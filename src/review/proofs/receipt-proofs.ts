// Runs the programs of a receipt after its review, with no model. The receipt may come from anyone.
import * as z from 'zod';
import { SEVERITIES } from '../../domain/finding.ts';
import type { Progress } from '../../domain/progress.ts';
import {
  MAX_PROGRAM_CHARACTERS,
  PROOF_LANGUAGES,
  type ProofReport,
  type ProvedFinding,
  programOf,
} from '../../domain/proof.ts';
import type { ProgramRunner } from '../../gates/run-program.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import { CannotRun, messageOf } from '../../util/errors.ts';
import { clip, oneLine } from '../../util/text.ts';
import { openChange } from '../evidence/change.ts';
import { listChange } from '../evidence/listing.ts';
import { tryProgram } from './trial.ts';

const MAX_PROGRAMS = 100;

const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'expected a whole commit id');
const shortId = z.string().regex(/^[0-9a-f]{1,64}$/, 'expected an id');
const line = z.number().int().min(1);
const program = z.object({
  language: z.enum(PROOF_LANGUAGES).optional(),
  // Masking may have made it longer than the model wrote it.
  code: z
    .string()
    .max(2 * MAX_PROGRAM_CHARACTERS)
    .optional(),
});
const finding = z.object({
  ...{ id: shortId, key: shortId, severity: z.enum(SEVERITIES), title: z.string(), path: z.string() },
  ...{ startLine: line, endLine: line, side: z.enum(['head', 'base']).optional(), proof: program.optional() },
});
/** All that is taken from a receipt. An outcome that it claims is not. */
const receiptSchema = z.object({
  ...{ format: z.literal(1), id: shortId, base: objectId, mergeBase: objectId, head: objectId },
  findings: z.array(finding),
});

export type ProvableReceipt = z.infer<typeof receiptSchema>;

export function parseReceipt(bytes: Buffer, name: string): ProvableReceipt {
  // PowerShell's `>` writes UTF-16.
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new CannotRun(`${name} is not JSON, as \`counterproof review --json\` prints it: ${messageOf(error)}`);
  }
  const { data, error } = receiptSchema.safeParse(value);
  if (data) return data;
  const [issue] = error.issues;
  throw new CannotRun(`${name} is not a receipt: ${issue?.path.join('.') || 'the file'}: ${issue?.message}`);
}

export async function proveReceipt(
  receipt: ProvableReceipt,
  objects: ObjectStore,
  runner: ProgramRunner,
  report: (progress: Progress) => void,
): Promise<ProofReport> {
  const { id, mergeBase, head } = receipt;
  const due = receipt.findings.flatMap(({ proof, ...cited }) => {
    const program = programOf(proof);
    return program ? { cited, program } : [];
  });
  if (due.length > MAX_PROGRAMS)
    throw new CannotRun(`the receipt holds ${due.length} programs, and at most ${MAX_PROGRAMS} are run`);
  const findings: ProvedFinding[] = [];
  if (due.length === 0) return { receipt: id, mergeBase, head, findings };
  const obstacle = await runner.obstacle();
  if (obstacle) throw new CannotRun(obstacle);

  const change = await openChange(await listChange(objects, { base: mergeBase, mergeBase, head }, []));
  for (const { cited, program } of due) {
    report({ type: 'proof-started' });
    const proof = await tryProgram({ ...program, code: await change.maskReply(program.code) }, cited, change, runner);
    report({ type: 'proof-ended', path: cited.path, proof });
    findings.push({ ...cited, title: clip(oneLine(await change.maskReply(cited.title)), 300), proof });
  }
  return { receipt: id, mergeBase, head, findings };
}
