// What is asked of one pull request, and what comes of it.

import type { MergeGroup } from '../domain/job.ts';
import type { Override } from '../domain/pull.ts';
import type { PullRequest } from '../infra/forge/forge.ts';
import type { ReviewedHead } from './review-head.ts';

export interface PullRequestRequest {
  number: number;
  post: boolean;
  full?: boolean;
  /** A fork gets a model only when a maintainer asks. */
  holdsForks?: boolean;
  /** Do nothing where the summary and the check are current, and no command is waiting. */
  onlyIfNew?: boolean;
  /** Only these people's comments ask for it. Where none may write, no head gets its first review. */
  commenters?: string[];
  /** A verdict for this is known to be up, though the forge may not list it yet. */
  justPosted?: Pick<PullRequest, 'head' | 'baseBranch'>;
  /** Judge these commits in place of the head, and post no review. */
  group?: MergeGroup;
  /** Called before anything of it is posted. */
  onReviewed?(reviewed: ReviewedHead): void;
}

export type PullRequestResult =
  | ({ outcome: 'judged'; url?: string } & ReviewedHead)
  /** The head or the base changed under the review. */
  | ({ outcome: 'overtaken'; why: string } & ReviewedHead)
  | { outcome: 'skipped'; why: string; override?: Override };
