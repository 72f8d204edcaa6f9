import type { Usage } from './pass.ts';

/** Hears of every call to a model as it ends, so that what was spent outlasts the process. */
export interface Meter {
  spent(model: string, usage: Usage): Promise<void>;
  /** The model's account is out of credit or over its quota, so another should take over. */
  atLimit(model: string, reason: string): void;
}
