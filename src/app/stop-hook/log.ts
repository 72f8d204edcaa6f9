// What the stop hook has told the agents that work in one checkout.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Repository } from '../../infra/git/repository.ts';

const MAX_KEPT = 100;

const record = z.object({
  /** One for each time that an agent was sent back. */
  occasions: z.array(z.string()),
  /** The sessions that were sent back in their latest turn. An event says only that some hook did that. */
  sentBack: z.array(z.string()),
});

export class StopHookLog {
  private readonly file: string;
  private saved: z.infer<typeof record> = { occasions: [], sentBack: [] };

  constructor(
    { gitDir }: Repository,
    private readonly session: string,
  ) {
    this.file = path.join(gitDir, 'counterproof', 'stop-hook.json');
    this.load();
  }

  get wasSentBack(): boolean {
    return this.saved.sentBack.includes(this.session);
  }

  timesOf(occasion: string): number {
    return this.saved.occasions.filter((one) => one === occasion).length;
  }

  beginTurn(): void {
    if (this.wasSentBack)
      this.save({ ...this.saved, sentBack: this.saved.sentBack.filter((one) => one !== this.session) });
  }

  /** It throws where nothing can be stored, so an agent is never sent back unrecorded. */
  add(occasion: string): void {
    // Another session may have stopped while the guard ran.
    this.load();
    const { occasions, sentBack } = this.saved;
    this.save({
      occasions: [...occasions.slice(-MAX_KEPT), occasion],
      sentBack: [...sentBack.slice(-MAX_KEPT), this.session],
    });
  }

  private load(): void {
    try {
      this.saved = record.parse(JSON.parse(fs.readFileSync(this.file, 'utf8')));
    } catch {
      // Nobody has been told yet.
    }
  }

  private save(value: z.infer<typeof record>): void {
    fs.mkdirSync(path.dirname(this.file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(this.file, JSON.stringify(value));
    this.saved = value;
  }
}
