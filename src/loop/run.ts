import type { Settings } from '../config/settings.ts';
import { CannotRun } from '../domain/errors.ts';
import { addUsage } from '../domain/pass.ts';
import type { Step, Task } from '../domain/task.ts';
import { ObjectStore } from '../git/objects.ts';
import type { Host } from './host.ts';
import { budgetAdvice, budgetLeft } from './rules.ts';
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
export class Run {
  readonly objects: ObjectStore;
  readonly workspace: Workspace;
  /** The models that met their usage limit, with what they said. The next process tries them again. */
  readonly atLimit = new Map<string, string>();
  isStepping = false;
  /** The target's ref is being moved, so it is too late to cancel. */
  isLanding = false;

  constructor(
    readonly host: Host,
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
