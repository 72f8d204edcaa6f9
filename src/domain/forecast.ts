import type { FileCoverage, Receipt } from './receipt.ts';

type Heading = 'base' | 'mergeBase' | 'head' | 'headName' | 'fingerprint' | 'mode' | 'modeReason' | 'model';

/** What a review would do. It has no verdict, so that nothing can take it for a receipt. */
export interface Forecast extends Pick<Receipt, Heading> {
  dryRun: true;
  /** In the order in which they would be read. */
  units: { files: string[]; passes: string[]; diffBytes: number; inputTokens: number; costUsd: number | null }[];
  files: { path: string; status: FileCoverage['status'] | 'planned'; reason?: string }[];
  findingsToVerify: number;
  estimate: { modelCalls: number; inputTokens: number; outputTokens: number; costUsd: number | null };
  budget: { tokens: number; usd: number | null; minutes: number };
  fitsBudget: boolean;
}
