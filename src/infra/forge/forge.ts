// What a review needs from the place where pull requests live. Lists come whole, oldest first.

import type { MergeGroup, RepositorySource } from '../../domain/job.ts';
import { CannotRun } from '../../util/errors.ts';

export interface PullRequest {
  number: number;
  url: string;
  title: string;
  description: string;
  author: string;
  labels: string[];
  isDraft: boolean;
  state: 'open' | 'merged' | 'closed';
  /** The commit that it landed as. */
  mergeCommit?: string;
  /** The base that it landed on, where that need not be the parent of that commit. */
  mergedFrom?: string;
  baseBranch: string;
  headBranch: string;
  head: string;
  /** The ref of the base repository that holds the head, for a fork too. */
  headRef: string;
  /** The head is on no branch of this repository, so anyone may have written it. */
  isFork: boolean;
  defaultBranch: string;
  /** The repository that it was opened on, as far as the forge tells. */
  home: Partial<Pick<RepositorySource, 'id' | 'slug' | 'cloneUrl'>>;
}

export interface Issue {
  number: number;
  title: string;
  description: string;
}

/** The author of what a deleted account wrote. Nobody can take this name. */
export const NOBODY = 'ghost';

/** Anything written on a pull request. Who wrote it comes from the forge, and never from its text. */
export interface ForgeComment {
  id: number;
  url: string;
  body: string;
  author: string;
  /** ISO 8601. */
  createdAt: string;
  /**
   * Anyone with write permission can edit another's words. GitHub does not tell this of a review's own body, and Gitea
   * also says it of a whole thread once a push has changed its line.
   */
  isEdited: boolean;
  /** A program wrote it, as far as the forge tells. It is never answered. */
  isFromBot?: boolean;
}

/** What a review says of the change. Stored state calls it `stance`. */
export type ReviewVerdict = 'comment' | 'request_changes' | 'approve';

export interface Review extends ForgeComment {
  commit: string;
  stance: ReviewVerdict;
  isDismissed: boolean;
}

export interface Thread {
  path: string;
  isResolved: boolean;
  /** The first one opened it. */
  comments: [ForgeComment, ...ForgeComment[]];
  /** The adapter's own name for it. */
  handle: string;
}

export interface InlineComment {
  path: string;
  side: 'head' | 'base';
  startLine: number;
  endLine: number;
  body: string;
  /** The file's path at the base. */
  oldPath?: string;
  /** The number that `endLine` has on the other side, where the change leaves that line as it was. */
  otherLine?: number;
}

export interface ReviewDraft {
  commit: string;
  stance: ReviewVerdict;
  body: string;
  comments: InlineComment[];
}

export interface Check {
  name: string;
  commit: string;
  /** The pull request that it is for. */
  pull?: number;
  /** The base that it was judged on. */
  baseBranch?: string;
  /** `undecided` and `running` never satisfy a required check. */
  outcome: 'running' | 'passed' | 'failed' | 'undecided';
  /** It passes only because nothing may block. A forge that has a neutral state shows that. */
  isAdvisory?: boolean;
  /** One line. */
  title: string;
  /** Markdown, for a forge that can show it. */
  summary: string;
  url?: string;
}

export interface CheckResult {
  name: string;
  outcome: Check['outcome'];
  /** Who set it, where the forge says. */
  author?: string;
  /** What the forge holds of its output, from the title on. */
  text: string;
}

export type Permission = 'none' | 'read' | 'write' | 'admin';

/** The forge turned down what was sent, and stored none of it. Sending the same again is of no use. */
export class Refused extends CannotRun {}

/** The token is wrong, has expired or was revoked. */
export class Unauthorized extends CannotRun {}

/** The token may not do this. */
export class Forbidden extends CannotRun {}

/** Also the answer for what a token may not see. */
export class Missing extends CannotRun {}

/** The forge said no, and would say so again. */
export const isTurnedDown = (error: unknown): boolean =>
  [Refused, Forbidden, Missing].some((kind) => error instanceof kind);

/** A write that got no clear answer, and may or may not have been stored. Look before sending it again. */
export class Unsure extends CannotRun {}

export interface Forge {
  /** The login that the forge's CI jobs write as. */
  readonly ciLogin: string;
  /** For messages: what a token needs to set a check, and to push. */
  readonly scopes: { check: string; push: string };
  /** The tag of a code fence that replaces these lines with a click, where the forge has one. */
  suggestionTag?(lines: { startLine: number; endLine: number }): string | undefined;
  /** What links to a pull request in a text, such as `#12`. */
  referenceTo(pull: number): string;
  /** In characters. Each is at least 60,000, which the hidden state needs. */
  readonly longestBody: number;
  readonly longestCheckSummary: number;
  /** The login that the token writes as. */
  self(): Promise<string>;
  /** The page that shows these lines at a commit. */
  linkTo(commit: string, place: { path: string; startLine: number; endLine: number }): string;
  /** The value of the `Authorization` header for git over HTTP, and the origin that alone may be sent it. */
  gitAccess(): { origin: string; authorization: string } | undefined;

  pull(number: number): Promise<PullRequest>;
  /** The open ones. */
  openPulls(): Promise<PullRequest[]>;
  /** Gives the one that is open between these two branches of the repository, and opens it where there is none. */
  openPull(draft: { base: string; head: string; title: string; body: string }): Promise<PullRequest>;
  /** Its merge group, on a forge that tells of one only when asked. */
  groupOf?(pull: number): Promise<MergeGroup | undefined>;
  permissionOf(login: string): Promise<Permission>;
  /**
   * Everyone who has pushed to the head's branch since that was made. Empty for a fork, and wherever the forge's record
   * does not lead from the making of the branch to this head.
   */
  pushersOf(pull: PullRequest): Promise<string[]>;

  /** The numbers of this repository's issues that a text refers to. Those that it says it closes come first. */
  issuesLinkedIn(text: string): number[];
  /** Nothing, where there is no such issue, or the number is a pull request's. */
  issue(number: number): Promise<Issue | undefined>;
  /** Whether the login is an app's, which has no permission of its own and writes only where it was installed. */
  isApp?(login: string): boolean;

  comments(pull: number): Promise<ForgeComment[]>;
  comment(pull: number, body: string): Promise<ForgeComment>;

  /** Submitted reviews. */
  reviews(pull: number): Promise<Review[]>;
  /** All or nothing. It leaves no pending review behind, and clears one that a killed run left. */
  postReview(pull: number, draft: ReviewDraft): Promise<Review>;
  editReview(pull: number, review: Review, body: string): Promise<void>;
  dismissReview(pull: number, review: Review, message: string): Promise<void>;

  threads(pull: number): Promise<Thread[]>;
  /** Adds a comment at its end, whoever opened it. It is sent once, and changes no verdict. */
  reply(pull: number, thread: Thread, body: string): Promise<void>;
  /** Edits the comment that opened it. */
  editThread(pull: number, thread: Thread, body: string): Promise<void>;
  /** False where the token or the forge cannot. */
  setResolved(pull: number, thread: Thread, isResolved: boolean): Promise<boolean>;

  /** Replaces our check of that name on that commit: a check run, or a commit status where the token cannot make one. */
  setCheck(check: Check): Promise<void>;
  /** The latest result of each check and status on a commit. With `pull`, those that decide whether that may merge. */
  checks(commit: string, pull?: number): Promise<CheckResult[]>;
  /** A check can go from a head that has not moved, and then has to be set again. */
  readonly losesChecks?: boolean;
  /**
   * Where a check cannot be required by name, a CI job blocks in its place. Once the check has taken over, this gives
   * the file for which that job waits, on a ref under `refs/counterproof/`.
   */
  awaitedFile?(pull: number, check: string): Promise<{ ref: string; path: string; text: string } | undefined>;
  /** Each way in which the repository's settings let a change merge unread, with its remedy. */
  mergeGaps?(): Promise<string[]>;
}
