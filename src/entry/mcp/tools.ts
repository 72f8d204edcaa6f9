// What an agent may ask for. Each tool is a use case, with those of its options that neither publish nor lift the sandbox.

import * as z from 'zod';
import { DEPTHS } from '../../domain/depth.ts';
import { EFFORTS } from '../../domain/pass.ts';

const text = (description: string) => z.string().optional().describe(description);
const amount = (description: string) => z.number().nonnegative().optional().describe(description);
const toggle = (description: string) => z.boolean().optional().describe(description);

const revisions = {
  base: text('What the change merges into. Default: the default branch.'),
  head: text('The change. Default: HEAD.'),
};
const snapshots = {
  staged: toggle('Take the index as the head.'),
  worktree: toggle('Take the files as they are now as the head. Use this for work that is not committed.'),
};
const modelFlags = {
  model: text("PROVIDER/ID. Default: the user's own choice."),
  fallback: z.array(z.string()).optional().describe('Models that take over after an outage or a refusal.'),
  effort: z.enum(EFFORTS).optional().describe('How hard the model reasons.'),
  contextTokens: amount("The model's context size."),
  budgetTokens: amount('Most tokens to spend.'),
  budgetUsd: amount('Most dollars to spend.'),
  classifier: text('The System One model that may clear a repair.'),
};

export type ToolName = 'review' | 'guard' | 'recheck' | 'show';
export type ToolArguments = Record<string, string | number | boolean | string[] | undefined>;

export const TOOLS: Record<ToolName, { description: string; inputSchema: z.ZodType<ToolArguments> }> = {
  review: {
    description:
      'Review a change with an independent model. Gives a verdict (approve, request_changes or incomplete) and findings that cite the source. Only approve means that all of it was read and nothing blocks. It may take minutes.',
    inputSchema: z.strictObject({
      ...{ ...revisions, ...snapshots, ...modelFlags },
      pr: z.union([z.int().positive(), z.string()]).optional().describe('A pull request to review. Nothing is posted.'),
      paths: z
        .array(z.string())
        .optional()
        .describe('Read only these files or folders. The review is then incomplete.'),
      depth: z.enum(DEPTHS).optional().describe('How much to spend. Default: normal.'),
      leads: text("The path of a linter's SARIF file."),
      intent: text('What the change is for, beside its commit messages.'),
      full: toggle('Read the whole change again, whatever earlier reviews read.'),
      dryRun: toggle('Give the plan and its estimated cost, and send nothing.'),
      passModel: z.array(z.string()).optional().describe('Another model for one pass, each as PASS=MODEL.'),
      passEffort: z.array(z.string()).optional().describe('Another effort for one pass, each as PASS=LEVEL.'),
      outputTokens: amount('The limit on one reply, thinking included.'),
      budgetMinutes: amount('Most time to spend on models.'),
      noProofs: toggle("Write no proofs, and run none of the change's code."),
    }),
  },
  guard: {
    description:
      'Tell, quickly and with no model, whether a change weakens a test or a gate. The verdict is weakened, preserved, inert or unknown.',
    inputSchema: z.strictObject({ ...revisions, ...snapshots }),
  },
  recheck: {
    description:
      'Judge a committed repair by the cheapest means that can settle it. After requested changes give review; after a failed gate give approved and failedCheck. The route is cleared, returned or general_review.',
    inputSchema: z.strictObject({
      ...{ ...revisions, ...modelFlags },
      review: text('The id of the review that requested changes.'),
      response: text('The path of a file with your answer to its findings.'),
      approved: text('The head that was approved before the gate failed.'),
      failedCheck: text('The name of the check that failed.'),
      failureLog: text("The path of a file with that check's output."),
      note: text('What a person asked for.'),
      gate: text('A command, or the name of a gate, to run in the sandbox on a clean copy of the head.'),
      auditShare: amount('The share of clears that also get a general review, from 0 to 1.'),
    }),
  },
  show: {
    description: 'Read a stored receipt or round of recheck, or one finding of a receipt in full.',
    inputSchema: z.strictObject({
      id: text('An id or its start. Default: the latest receipt.'),
      finding: text("A finding's key or its start, to get it with its source, verification and proof."),
      skip: z.int().nonnegative().optional().describe('Findings to skip, where a result left some out.'),
    }),
  },
};
