// What the dashboard may do in this repository.

import type { Lesson } from '../domain/lesson.ts';
import type { Mark } from '../domain/mark.ts';
import type { Revisions } from '../domain/revisions.ts';
import type { Task } from '../domain/task.ts';
import type { TaskView } from '../domain/task-view.ts';
import { ObjectStore } from '../infra/git/objects.ts';
import type { Repository } from '../infra/git/repository.ts';
import type { Store } from '../infra/store/store.ts';
import { type Marking, recordMark } from '../learn/cases/marking.ts';
import type { OpenRepository } from '../learn/open-repository.ts';
import { approve, refuseIfFinished } from '../tasks/actions.ts';
import { Busy, type DriveOptions } from '../tasks/drive.ts';
import { maskedPatch } from '../tasks/patch.ts';
import { CannotRun } from '../util/errors.ts';
import type { Caller } from './caller.ts';
import { lessonsInForce } from './learning/configuration.ts';
import { type DiffView, diffFromGit, storedDiff } from './reading/diff.ts';
import { driveOrDetach } from './tasks/actions.ts';
import { hostFor } from './tasks/host.ts';
import { cleanText } from './tasks/options.ts';
import { currentView, currentViews } from './tasks/status.ts';

/** What only the owner of a checkout can do. A refusal that a person can mend is a `CannotRun`. */
export interface Checkout {
  mark(marking: Marking): Promise<Mark>;
  /** Those on the default branch. */
  lessons(): Promise<Lesson[]>;
  tasks(): Promise<TaskView[]>;
  task(id: string): Promise<TaskView>;
  diff(task: TaskView): Promise<string>;
  /** As its review read it, if one has. */
  changeOf(task: TaskView): Promise<DiffView>;
  /** `undefined` where git no longer has the revisions. */
  change(revisions: Revisions): Promise<DiffView | undefined>;
  /** Each returns once the order is saved, and leaves the work to another process. */
  approve(id: string, head: string): Promise<void>;
  sendBack(id: string, note: string): Promise<void>;
}

const CHANGED = 'Not approved: the task has changed since this page showed it. Read it again.';

export function checkoutAt(repository: Repository, store: Store, options: Caller): Checkout {
  const host = hostFor({ repository, store }, options);

  function withObjects<T>(work: (opened: OpenRepository) => Promise<T>): Promise<T> {
    const objects = new ObjectStore(repository);
    return work({ repository, objects, store }).finally(() => objects.close());
  }

  // A page asks for a change's files a few at a time.
  let last: { ends: string; view?: DiffView } | undefined;
  async function change(revisions: Revisions) {
    const ends = `${revisions.mergeBase} ${revisions.head}`;
    if (last?.ends === ends) return last.view;
    const view = await withObjects(({ objects }) => diffFromGit(objects, revisions));
    last = { ends, view };
    return view;
  }

  /** Gates and models take minutes, so `resume` runs them, and outlives the dashboard. */
  const applyAction = (task: Task, action?: DriveOptions['action']) =>
    driveOrDetach(host, task, options, { action, holdsBack: true });

  return {
    mark: (marking) => withObjects((opened) => recordMark(opened, marking)),
    lessons: () => withObjects(lessonsInForce),
    tasks: () => currentViews(host),
    task: async (id) => currentView(host, await store.tasks.get(id)),
    diff: ({ onto, head }) => withObjects(({ objects }) => maskedPatch(objects, onto, head)),
    change,
    async changeOf({ onto, head, reviewId = '' }) {
      const receipt = await store.catalog.receipt(reviewId);
      const reviewed = receipt?.mergeBase === onto && receipt.head === head && (await storedDiff(store, receipt));
      const view = reviewed || (await change({ mergeBase: onto, head }));
      if (!view) throw new CannotRun('git no longer has the commits of this task');
      return view;
    },
    async approve(prefix, head) {
      const { approval } = await applyAction(await store.tasks.get(prefix), async (run) => {
        refuseIfFinished(run.task);
        if (run.task.state !== 'awaiting_human' || run.task.head !== head) throw new CannotRun(CHANGED);
        await approve(run, { head });
      });
      if (approval?.head !== head) throw new CannotRun(CHANGED);
    },
    async sendBack(prefix, note) {
      const task = await store.tasks.get(prefix);
      refuseIfFinished(task);
      await store.tasks.addInstruction(task.id, 'note', await cleanText('the note', note));
      await applyAction(task).catch((error) => {
        // Whoever is driving the task takes the note up.
        if (!(error instanceof Busy)) throw error;
      });
    },
  };
}
