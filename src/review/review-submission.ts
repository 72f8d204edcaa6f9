import { linesIn } from '../domain/citation.ts';
import { type Claim, frameAround, isSameDefect, isSerious, soundsAlike } from '../domain/finding.ts';
import type { Judgement, Submission } from '../domain/pass.ts';
import { oneLine } from '../domain/text.ts';
import { type Change, maskFor } from '../evidence/change.ts';
import { checkCitation } from '../evidence/citations.ts';
import { MASK } from '../secrets/mask.ts';
import { type ReviewInput, reviewSchema } from './submissions.ts';

type Reported = ReviewInput['findings'][number];
export type Unfounded = Claim & { problem: string };

/** Judges what a general pass or a lens submits. Its findings outlive the pass, however that ends. */
export class ReviewSubmission implements Submission<ReviewInput, string> {
  readonly name = 'submit_review';
  readonly description = 'End the review with every finding, or with none.';
  readonly schema = reviewSchema;

  valid: Claim[] = [];
  unfounded: Unfounded[] = [];
  /** A citation stayed wrong, or a P0 or P1 was dropped and not mended. */
  isInvalid = false;
  private hasHadItsChance = false;

  constructor(
    private readonly change: Change,
    private readonly pass: string,
    private readonly mustInvestigate: boolean,
  ) {}

  async judge({ summary, findings }: ReviewInput, toolsRead: ReadonlySet<string>): Promise<Judgement<string>> {
    if (this.mustInvestigate && !toolsRead.has('read_file') && !toolsRead.has('grep')) {
      return {
        reject:
          'Not accepted: no investigation stands behind it. Use read_file or grep to see how the files under "Not investigated" are used, then submit again.',
      };
    }
    const checked = await Promise.all(findings.map((finding) => this.check(finding)));
    const valid = checked.filter((claim) => !isUnfounded(claim));
    const wrong = checked.filter(isUnfounded);
    const withdrawn = this.withdrawn(checked);

    // A valid finding stays even where the second submission forgets it. Only the verifier can remove one.
    this.valid = [...valid, ...this.valid.filter((earlier) => !valid.some((claim) => isSameDefect(claim, earlier)))];
    this.unfounded = [...wrong, ...withdrawn];
    this.isInvalid = wrong.length > 0 || withdrawn.some(isSerious);
    if (wrong.length === 0 || this.hasHadItsChance) return { accept: await maskFor(this.change, summary) };

    this.hasHadItsChance = true;
    const problems = wrong.map(({ title, problem }) => `- "${title}": ${problem}`);
    return {
      reject: [
        'Some citations do not match the source. Mend them and send the whole review again. You have one chance.',
        ...problems,
      ].join('\n'),
    };
  }

  /** Earlier unfounded findings that nothing in the new submission stands for. */
  private withdrawn(resubmitted: Claim[]): Unfounded[] {
    const fresh = new Set(resubmitted.filter((claim) => !this.valid.some((earlier) => isSameDefect(claim, earlier))));
    const takes = (isHeir: (claim: Claim) => boolean) => {
      const heir = [...fresh].find(isHeir);
      return heir !== undefined && fresh.delete(heir);
    };
    return this.unfounded
      .filter((earlier) => !takes((claim) => soundsAlike(claim, earlier)))
      .filter((earlier) => !takes((claim) => claim.severity <= earlier.severity));
  }

  private async check({ suggestion, ...reported }: Reported): Promise<Claim | Unfounded> {
    const mask = (text: string) => maskFor(this.change, text);
    const wording = {
      pass: this.pass,
      title: oneLine(await mask(reported.title)),
      explanation: await mask(reported.explanation),
    };
    const checked = await checkCitation(this.change, reported);
    if ('problem' in checked)
      return { ...reported, ...wording, quote: await mask(reported.quote), problem: checked.problem };

    const { citation, lines, sameSpan } = checked;
    const replacement = (await mask(suggestion ?? '')).replace(/\r?\n$/, '');
    const isNew = replacement.trim() !== '' && replacement !== linesIn(lines, citation).join('\n');
    // Applied, a mask would overwrite the real value, and a misplaced range the wrong lines.
    const isUsable = isNew && sameSpan && citation.side === 'head' && !replacement.includes(MASK);
    return {
      ...reported,
      ...wording,
      ...citation,
      frame: frameAround(lines, citation),
      ...(isUsable && { suggestion: replacement }),
    };
  }
}

const isUnfounded = (claim: Claim | Unfounded): claim is Unfounded => 'problem' in claim;
