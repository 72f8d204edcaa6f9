import type { Progress } from '../../domain/progress.ts';
import { progressLine } from '../../report/progress.ts';
import { inert } from '../../report/terminal-text.ts';
import { groupBy } from '../../util/collections.ts';
import { count } from '../../util/text.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const CLEAR_LINE = '\r\u001b[2K';
const PROGRAM = 'a program';

/** On a terminal, one status line that is redrawn. In a log, a line for each pass that ends and for each notice. */
export class ProgressDisplay {
  private readonly stream = process.stderr;
  private readonly running: string[] = [];
  /** The latest of each pass. */
  private readonly activities = new Map<string, string>();
  private timer?: NodeJS.Timeout;
  private stage = 'Reading the change';
  private toolCalls = 0;

  constructor() {
    if (this.stream.isTTY && process.env.TERM !== 'dumb') this.timer = setInterval(() => this.draw(), 100).unref();
  }

  readonly report = (progress: Progress): void => {
    if (progress.type === 'stage') this.stage = progress.text;
    else if (progress.type === 'tool-called') this.toolCalls++;
    else if (progress.type === 'pass-activity') this.activities.set(progress.pass, progress.text);
    else if (progress.type === 'pass-started') this.running.push(progress.pass);
    else if (progress.type === 'pass-ended') this.running.splice(this.running.indexOf(progress.pass), 1);
    else if (progress.type === 'proof-started') this.running.push(PROGRAM);
    else if (progress.type === 'proof-ended') this.running.splice(this.running.indexOf(PROGRAM), 1);
    const line = progressLine(progress);
    if (line) this.stream.write(`${this.timer ? CLEAR_LINE : ''}${inert(line)}\n`);
  };

  stop(): void {
    clearInterval(this.timer);
    if (this.timer) this.stream.write(CLEAR_LINE);
    this.timer = undefined;
  }

  private draw(): void {
    const passes = [...groupBy(this.running, (pass) => pass)].map(([pass, all]) => {
      const activity = this.activities.get(pass);
      return `${pass}${all.length > 1 ? ` ×${all.length}` : ''}${activity ? ` (${activity})` : ''}`;
    });
    const doing =
      passes.length > 0 ? `Running ${passes.join(', ')}; ${count(this.toolCalls, 'tool call')}` : this.stage;
    const now = performance.now();
    const line = `${SPINNER[Math.floor(now / 100) % SPINNER.length]} ${doing}; ${Math.floor(now / 1000)} s`;
    this.stream.write(CLEAR_LINE + line.slice(0, (this.stream.columns || 80) - 1));
  }
}
