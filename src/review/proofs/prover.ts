// Decides which findings get a proof, and what comes of it. Loading this loads neither a parser nor the sandbox.
import pLimit from 'p-limit';
import { type Finding, isFromModel, isSerious } from '../../domain/finding.ts';
import type { Progress } from '../../domain/progress.ts';
import {
  carriedTo,
  type Program,
  type Proof,
  type ProofLanguage,
  programOf,
  proofFamilyOf,
  treesOf,
  unavailable,
} from '../../domain/proof.ts';
import type { ProgramRunner } from '../../gates/run-program.ts';
import type { Settings } from '../../infra/config/settings.ts';
import type { RunControl } from '../../llm/run-control.ts';
import { memoize, once } from '../../util/collections.ts';
import { messageOf } from '../../util/errors.ts';
import type { Plan } from '../plan/plan.ts';

export interface ProofRequest {
  /** Without one, programs are written and not run. It is called once a finding needs it. */
  runner?(): Promise<ProgramRunner>;
}

interface ProverRequest {
  proofs?: ProofRequest;
  settings: Settings;
  control?: RunControl;
  report(progress: Progress): void;
}

type ProgramWriter = (attempt: (program: Program) => Promise<Proof>) => Promise<Proof | undefined>;

const NOT_RUN = 'The program has not been run. `counterproof prove` runs it.';

export class Prover {
  /** One at a time, since each may use all the memory that the limits allow. */
  private readonly inTurn = pLimit(1);
  private readonly deadline: number;
  private readonly runner = once(async () => this.request.proofs?.runner?.());
  /** By language: the proof that a finding gets once it is known that no program can run. */
  private readonly obstacles = new Map<ProofLanguage | undefined, Proof>();
  private readonly firstWritten = new Map<ProofLanguage | undefined, Promise<unknown>>();
  private readonly checkBuild = memoize(async (path: string) => {
    const runner = await this.runner();
    if (!runner) return undefined;
    const { checkBuild } = await import('./trial.ts');
    return this.inTurn(async () => {
      if (this.request.control?.signal.aborted || Date.now() > this.deadline) return undefined;
      // A check that cannot be made says nothing, and the program's own run will name the cause.
      return checkBuild(path, this.plan.change, runner).catch(() => undefined);
    });
  });

  constructor(
    private readonly plan: Plan,
    private readonly request: ProverRequest,
  ) {
    this.deadline = Date.now() + request.settings.budget.minutes * 60_000;
  }

  /**
   * The finding with its proof. A model is asked once for a finding, when it has just faced the verifier, and again
   * only by a full review. A program that exists is run on each new revision.
   */
  async prove(known: Finding, wasJustVerified: boolean, write?: ProgramWriter): Promise<Finding> {
    const finding = this.current(known);
    const isWanted = isSerious(finding) && isFromModel(finding) && proofFamilyOf(finding.path);
    if (!this.request.proofs || this.plan.mode === 'reused' || !isWanted) return known;
    const earlier = finding.proof;
    const program = programOf(earlier);
    const attempt = (one: Program) => this.attempt(one, finding);
    const kept = program && !earlier?.trees ? await attempt(program) : earlier;

    const isDue = this.plan.mode === 'full' ? !programOf(kept) || kept?.outcome === 'error' : wasJustVerified && !kept;
    if (!write || !isDue) return { ...finding, ...(kept && { proof: kept }) };
    const obstacle = await (await this.runner())?.obstacle();
    const written = obstacle
      ? unavailable(`No program was written: ${obstacle}.`)
      : await this.writeIfItCanRun(finding.path, () => write(attempt));
    const proof = programOf(written) || !programOf(kept) ? (written ?? kept) : kept;
    return { ...finding, ...(proof && { proof }) };
  }

  /** A proof's outcome says nothing of other code. */
  current(finding: Finding): Finding {
    return finding.proof ? { ...finding, proof: carriedTo(treesOf(this.plan), finding.proof) } : finding;
  }

  /** The first program in a language goes alone, since its build may show that no other is worth writing. */
  private async writeIfItCanRun(path: string, write: () => Promise<Proof | undefined>): Promise<Proof | undefined> {
    if (!(await this.runner())) return write();
    const language = proofFamilyOf(path);
    const obstacle = this.obstacles.get(language) ?? (await this.checkBuild(path));
    if (obstacle) return obstacle;
    const first = this.firstWritten.get(language);
    if (first) {
      await first;
      return this.obstacles.get(language) ?? write();
    }
    const written = write();
    this.firstWritten.set(language, written);
    return written;
  }

  private async attempt(program: Program, finding: Finding): Promise<Proof> {
    const runner = await this.runner();
    if (!runner) return unavailable(NOT_RUN, program);
    const obstacle = await runner.obstacle();
    if (obstacle) return unavailable(`The program was not run: ${obstacle}.`, program);
    const { tryProgram } = await import('./trial.ts');
    return this.inTurn(async () => {
      if (this.request.control?.signal.aborted) return unavailable(NOT_RUN, program);
      if (Date.now() > this.deadline) return unavailable(`The time budget ran out. ${NOT_RUN}`, program);
      this.request.report({ type: 'proof-started' });
      const onObstacle = (proof: Proof) => this.obstacles.set(proofFamilyOf(finding.path), proof);
      const proof = await tryProgram(program, finding, this.plan.change, runner, onObstacle).catch((error) =>
        // A full disk, say, must not cost the review.
        unavailable(`The program could not be run: ${messageOf(error)}`, program),
      );
      this.request.report({ type: 'proof-ended', path: finding.path, proof });
      return proof.outcome === 'unavailable' ? proof : { ...proof, trees: treesOf(this.plan) };
    });
  }
}
