import type { PassEvent } from './pass.ts';
import type { Proof } from './proof.ts';
import type { PassRecord } from './receipt.ts';

export type Progress =
  | { type: 'stage'; text: string }
  | { type: 'pass-started' | 'tool-called' | 'pass-ended'; pass: string }
  | (PassEvent & { pass: string })
  | { type: 'proof-started' }
  | { type: 'proof-ended'; path: string; proof: Proof }
  | { type: 'pass-recorded'; record: PassRecord; isRefusal: boolean };
