// The store's tables, as the latest migration leaves them.

/** Documents are JSON text and times are ISO 8601 text, which read the same in SQLite and PostgreSQL. */
export interface Tables extends LearningTables, TaskTables, BrowsingTables, ServerTables, FactTables {
  migrations: { version: number };
  receipts: {
    repository: string;
    id: string;
    created_at: string;
    head_name: string;
    fingerprint: string;
    receipt: string;
    head: string;
    /** Whose history it belongs to. Null where no model took part. */
    change_name: string | null;
    /** The trees of the merge base and the head. Null in rows of version 1. */
    trees: string | null;
    /** What versions 2 to 7 handed to the next review. */
    state?: string | null;
  };
  /** Rounds of the recheck ladder, each with the packet that was made for it. */
  rechecks: { repository: string; id: string; created_at: string; record: string; packet: string | null };
  /** Marks and misses. Rows are only ever added. */
  outcomes: { repository: string; id: string; created_at: string; outcome: string; record: string };
  /** `orphaned_at` is when a server first saw the pass without a receipt. */
  passes: { repository: string; receipt_id: string; position: number; log: string; orphaned_at?: string | null };
}

export interface FactTables {
  /** Rows are only ever added. `review` is set for a finished pass, and null for a fact about a finding. */
  facts: { repository: string; id: string; review: string | null; record: string };
  /** Written when a review has its plan, and again when it ends. `sample` is some of the blobs that it changes. */
  ledgers: Record<'repository' | 'id' | 'created_at' | 'change_name' | 'trees' | 'sample' | 'record', string>;
}

export interface ServerTables {
  /** `source` is null for a clone that keeps its records here. */
  repositories: { repository: string; name: string; source: string | null };
  /** The server's jobs, by their queue key (`lane`). A row outlasts its work, so that a second delivery of it is known. */
  wishes: {
    id: string;
    lane: string;
    created_at: string;
    /** Null once it is done with. */
    due_at: string | null;
    attempts: number;
    record: string;
  };
  /** The marks that stand, each with the pull request on which it was made. A comment's has `pull` in its record too. */
  pull_marks: { repository: string; id: string; pull: number; record: string };
  spend: { account: string; spent: number; held: number; held_at: string };
  server_values: { name: string; value: string };
}

export interface TaskTables {
  /** Only the process that holds a task's lock writes its row. */
  tasks: { repository: string; id: string; created_at: string; record: string };
  /** What people say to a task, which needs no lock. Rows are only ever added. */
  task_orders: { repository: string; id: string; task_id: string; created_at: string; kind: string; text: string };
}

export interface BrowsingTables {
  comparisons: { repository: string; id: string; created_at: string; record: string };
}

type RecordRow = { repository: string; id: string; record: string };

export interface LearningTables {
  cases: RecordRow;
  proposals: RecordRow;
  /** Receipts of frozen cases, kept apart so that no history or statistic takes them for reviews. */
  replays: RecordRow & { created_at: string; reusable_as: string | null };
}
