import type { Checkout } from '../../app/dashboard.ts';
import type { Mark } from '../../domain/mark.ts';
import type { Receipt } from '../../domain/receipt.ts';
import type { Store } from '../../infra/store/store.ts';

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
  /** Hears of an error that the page is only told happened. */
  onError?(error: Error): void;
  /** Given, the pages answer only to loopback's own names. */
  local?: Checkout & {
    /** Whether this is a link's code that has not been used. It is then used up. */
    redeem(code: string): boolean;
  };
}
