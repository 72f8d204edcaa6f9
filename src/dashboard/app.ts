import { Hono } from 'hono';
import type { Mark } from '../domain/mark.ts';
import type { Receipt } from '../domain/receipt.ts';
import type { Store } from '../store/store.ts';

export interface DashboardOptions {
  /** `/api/…` answers only to `Authorization: Bearer` with it. */
  token: string;
  /** The names of the repositories that have records. */
  repositories(): Promise<string[]>;
  storeOf(repository: string): Store;
  /** Who signs a mark that is made here. */
  user: string;
  /** Called once a mark is stored. */
  onMarked?(repository: string, mark: Mark, receipt: Receipt): Promise<void>;
}

/** The pages and their API, to be mounted at the root. */
export function dashboard(_options: DashboardOptions): Hono {
  return new Hono();
}
