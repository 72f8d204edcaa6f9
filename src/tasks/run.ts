import { addUsage } from '../domain/pass.ts';
import type { Step, Task } from '../domain/task.ts';
import type { Settings } from '../infra/config/settings.ts';
import { ObjectStore } from '../infra/git/objects.ts';
import { otherCheckoutIn } from '../infra/git/worktree/worktree-record.ts';
import { CannotRun } from '../util/errors.ts';
import type { ReviewAllowance, TaskHost } from './host.ts';
import { budgetAdvice, budgetLeft, chooseReviewer, whyNobody } from './rules.ts';
import { Workspace } from './workspace.ts';

/** The task needs a person before it can go on. */
export class Stop extends CannotRun {
  constructor(
    reason: string,
    readonly more: { log?: string; resumeAt?: Step } = {},
  ) {
    super(reason);
  }
}

/** A task in the hands of the one process that holds its lock. */
export class TaskRun {
  readonly objects: ObjectStore;
  readonly workspace: Workspace;
  /** The models that met their usage limit, with what they said. The next process tries them again. */
  readonly atLimit = new Map<string, string>();
  isStepping = false;
  /** The target's ref is being moved, so it is too late to cancel. */
  isLanding = false;

  constructor(
    readonly host: TaskHost,
    public task: Task,
  ) {
    this.objects = new ObjectStore(host.repository);
    this.workspace = new Workspace(host.repository, task.id);
  }

  /** One write, so a kill leaves all of it or none. */
  async save(changes: Partial<Task>, event?: string): Promise<void> {
    const at = new Date().toISOString();
    const events = [...this.task.events, ...(event ? [{ at, text: event }] : [])];
    this.task = { ...this.task, ...changes, updatedAt: at, events };
    await this.host.store.tasks.save(this.task);
    if (event) this.host.say(this.task, event);
  }

  /** Where a person has taken the worktree, if it is not simply on the task's branch. */
  async otherCheckout(): Promise<string | undefined> {
    const { exists, folder } = this.workspace;
    return exists ? otherCheckoutIn(this.host.repository, folder.path, this.task.branch) : undefined;
  }

  /** The files of another checkout are not the task's, to commit or to overwrite. */
  async requireOwnBranch(): Promise<void> {
    const otherCheckout = await this.otherCheckout();
    if (otherCheckout) throw new Stop(`the task's worktree is ${otherCheckout} in ${this.workspace.folder.path}`);
  }

  /** One that is at its usage limit hands over to the next, unless it met the limit when all that counts was done. */
  async withReviewer<T>(
    settings: Settings,
    work: (allowance: ReviewAllowance) => Promise<T>,
    isDone?: (result: T) => boolean,
  ) {
    for (;;) {
      const reviewer = chooseReviewer(this.task, this.atLimit);
      if (!reviewer) throw new Stop(whyNobody('reviewer', this.atLimit));
      try {
        const result = await work({ reviewer, ...this.allowance(settings.budget) });
        if (!this.atLimit.has(reviewer) || isDone?.(result)) return result;
      } catch (error) {
        if (!(error instanceof CannotRun && this.atLimit.has(reviewer))) throw error;
      }
      await this.save({}, `${reviewer} is at its usage limit`);
    }
  }

  /** `limits` within what the task has left, and a meter that saves each call's cost as it ends. */
  allowance(limits: Settings['budget']): Required<Pick<Settings, 'budget' | 'meter'>> {
    const left = budgetLeft(this.task);
    if (left.tokens === 0 || left.usd === 0) throw new Stop(`its budget is used up. ${budgetAdvice(this.task)}`);
    const usd = [limits.usd, left.usd].filter((amount) => amount !== undefined);
    return {
      budget: {
        ...limits,
        tokens: Math.min(limits.tokens, left.tokens),
        usd: usd.length ? Math.min(...usd) : undefined,
      },
      meter: {
        spent: (_, usage) => this.save({ usage: addUsage(this.task.usage, usage) }),
        atLimit: (model, reason) => this.atLimit.set(model, reason),
      },
    };
  }
}
