import { randomBytes } from 'node:crypto';
import type { Model } from '../agent/model.ts';
import { once } from '../domain/collections.ts';
import { Names } from '../domain/finding.ts';
import { NO_USAGE } from '../domain/pass.ts';
import { GENERAL_PASS, type PassLog, type Receipt } from '../domain/receipt.ts';
import type { ReviewState } from '../domain/state.ts';
import { count } from '../domain/text.ts';
import type { Oversight } from './oversight.ts';
import { awaitsVerifier, type Plan, type PlanRequest, planReview } from './plan.ts';
import { promptsDigest } from './prompts.ts';
import { type ProofRequest, Prover } from './proofs/prover.ts';
import { assembleReceipt, type Judged } from './receipt.ts';
import type { Progress } from './session.ts';
import { decideStanding } from './standing.ts';
import type { Study } from './study.ts';

export interface ReviewRequest extends PlanRequest {
  /** By pass. It is called only if a model has something to do. */
  connect(): Promise<ReadonlyMap<string, Model>>;
  /** What the author says the change is for. Untrusted. */
  intent: string;
  /** Why a repair was sent to the reviewer. */
  handover?: string;
  /** Missing for no proofs. */
  proofs?: ProofRequest;
  oversight?: Oversight;
  savePass(receiptId: string, position: number, log: PassLog): Promise<void>;
  report(progress: Progress): void;
  /** On the clock of `performance.now`. */
  startedAt: number;
}

export interface Reviewed {
  receipt: Receipt;
  /** The next review's `prior`. A review with no model hands nothing on. */
  state?: ReviewState;
  /** Why a model could not be used at all. */
  refusal?: string;
}

/** Reviews a pinned change. The parsers and the model SDK take a while to load, so each waits until it is needed. */
export async function review(request: ReviewRequest): Promise<Reviewed> {
  const { pin, settings, prior, report, oversight } = request;
  const id = randomBytes(6).toString('hex');
  const model = settings.models.get(GENERAL_PASS) ?? null;
  const loadModels = once(() => Promise.all([request.connect(), import('./model-passes.ts')]));

  const plan = await planReview(request);
  const { change } = plan;
  const keysTaken = [...prior.findings.map(({ finding }) => finding), ...(plan.ledger?.dismissed ?? [])];
  const names = new Names(
    [pin.mergeBase, pin.head, promptsDigest(settings.lenses), ...(plan.lessons.length > 0 ? [plan.setup.lessons] : [])],
    keysTaken.map(({ key }) => key),
  );

  report({ type: 'stage', text: `Investigating ${count(change.listed.length, 'changed file')}` });
  const study =
    plan.mode === 'reused' ? undefined : await (await import('./study.ts')).study(plan, model ? loadModels : undefined);

  const prover = new Prover(plan, request);
  let judged: Judged;
  if (model && study && hasWorkForModels(plan, study)) {
    const [models, { runModelPasses }] = await loadModels();
    const save = (position: number, log: PassLog) => request.savePass(id, position, log);
    judged = await runModelPasses(plan, study, request, names, prover, {
      change,
      settings,
      models,
      report,
      save,
      oversight,
    });
  } else judged = await withoutModels(plan, study, names, model ? prover : undefined);

  const wallMs = Math.round(performance.now() - request.startedAt);
  const { receipt, ledger } = assembleReceipt({ id, pin, plan, study, names, model, judged, wallMs });
  const state = model ? { ledger, findings: judged.tracked, receiptIds: prior.receiptIds } : undefined;
  return { receipt, state, refusal: judged.refusal };
}

const hasWorkForModels = ({ carried, mode }: Plan, { records }: Study) =>
  records.some(({ owed }) => owed) || carried.open.some((one) => awaitsVerifier(one, mode === 'full'));

async function withoutModels(plan: Plan, study: Study | undefined, names: Names, prover?: Prover): Promise<Judged> {
  const reports = { claimsByPass: [], staticClaims: study?.staticClaims, fixes: new Map(), pathsReadFor: () => [] };
  const standing = await decideStanding(plan, names, {
    ...reports,
    prove: prover && ((finding) => prover.prove(finding, false)),
  });
  return { ...standing, readings: [], passes: [], usage: NO_USAGE, refusal: undefined };
}
