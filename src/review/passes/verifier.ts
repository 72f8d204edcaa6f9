import { type Finding, isSerious, type Verification } from '../../domain/finding.ts';
import { statusOfFailure } from '../../domain/pass.ts';
import type { Proof } from '../../domain/proof.ts';
import { VERIFIER_PASS } from '../../domain/receipt.ts';
import type { Submission, SubmissionResult } from '../../domain/tool.ts';
import { prompt } from '../../llm/prompts.ts';
import { clip, quoted, showPath } from '../../util/text.ts';
import type { Change } from '../evidence/change.ts';
import { checkEvidence } from '../evidence/citations.ts';
import { numbered } from '../evidence/diff-rows.ts';
import { pack, type Unit, unitBytes } from '../evidence/units.ts';
import { brief } from '../prompting/briefing.ts';
import { type Capacity, MAX_VERIFIED_DIFF_BYTES, smallerThan } from '../prompting/capacity.ts';
import { describe, showsLineOf } from './open-findings.ts';
import type { PassContext } from './read-unit.ts';
import { type VerificationInput, verificationSchema } from './schemas.ts';

const UNFOUNDED = 'the verifier disagreed, but cited nothing valid';

class VerificationSubmission implements Submission<VerificationInput, Verification> {
  readonly name = 'submit_verification';
  readonly description = 'End the check with your conclusion.';
  readonly schema = verificationSchema;
  private hasHadItsChance = false;

  constructor(
    private readonly change: Change,
    private readonly nearby: readonly Finding[],
  ) {}

  async check({
    outcome,
    reason,
    evidence = [],
    ...input
  }: VerificationInput): Promise<SubmissionResult<Verification>> {
    const { valid, problems } = await checkEvidence(this.change, evidence);
    const sameAs = this.nearby.find(({ key }) => key === input.sameAs?.trim())?.key;
    const said = { outcome, reason: await this.change.maskReply(reason), evidence: valid };
    if (problems.length === 0) return { accept: { ...said, ...(sameAs && { sameAs }) } };
    if (outcome !== 'refuted' && (!sameAs || this.hasHadItsChance)) return { accept: said };
    if (this.hasHadItsChance) return { accept: { outcome: 'failed', reason: UNFOUNDED, evidence: [] } };
    this.hasHadItsChance = true;
    return {
      reject: `${outcome === 'refuted' ? 'A refutation' : '`sameAs`'} counts only with citations that match the source: ${problems.join('; ')}. You have one chance to mend it.`,
    };
  }
}

/** One conversation for one finding. Only the status and the verifier's reasoning come back changed. */
export async function verify(
  finding: Finding,
  unit: Unit,
  context: PassContext,
  capacity: Capacity,
  nearby: readonly Finding[],
): Promise<Finding> {
  const { session, background } = context;
  const focus = focusOn(finding, unit, capacity);
  const { text: evidence } = await brief(focus, background, capacity, finding);
  const { path, proof } = finding;
  const ask = [
    ...(proof?.outcome === 'reproduced' ? [describeProof(proof, capacity)] : []),
    ...(nearby.length > 0 ? [describeNearby(nearby, capacity)] : []),
    prompt('verify', describeFinding(finding)),
  ].join('\n\n');
  const outcome = await session.run(
    { pass: VERIFIER_PASS, system: prompt('verifier'), evidence, ask },
    new VerificationSubmission(background.investigation.change, nearby),
  );

  const verification = outcome.result ?? { outcome: 'failed', reason: outcome.failure.reason, evidence: [] };
  const failedAs = outcome.failure ? statusOfFailure(outcome.failure) : 'evidence_invalid';
  const ending =
    verification.outcome === 'failed'
      ? ({ status: failedAs, reason: verification.reason } as const)
      : ({ status: 'completed' } as const);
  const smaller = outcome.failure?.kind === 'overflow' && smallerThan(capacity, unitBytes(focus));
  if (smaller) {
    await session.saveLog(VERIFIER_PASS, [path], ending, outcome);
    return verify(finding, focus, context, smaller, nearby);
  }
  await session.record(VERIFIER_PASS, [path], ending, outcome);
  const otherwise = isSerious(finding) ? 'unresolved' : 'unverified';
  return { ...finding, status: verification.outcome === 'upheld' ? 'verified' : otherwise, verification };
}

export function describeFinding({ severity, title, explanation, path, startLine, endLine, side, frame }: Finding) {
  return {
    finding: quoted(
      `${severity}: ${title}\nAt ${showPath(path)}:${startLine}-${endLine} (${side})\n${clip(explanation, 4000)}`,
    ),
    source: frame?.lines.map((line, index) => ` ${numbered(frame.startLine + index, line)}`).join('\n') ?? '',
  };
}

function describeNearby(nearby: readonly Finding[], capacity: Capacity): string {
  const each = nearby.map((finding) => {
    const { mark } = finding;
    const note = mark ? [`A maintainer marked it ${mark.outcome}.`, quoted(clip(mark.note ?? '', 500))] : [];
    return [describe(finding, Math.floor(capacity.findings / nearby.length)), ...note].join('\n').trim();
  });
  return prompt('verify-nearby', { findings: each.join('\n\n') });
}

const describeProof = ({ reason = '', code = '', output = '' }: Proof, capacity: Capacity) =>
  prompt('verify-proof', {
    reason,
    code: quoted(clip(code, capacity.findings)),
    output: quoted(clip(output, capacity.findings)),
  });

/** Of a large unit, the piece with the cited line: each finding would otherwise pay for all of it again. */
export function focusOn(finding: Finding, unit: Unit, capacity: Capacity): Unit {
  const around = (maxBytes: number) => pack(unit, maxBytes).find((piece) => showsLineOf(piece, finding));
  return around(Math.min(capacity.diff, MAX_VERIFIED_DIFF_BYTES)) ?? pack(unit, capacity.diff)[0] ?? [];
}
