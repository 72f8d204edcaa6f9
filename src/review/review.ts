import { randomBytes } from 'node:crypto';
import { type Concession, type PullDiscussion, withConcessions } from '../domain/conversation.ts';
import type { FindingHistory } from '../domain/facts.ts';
import { NO_USAGE } from '../domain/pass.ts';
import type { Progress } from '../domain/progress.ts';
import { GENERAL_PASS, type PassLog, type Receipt } from '../domain/receipt.ts';
import type { FileRecord, Ledger } from '../domain/state.ts';
import type { Model } from '../llm/model.ts';
import type { RunControl } from '../llm/run-control.ts';
import { once } from '../util/collections.ts';
import { startEarly } from '../util/errors.ts';
import { count } from '../util/text.ts';
import type { CommandAccess } from './commands.ts';
import { type DiffSink, logOf, recordDiff } from './diff-record.ts';
import { type FactSink, Journal } from './passes/journal.ts';
import { type Plan, type PlanRequest, planReview } from './plan/plan.ts';
import type { PreparedWork } from './plan/prepare.ts';
import { type ProofRequest, Prover } from './proofs/prover.ts';
import { assembleReceipt, ledgerOf, type PassResults } from './receipt.ts';

export interface ReviewRequest extends PlanRequest, FactSink {
  /** By pass. It is called only if a model has something to do. */
  connect(): Promise<ReadonlyMap<string, Model>>;
  /** What the author says the change is for, beside its commit messages. Untrusted. */
  intent?: string;
  /** Why a repair was sent to the reviewer. */
  handover?: string;
  /** The text of each issue that it says it is for. Untrusted. */
  issues?: string[];
  wantsWalkthrough?: boolean;
  discussion?: PullDiscussion;
  concessions?: readonly Concession[];
  /** Missing for no proofs. */
  proofs?: ProofRequest;
  /** Missing where models may run no command. */
  commands?: CommandAccess;
  control?: RunControl;
  savePass(receiptId: string, position: number, log: PassLog): Promise<void>;
  report(progress: Progress): void;
  /** On the clock of `performance.now`. */
  startedAt: number;
}

export interface Reviewed {
  receipt: Receipt;
  /** A review with no model has read nothing. */
  ledger?: Ledger;
  /** Of each finding of a model that applies to the change, open or not. */
  histories: FindingHistory[];
  /** Why a model could not be used at all. */
  refusal?: string;
  /** Stores the change for people to read. The request's `objects` must still be open. */
  saveDiff(sink: DiffSink): Promise<void>;
}

/** Reviews a pinned change. The parsers and the model SDK take a while to load, so each waits until it is needed. */
export async function review(request: ReviewRequest): Promise<Reviewed> {
  const { pin, settings, prior, report, control } = request;
  const id = randomBytes(6).toString('hex');
  const model = settings.models.get(GENERAL_PASS) ?? null;
  const loadModels = once(() => Promise.all([request.connect(), import('./passes/run.ts')]));

  const plan = await planReview(request);
  const { change } = plan;
  report({ type: 'stage', text: `Investigating ${count(change.listed.length, 'changed file')}` });
  if (plan.mode !== 'reused') startEarly(logOf(change));
  const work =
    plan.mode === 'reused'
      ? undefined
      : await (await import('./plan/prepare.ts')).prepareWork(plan, model ? loadModels : undefined);

  if (!work) await plan.setAutomatic(plan.automatic);

  const prover = new Prover(plan, request);
  const ledgerWith = (files: FileRecord[]) => ledgerOf({ id, pin, plan, work }, files);
  const journal = new Journal(id, plan, model ? request : {}, ledgerWith);
  let judged: PassResults;
  if (model && work && hasWorkForModels(plan, work)) {
    const [models, { runModelPasses }] = await loadModels();
    const save = (position: number, log: PassLog) => request.savePass(id, position, log);
    judged = await runModelPasses(plan, work, request, journal, prover, {
      change,
      settings,
      models,
      report,
      save,
      control,
      commands: request.commands,
    });
  } else {
    for (const lead of model ? plan.findings.leads : [])
      await journal.prove(lead, await prover.prove(lead.finding, false));
    judged = { readings: [], passes: [], usage: NO_USAGE, refusal: undefined };
  }
  await journal.end();

  const wallMs = Math.round(performance.now() - request.startedAt);
  const { receipt, ledger } = assembleReceipt({ id, pin, plan, work, model, judged, wallMs, settings, prior });
  return {
    receipt: withConcessions(receipt, request.concessions ?? []),
    ledger: model ? ledger : undefined,
    histories: historiesOf(plan, receipt),
    refusal: judged.refusal,
    saveDiff: (sink) => recordDiff(sink, id, plan, ledger.files),
  };
}

const hasWorkForModels = ({ findings, mode, only }: Plan, { records }: PreparedWork) =>
  records.some(({ owed, path }) => owed && only?.has(path) !== false) ||
  findings.uncertain.length > 0 ||
  findings.awaiting(mode === 'full').length > 0;

function historiesOf({ findings }: Plan, receipt: Receipt): FindingHistory[] {
  const listed = [...receipt.findings, ...receipt.dismissed];
  return findings.known.flatMap(({ finding, reports }) => {
    const defects = new Set(reports.flatMap(({ matches }) => matches.map(({ fact }) => fact.defect)));
    const facts = findings.facts.filter((fact) => fact.kind !== 'withdrawal' && defects.has(fact.defect));
    return facts.length > 0 ? { finding: listed.find(({ key }) => key === finding.key) ?? finding, facts } : [];
  });
}
