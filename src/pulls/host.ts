// What answering a pull request needs from whoever runs it.

import type { Inquiry, InquiryAnswer } from '../domain/conversation.ts';
import type { Fact } from '../domain/facts.ts';
import type { Finding } from '../domain/finding.ts';
import type { Mark, Miss } from '../domain/mark.ts';
import type { Prior } from '../domain/state.ts';
import type { OfferedRepair } from '../domain/task.ts';
import type { Settings } from '../infra/config/settings.ts';
import type { Forge } from '../infra/forge/forge.ts';
import type { ObjectStore } from '../infra/git/objects.ts';
import type { Pin } from '../infra/git/pin.ts';
import type { Repository } from '../infra/git/repository.ts';
import type { RoundContext } from '../recheck/round.ts';
import type { Reviewed, ReviewRequest } from '../review/review.ts';
import { CannotRun } from '../util/errors.ts';

/** A pinned change, with its settings and its store. */
export interface PinnedChange extends Pick<RoundContext, 'classifier' | 'save'> {
  pin: Pin;
  objects: ObjectStore;
  settings: Settings;
  /** What this machine holds of the change. */
  stored(): Promise<{ prior: Prior; marks: Mark[] }>;
  /** Reviews, and stores the receipt. */
  review(
    asked: Pick<
      ReviewRequest,
      | 'prior'
      | 'marks'
      | 'intent'
      | 'issues'
      | 'wantsWalkthrough'
      | 'full'
      | 'handover'
      | 'discussion'
      | 'concessions'
      | 'onFacts'
    > & {
      /** All of the change was pushed to this repository, and none comes from a fork. */
      isOwnBranch: boolean;
      /** Use no model, whatever the settings name. */
      isKeyless?: boolean;
    },
  ): Promise<Reviewed>;
  answer(inquiry: Inquiry): Promise<InquiryAnswer>;
  /** Runs a task until it needs a person, and then removes its worktree. */
  repair(order: RepairOrder): Promise<OfferedRepair>;
}

/** What a task needs to repair findings of a pull request. */
export interface RepairOrder {
  /** The last review, with all that is open. */
  review: { id: string; head: string; findings: Finding[] };
  findings: Finding[];
  /** Of those that are open, so that the task's review has to call each fixed. */
  facts: Fact[];
  /** The keys of those that people have dismissed. */
  dismissed: string[];
}

export interface SharedFacts {
  facts: Fact[];
  marks: Mark[];
}

/** The place that all of a repository's pull requests share. */
export interface FactExchange {
  /** Without the marks that were taken back. It throws where it cannot tell what is there. */
  read(): Promise<SharedFacts>;
  /** False where they could not be kept. */
  add(known: SharedFacts): Promise<boolean>;
}

export interface PullRequestHost {
  forge: Forge;
  /** The repository's full name, of any number of parts. */
  slug: string;
  /** It can fetch from the forge. */
  repository: Repository;
  stateSecret?: string;
  /** No person shares the account that it writes as, so a mention of that account is for us. */
  hasOwnAccount?: boolean;
  shared: FactExchange;
  /** The page of this run. */
  runUrl?: string;
  /** A review's page in the dashboard. */
  pageOf?(receiptId: string): string | undefined;
  withChange<T>(revisions: Pin, changeName: string, work: (change: PinnedChange) => Promise<T>): Promise<T>;
  notice(text: string): void;
  /** `save` is awaited if a signal ends the process before `work` is done. */
  savingOnSignal?<T>(save: () => Promise<void>, work: () => Promise<T>): Promise<T>;
  /** Marks that were made away from the pull request, and count on it. */
  marksOn?(number: number): Promise<Mark[]>;
  /** Adds to the shared place the earlier marks that may bear on this change, and returns them. */
  adoptMarks?(change: PinnedChange): Promise<Mark[]>;
  /** Is given what the pull request's commands record, each time that it is answered. */
  keep?(records: (Mark | Miss)[], change: PinnedChange): Promise<void>;
}

/** Thrown where a review was stopped, and is left for a later run. Nothing more is posted. */
export class Interrupted extends CannotRun {}

/** Thrown where a review was stopped because the pull request moved on. */
export class Overtaken extends CannotRun {}
