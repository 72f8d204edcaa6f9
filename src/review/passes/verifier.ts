import type { Finding, Severity, Verification } from '../../domain/finding.ts';
import { BYTES_PER_TOKEN, statusOfFailure } from '../../domain/pass.ts';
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
import { namedCode } from './named-code.ts';
import { describe, showsLineOf } from './open-findings.ts';
import type { PassContext, UnitReading } from './read-unit.ts';
import { SUBMIT_VERIFICATION, type VerificationInput } from './schemas.ts';

const UNFOUNDED = 'the verifier disagreed, but cited nothing valid';

class VerificationSubmission implements Submission<VerificationInput, Verification> {
  readonly name = SUBMIT_VERIFICATION.name;
  readonly description = SUBMIT_VERIFICATION.description;
  readonly schema = SUBMIT_VERIFICATION.schema;
  /** Another that it gave, on valid evidence. */
  severity?: Severity;
  private hasHadItsChance = false;

  constructor(
    private readonly change: Change,
    private readonly reported: Severity,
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
    const severity = outcome === 'upheld' && input.severity !== this.reported ? input.severity : undefined;
    if (problems.length === 0) {
      this.severity = severity;
      return { accept: { ...said, ...(sameAs && { sameAs }), ...(severity && { regradedFrom: this.reported }) } };
    }
    const claimed = outcome === 'refuted' ? 'A refutation' : sameAs ? '`sameAs`' : severity && 'Another severity';
    if (!claimed || (outcome !== 'refuted' && this.hasHadItsChance)) return { accept: said };
    if (this.hasHadItsChance) return { accept: { outcome: 'failed', reason: UNFOUNDED, evidence: [] } };
    this.hasHadItsChance = true;
    return {
      reject: `${claimed} counts only with citations that match the source: ${problems.join('; ')}. You have one chance to mend it.`,
    };
  }
}

/** What the pass that made a finding was shown. */
export type PassView = Pick<UnitReading, 'unit' | 'evidence'> & { pass?: string };

/** One conversation for one finding. Only the status, the severity and the verifier's reasoning come back changed. */
export async function verify(
  finding: Finding,
  { unit, evidence: read, pass }: PassView,
  context: PassContext,
  capacity: Capacity,
  nearby: readonly Finding[],
): Promise<Finding> {
  const { session, background } = context;
  const { investigation } = background;
  const focus = focusOn(finding, unit, capacity);
  // The same model has that pass's briefing in its cache. Any other gets only the part that matters.
  const isShared =
    read &&
    pass &&
    session.isSameModel(pass, VERIFIER_PASS) &&
    !session.shortfall(VERIFIER_PASS, (2 * read.length) / BYTES_PER_TOKEN);
  const evidence = isShared ? read : (await brief(focus, background, capacity)).text;
  const { path, proof } = finding;
  const named = await namedCode(investigation, finding, evidence, capacity.related / 2);
  const ask = [
    prompt('verifier'),
    ...(proof?.outcome === 'reproduced' ? [describeProof(proof, capacity)] : []),
    ...(nearby.length > 0 ? [describeNearby(nearby, capacity)] : []),
    ...(named ? [`## Other code that the finding names\n\n${named}`] : []),
    prompt('verify', describeFinding(finding)),
  ].join('\n\n');
  const submission = new VerificationSubmission(investigation.change, finding.severity, nearby);
  const outcome = await session.run({ pass: VERIFIER_PASS, system: prompt('reviewer'), evidence, ask }, submission);

  const verification = outcome.result ?? { outcome: 'failed', reason: outcome.failure.reason, evidence: [] };
  const failedAs = outcome.failure ? statusOfFailure(outcome.failure) : 'evidence_invalid';
  const ending =
    verification.outcome === 'failed'
      ? ({ status: failedAs, reason: verification.reason } as const)
      : ({ status: 'completed' } as const);
  const smaller =
    outcome.failure?.kind === 'overflow' && (isShared ? capacity : smallerThan(capacity, unitBytes(focus)));
  if (smaller) {
    await session.saveLog(VERIFIER_PASS, [path], ending, outcome);
    return verify(finding, { unit: focus }, context, smaller, nearby);
  }
  await session.record(VERIFIER_PASS, [path], ending, outcome);
  const { severity = finding.severity } = submission;
  const otherwise = finding.severity === 'P3' ? 'unverified' : 'unresolved';
  return { ...finding, severity, status: verification.outcome === 'upheld' ? 'verified' : otherwise, verification };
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
