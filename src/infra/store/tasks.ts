import { randomUUID } from 'node:crypto';
import type { Task } from '../../domain/task.ts';
import { CannotRun } from '../../util/errors.ts';
import { documents, RepositoryRecords } from './records.ts';

export class TaskStore extends RepositoryRecords {
  async save(task: Task): Promise<void> {
    const record = JSON.stringify(task);
    await this.insert('tasks', { id: task.id, created_at: task.createdAt, record })
      .onConflict((conflict) => conflict.columns(['repository', 'id']).doUpdateSet({ record }))
      .execute();
  }

  /** Oldest first. */
  async list(prefix = ''): Promise<Task[]> {
    return documents(this.from('tasks').select('record').where('id', 'like', `${prefix}%`).orderBy('created_at'));
  }

  /** The one task whose id starts so. */
  async get(prefix: string): Promise<Task> {
    const [task, other] = /^[0-9a-f]+$/i.test(prefix) ? await this.list(prefix.toLowerCase()) : [];
    if (!task) throw new CannotRun(`there is no task "${prefix}": counterproof status lists them`);
    if (other) throw new CannotRun(`"${prefix}" starts several tasks, such as ${task.id} and ${other.id}`);
    return task;
  }

  async addInstruction(taskId: string, kind: 'note' | 'cancel', text = ''): Promise<void> {
    const row = { id: randomUUID(), task_id: taskId, created_at: new Date().toISOString(), kind, text };
    await this.insert('task_orders', row).execute();
  }

  /** Their texts, oldest first. */
  async instructions(taskId: string, kind: 'note' | 'cancel'): Promise<string[]> {
    const rows = await this.from('task_orders')
      .select('text')
      .where('task_id', '=', taskId)
      .where('kind', '=', kind)
      .orderBy('created_at')
      .execute();
    return rows.map(({ text }) => text);
  }
}
