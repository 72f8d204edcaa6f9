const PAUSE_MS = 1000;

/**
 * Writes a row at once, and those that follow within a second together. Each write waits for the disk, and a large
 * review ends dozens of passes a second when the provider's answers are quick.
 */
export class BatchWriter<Row> {
  private waiting: Row[] = [];
  private timer?: NodeJS.Timeout;
  private writing: Promise<unknown> = Promise.resolve();

  constructor(private readonly write: (rows: Row[]) => Promise<unknown>) {}

  async add(row: Row): Promise<void> {
    this.waiting.push(row);
    if (!this.timer) await this.tick();
  }

  /** Also reports a failure of an earlier write. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const rows = this.waiting.splice(0);
    if (rows.length > 0) this.writing = this.writing.then(() => this.write(rows));
    await this.writing;
  }

  private tick(): Promise<void> {
    const wasBusy = this.waiting.length > 0;
    const flushed = this.flush();
    if (wasBusy) this.timer = setTimeout(() => this.tick().catch(() => {}), PAUSE_MS).unref();
    return flushed;
  }
}
