import type { Finding, Verification } from '../domain/finding.ts';
import { type Judgement, type Submission, statusOfFailure } from '../domain/pass.ts';
import { VERIFIER_PASS } from '../domain/receipt.ts';
import { clip, quoted, showPath } from '../domain/text.ts';
import type { Change } from '../evidence/change.ts';
import { checkCitation } from '../evidence/citations.ts';
import { numbered } from '../evidence/diff-rows.ts';
import { prompt } from './prompts.ts';
import type { Session } from './session.ts';
import { type VerificationInput, verificationSchema } from './submissions.ts';

const UNFOUNDED = 'the verifier disagreed, but cited nothing valid';

class VerificationSubmission implements Submission<VerificationInput, Verification> {
  readonly name = 'submit_verification';
  readonly description = 'End the check with your conclusion.';
  readonly schema = verificationSchema;
  private hasHadItsChance = false;

  constructor(private readonly change: Change) {}

  async judge({ outcome, reason, evidence = [] }: VerificationInput): Promise<Judgement<Verification>> {
    const checked = await Promise.all(evidence.map((cited) => checkCitation(this.change, cited)));
    const valid = checked.flatMap((one) => ('citation' in one ? one.citation : []));
    const problems = checked.flatMap((one) => ('problem' in one ? one.problem : []));
    if (!evidence.some(({ quote }) => /[\p{L}\p{N}]/u.test(quote) && quote.trim().length > 2))
      problems.push('no quote shows any code');
    if (outcome !== 'refuted' || problems.length === 0) {
      return { accept: { outcome, reason: await this.change.mask(reason), evidence: valid } };
    }
    if (this.hasHadItsChance) return { accept: { outcome: 'failed', reason: UNFOUNDED, evidence: [] } };
    this.hasHadItsChance = true;
    return {
      reject: `A refutation counts only with citations that match the source: ${problems.join('; ')}. You have one chance to mend it.`,
    };
  }
}

/** One conversation for one finding. Only the status and the verifier's reasoning come back changed. */
export async function verify(finding: Finding, evidence: string, session: Session, change: Change): Promise<Finding> {
  const { severity, title, explanation, path, startLine, endLine, side, frame } = finding;
  const ask = prompt('verify', {
    finding: quoted(
      `${severity}: ${title}\nAt ${showPath(path)}:${startLine}-${endLine} (${side})\n${clip(explanation, 4000)}`,
    ),
    source: frame?.lines.map((line, index) => ` ${numbered(frame.startLine + index, line)}`).join('\n') ?? '',
  });
  const outcome = await session.run(
    { pass: VERIFIER_PASS, system: prompt('verifier'), evidence, ask },
    new VerificationSubmission(change),
  );

  const verification = outcome.result ?? { outcome: 'failed', reason: outcome.failure.reason, evidence: [] };
  const failedAs = outcome.failure ? statusOfFailure(outcome.failure) : 'evidence_invalid';
  const ending =
    verification.outcome === 'failed'
      ? ({ status: failedAs, reason: verification.reason } as const)
      : ({ status: 'completed' } as const);
  await session.record(VERIFIER_PASS, [path], ending, outcome);
  return { ...finding, status: verification.outcome === 'upheld' ? 'verified' : 'unresolved', verification };
}
