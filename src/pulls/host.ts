// What answering a pull request needs from whoever runs it.
import type { Settings } from '../config/settings.ts';
import { CannotRun } from '../domain/errors.ts';
import type { Fact } from '../domain/facts.ts';
import type { Mark, Miss } from '../domain/mark.ts';
import type { Prior } from '../domain/state.ts';
import type { Forge } from '../forge/forge.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Pin, PinRequest } from '../git/pin.ts';
import type { Repository } from '../git/repository.ts';
import type { Setting } from '../recheck/round.ts';
import type { Reviewed, ReviewRequest } from '../review/review.ts';

/** A pinned change, with its settings and its store. */
export interface Bench extends Pick<Setting, 'classifier' | 'save'> {
  pin: Pin;
  objects: ObjectStore;
  settings: Settings;
  /** What this machine holds of the change. */
  stored(): Promise<{ prior: Prior; marks: Mark[] }>;
  /** Reviews, and stores the receipt. */
  review(asked: Pick<ReviewRequest, 'prior' | 'marks' | 'intent' | 'full' | 'handover' | 'onFacts'>): Promise<Reviewed>;
}

export interface Known {
  facts: Fact[];
  marks: Mark[];
}

/** The place that all of a repository's pull requests share. */
export interface Shared {
  /** Without the marks that were taken back. It throws where it cannot tell what is there. */
  read(): Promise<Known>;
  /** False where they could not be kept. */
  add(known: Known): Promise<boolean>;
}

export interface Host {
  forge: Forge;
  /** `owner/name`. */
  slug: string;
  /** It can fetch from the forge. */
  repository: Repository;
  stateSecret?: string;
  shared: Shared;
  /** The page of this run. */
  runUrl?: string;
  atBench<T>(revisions: PinRequest, changeName: string, work: (bench: Bench) => Promise<T>): Promise<T>;
  notice(text: string): void;
  /** `save` is awaited if a signal ends the process before `work` is done. */
  savingOnSignal?<T>(save: () => Promise<void>, work: () => Promise<T>): Promise<T>;
  /** Marks that were made away from the pull request, and count on it. */
  marksOn?(number: number): Promise<Mark[]>;
  /** Adds to the shared place the earlier marks that may bear on this change, and returns them. */
  adoptMarks?(bench: Bench): Promise<Mark[]>;
  /** Is given what the pull request's commands record, each time that it is answered. */
  keep?(records: (Mark | Miss)[], bench: Bench): Promise<void>;
}

/** Thrown by a bench whose review was stopped, and is left for a later run. Nothing more is posted. */
export class Interrupted extends CannotRun {}

/** Thrown by a bench whose review was stopped because the pull request moved on. */
export class Overtaken extends CannotRun {}
