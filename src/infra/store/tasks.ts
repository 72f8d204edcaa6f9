import { randomUUID } from 'node:crypto';
import type { Kysely } from 'kysely';
import type { Task } from '../../domain/task.ts';
import { CannotRun } from '../../util/errors.ts';
import type { Tables, TaskTables } from './tables.ts';

export async function createTaskTables({ schema }: Pick<Kysely<TaskTables>, 'schema'>): Promise<void> {
  const tables = { tasks: ['record'], task_orders: ['task_id', 'kind', 'text'] };
  for (const [name, own] of Object.entries(tables)) {
    let table = schema.createTable(name).addPrimaryKeyConstraint(`${name}_key`, ['repository', 'id'] as never[]);
    for (const column of ['repository', 'id', 'created_at', ...own])
      table = table.addColumn(column, 'text', (definition) => definition.notNull());
    await table.execute();
  }
}

export class TaskStore {
  constructor(
    private readonly db: Kysely<Tables>,
    private readonly repository: string,
  ) {}

  async save(task: Task): Promise<void> {
    const record = JSON.stringify(task);
    await this.db
      .insertInto('tasks')
      .values({ repository: this.repository, id: task.id, created_at: task.createdAt, record })
      .onConflict((conflict) => conflict.columns(['repository', 'id']).doUpdateSet({ record }))
      .execute();
  }

  /** Oldest first. */
  async list(prefix = ''): Promise<Task[]> {
    const rows = await this.db
      .selectFrom('tasks')
      .select('record')
      .where('repository', '=', this.repository)
      .where('id', 'like', `${prefix}%`)
      .orderBy('created_at')
      .execute();
    return rows.map(({ record }) => JSON.parse(record));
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
    await this.db
      .insertInto('task_orders')
      .values({ repository: this.repository, ...row })
      .execute();
  }

  /** Their texts, oldest first. */
  async instructions(taskId: string, kind: 'note' | 'cancel'): Promise<string[]> {
    const rows = await this.db
      .selectFrom('task_orders')
      .select('text')
      .where('repository', '=', this.repository)
      .where('task_id', '=', taskId)
      .where('kind', '=', kind)
      .orderBy('created_at')
      .execute();
    return rows.map(({ text }) => text);
  }
}
