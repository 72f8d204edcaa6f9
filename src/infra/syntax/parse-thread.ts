// Parses in this thread, or for a large change in a second one, while this one masks, searches and loads modules.
import { Worker } from 'node:worker_threads';
import type { Occurrence } from './occurrences.ts';
import type { Outline } from './outline.ts';
import { PARSE_WORKER, type ParseRequest, perform } from './parse-tasks.ts';

class ParseThread {
  private readonly worker: Worker;
  private readonly waiting = new Map<number, (reply: { result: unknown } | undefined) => void>();
  private serial = 0;
  private hasEnded = false;

  constructor(url: string) {
    this.worker = new Worker(new URL(url), { workerData: PARSE_WORKER });
    this.worker.on('message', ({ id, ...reply }) => this.answer(id, 'result' in reply ? reply : undefined));
    // It is followed by `exit`.
    this.worker.on('error', () => {});
    this.worker.on('exit', () => {
      this.hasEnded = true;
      for (const id of this.waiting.keys()) this.answer(id, undefined);
    });
    this.worker.unref();
  }

  /** `undefined` where the thread failed. */
  ask(request: ParseRequest): Promise<{ result: unknown } | undefined> | undefined {
    if (this.hasEnded) return undefined;
    const id = this.serial++;
    this.worker.ref();
    this.worker.postMessage({ id, request });
    return new Promise((resolve) => this.waiting.set(id, resolve));
  }

  private answer(id: number, reply: { result: unknown } | undefined): void {
    this.waiting.get(id)?.(reply);
    this.waiting.delete(id);
    if (this.waiting.size === 0) this.worker.unref();
  }
}

let thread: ParseThread | undefined;

/** From now on parsing happens in the second thread, which first loads the grammar of `path`. */
export async function startParseThread(path: string): Promise<void> {
  const { url } = await import('./parse-worker.ts');
  thread ??= new ParseThread(url);
  void thread.ask({ path, text: '' });
}

/** What the second thread fails at is done here, which also reports the cause. */
async function parse(request: ParseRequest): Promise<unknown> {
  const reply = await thread?.ask(request);
  return reply ? reply.result : perform(request);
}

export const parseOutline = (path: string, text: string) => parse({ path, text }) as Promise<Outline | undefined>;

export const parseOccurrences = async (path: string, text: string, names: ReadonlySet<string>) =>
  ((await parse({ path, text, names })) ?? []) as Occurrence[];
