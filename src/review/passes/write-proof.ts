// The `proof` pass: one conversation for one finding.
import type { Finding } from '../../domain/finding.ts';
import { statusOfFailure } from '../../domain/pass.ts';
import {
  canImport,
  type Program,
  type Proof,
  proofFamilyOf,
  proofLanguageOf,
  unavailable,
} from '../../domain/proof.ts';
import { PROOF_PASS } from '../../domain/receipt.ts';
import type { Submission, SubmissionResult } from '../../domain/tool.ts';
import { prompt } from '../../llm/prompts.ts';
import { clip, oneLine, quoted } from '../../util/text.ts';
import type { Change } from '../evidence/change.ts';
import type { Unit } from '../evidence/units.ts';
import { brief } from '../prompting/briefing.ts';
import type { Capacity } from '../prompting/capacity.ts';
import type { PassContext } from './read-unit.ts';
import { type ProofInput, proofSchema } from './schemas.ts';
import { describeFinding, focusOn } from './verifier.ts';

const declined = (why = '') => unavailable(`The model wrote no program${why ? `: ${clip(oneLine(why), 300)}` : '.'}`);

class ProofSubmission implements Submission<ProofInput, Proof> {
  readonly name = 'submit_proof';
  readonly description = 'End with your program, or with the reason that there is none.';
  readonly schema = proofSchema;
  /** Of a program that broke. The model has one chance to mend it. */
  first?: Proof;

  constructor(
    private readonly path: string,
    private readonly change: Change,
    private readonly attempt: (program: Program) => Promise<Proof>,
  ) {}

  checkProse(): SubmissionResult<Proof> {
    return { accept: this.first ?? declined() };
  }

  async check({
    language = proofLanguageOf(this.path),
    code,
    declined: why,
  }: ProofInput): Promise<SubmissionResult<Proof>> {
    if (!code?.trim()) return { accept: this.first ?? declined(await this.change.maskReply(why ?? '')) };
    if (!language || !canImport(language, this.path))
      return { reject: `Write the program in ${proofLanguageOf(this.path)}, so that it can import the cited code.` };
    // The program that runs is the one that is shown.
    const program = { language, code: await this.change.maskReply(code) };
    if (program.code === this.first?.code) return { accept: this.first };
    const proof = await this.attempt(program);
    if (proof.outcome !== 'error' || this.first) return { accept: proof };
    this.first = proof;
    return {
      reject: `${proof.reason}\n\n${quoted(proof.output ?? '')}\n\nYou have one chance to mend it, or decline.`,
    };
  }
}

/** `undefined` where no request could be sent, so that a later run may still try. */
export async function writeProof(
  finding: Finding,
  unit: Unit,
  { session, background }: PassContext,
  capacity: Capacity,
  attempt: (program: Program) => Promise<Proof>,
): Promise<Proof | undefined> {
  const { text: evidence } = await brief(focusOn(finding, unit, capacity), background, capacity, finding);
  const language = proofFamilyOf(finding.path);
  const ask = prompt('prove', { ...describeFinding(finding), language: prompt(`proofs/${language}`) });
  const submission = new ProofSubmission(finding.path, background.investigation.change, attempt);
  const outcome = await session.run({ pass: PROOF_PASS, system: prompt('prover'), evidence, ask }, submission);
  const { result, failure } = outcome;
  if (!failure) {
    await session.record(PROOF_PASS, [finding.path], { status: 'completed' }, outcome);
    return result;
  }
  if (outcome.usage.modelCalls === 0) return undefined;
  // A review owes no proof, so a failed one is not among its passes.
  const ending = { status: statusOfFailure(failure), reason: failure.reason };
  await session.saveLog(PROOF_PASS, [finding.path], ending, outcome);
  return submission.first ?? declined(failure.reason);
}
