import * as z from 'zod';

const share = z.number().min(0).max(1);
// Under a half, a label could decide while the others together are likelier.
const score = z.number().min(0.5).max(1).optional();

const thresholds = z.strictObject({
  gate_repair: z.strictObject({ approve: score }).optional(),
  panel_lenient: z.strictObject({ approve: score }).optional(),
  panel_strict: z.strictObject({ approve: score, reject: score }).optional(),
  panel_objector: z.strictObject({ reject: score }).optional(),
});

export const recheckKeys = {
  classifier: z
    .string()
    .regex(/^\S+$/, 'write an id, such as jev-1.13.0')
    .optional()
    .describe('The System One model that may clear a repair, such as jev-1.13.0.'),
  auditShare: share.optional().describe('The share of clears that also get a general review.'),
  thresholds: z
    .record(z.string(), thresholds)
    .optional()
    .describe('By classifier id, the scores at which each question votes.'),
};
