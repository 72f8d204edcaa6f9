import type { Checkout } from '../../app/dashboard.ts';
import type { Mark } from '../../domain/mark.ts';
import type { Receipt } from '../../domain/receipt.ts';
import type { Permission } from '../../infra/forge/forge.ts';
import type { Store } from '../../infra/store/store.ts';
import type { Marking } from '../../learn/cases/marking.ts';
import type { DashboardRun } from './browser-key.ts';

/** Whoever is asking. */
export interface Viewer {
  name: string;
  isOperator: boolean;
  /** Unless it has to be fresh, the answer may be a recent one. */
  permissionOn(repository: string, options?: { isFresh: boolean }): Promise<Permission>;
  /** Signs it, or throws a refusal. */
  mark(repository: string, marking: Marking): Promise<Mark>;
}

/** The browser goes to `url`, and keeps the rest until it is back. */
export interface SignInAttempt {
  url: string;
  state: string;
  verifier: string;
}

/** How people sign in with their forge. */
export interface SignIn {
  forges: { kind: string; name: string }[];
  begin(forge: string): SignInAttempt;
  /** Gives the token of a new session. */
  finish(forge: string, code: string, verifier: string): Promise<string>;
  end(token: string): Promise<void>;
  viewerOf(token: string): Promise<Viewer | undefined>;
}

/** What routes are given. They reach the records through scope.ts alone. */
export type RouteOptions = Omit<DashboardOptions, 'token' | 'signIn' | 'repositories' | 'storeOf' | 'user'>;

export interface DashboardOptions {
  /** The operator's, which opens everything. */
  token: string;
  signIn?: SignIn;
  /** The names of the repositories that have records. */
  repositories(): Promise<string[]>;
  storeOf(repository: string): Store;
  /** Who signs the operator's marks. */
  user: string;
  /** Called once a mark is stored. */
  onMarked?(repository: string, mark: Mark, receipt: Receipt): Promise<void>;
  /** Hears of an error that the page is only told happened. */
  onError?(error: Error): void;
  /** Given, the pages answer only to loopback's own names. */
  local?: Checkout & {
    /** Whether this is a link's code that has not been used. It is then used up. */
    redeem(code: string): boolean;
    run?: Pick<DashboardRun, 'id' | 'key'>;
  };
}
