import pLimit, { type LimitFunction } from 'p-limit';
import { Budget } from '../agent/budget.ts';
import type { Model } from '../agent/model.ts';
import { runPass } from '../agent/run-pass.ts';
import type { Settings } from '../config/settings.ts';
import { addUsage, NO_USAGE, type PassOutcome, type Question, type Submission, type Tool } from '../domain/pass.ts';
import { type PassLog, type PassRecord, VERIFIER_PASS } from '../domain/receipt.ts';
import type { Change } from '../evidence/change.ts';
import { readingTools } from '../evidence/tools.ts';

/** The rest is kept for the verifier: a finding that cannot be verified decides nothing. */
const FINDING_SHARE = 0.9;

export type Progress =
  | { type: 'stage'; text: string }
  | { type: 'pass-started' | 'tool-called' | 'pass-ended'; pass: string }
  | { type: 'pass-recorded'; record: PassRecord; isRefusal: boolean };

type Ending = Pick<PassRecord, 'status' | 'reason'>;

export interface SessionOptions {
  change: Change;
  settings: Settings;
  /** By pass. */
  models: ReadonlyMap<string, Model>;
  save(position: number, log: PassLog): Promise<void>;
  report(progress: Progress): void;
}

/** What the passes of one review share: models, tools, one budget, a limit on concurrency, and the record. */
export class Session {
  readonly passes: PassRecord[] = [];
  usage = NO_USAGE;
  private logsSaved = 0;
  private readonly budget: Budget;
  private readonly tools: Tool[];
  private readonly limit: LimitFunction;

  constructor(private readonly options: SessionOptions) {
    this.budget = new Budget(options.settings.budget, options.models.values());
    this.tools = readingTools(options.change);
    this.limit = pLimit(options.settings.concurrency);
  }

  /** Why a model cannot be used at all, such as a rejected key. */
  get refusal(): string | undefined {
    return [...this.options.models.values()].find(({ standing }) => standing.refusal)?.standing.refusal?.reason;
  }

  run<Input, Result>(question: Question, submission: Submission<Input, Result>): Promise<PassOutcome<Result>> {
    const { pass } = question;
    const { report } = this.options;
    return this.limit(async () => {
      report({ type: 'pass-started', pass });
      const outcome = await runPass(this.modelFor(pass), {
        question,
        submission,
        tools: this.tools,
        budget: this.budget,
        budgetShare: pass === VERIFIER_PASS ? 1 : FINDING_SHARE,
        onToolCall: () => report({ type: 'tool-called', pass }),
      });
      this.usage = addUsage(this.usage, outcome.usage);
      report({ type: 'pass-ended', pass });
      return outcome;
    });
  }

  /** Stores a pass as soon as it ends, so that a crash loses only those under way. */
  async record(name: string, files: string[], ending: Ending, outcome: PassOutcome<unknown>): Promise<void> {
    const record = await this.saveLog(name, files, ending, outcome);
    this.passes.push(record);
    this.options.report({ type: 'pass-recorded', record, isRefusal: outcome.failure?.kind === 'setup' });
  }

  /** Keeps the transcript without counting the pass, for one whose work other passes do again. */
  async saveLog(name: string, files: string[], ending: Ending, outcome: PassOutcome<unknown>): Promise<PassRecord> {
    const record = { name, ...ending, model: this.modelFor(name).name, files, usage: outcome.usage };
    await this.options.save(this.logsSaved++, { ...record, transcript: await this.masked(outcome.transcript) });
    return record;
  }

  /** What was sent is masked already. What the model wrote may hold a secret of its own making. */
  private masked(transcript: PassLog['transcript']): Promise<PassLog['transcript']> {
    const mask = async (value: unknown): Promise<unknown> => {
      if (typeof value === 'string') return this.options.change.mask(value);
      if (Array.isArray(value)) return Promise.all(value.map(mask));
      if (typeof value !== 'object' || value === null) return value;
      return Object.fromEntries(
        await Promise.all(Object.entries(value).map(async ([key, inner]) => [key, await mask(inner)])),
      );
    };
    return Promise.all(
      transcript.map(async (entry) => (entry.role === 'assistant' ? ((await mask(entry)) as typeof entry) : entry)),
    );
  }

  private modelFor(pass: string): Model {
    const model = this.options.models.get(pass);
    if (!model) throw new Error(`no model was connected for the ${pass} pass`);
    return model;
  }
}
