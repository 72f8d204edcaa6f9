import type { Citation } from './citation.ts';
import { extensionOf } from './paths.ts';

export const PROOF_LANGUAGES = ['python', 'rust', 'javascript', 'typescript', 'go', 'c', 'cpp', 'java'] as const;
export type ProofLanguage = (typeof PROOF_LANGUAGES)[number];

export const MAX_PROGRAM_CHARACTERS = 20_000;

/** One file that fails an assertion where a defect is, and exits 0 where it is not. */
export interface Program {
  language: ProofLanguage;
  code: string;
}

export interface Proof extends Partial<Program> {
  /** `error`: the program broke for a reason of its own. `unavailable`: none was written, or it was not run. */
  outcome: 'reproduced' | 'not_reproduced' | 'error' | 'unavailable';
  /** Masked and cut. The head's, unless the merge base or a setup is at fault. */
  output?: string;
  reason?: string;
  /** The trees of the merge base and the head that it ran on. The outcome says nothing of any others. */
  trees?: string;
}

export interface ProvedFinding extends Omit<Citation, 'quote'>, Record<'id' | 'key' | 'severity' | 'title', string> {
  proof: Proof;
}

/** What came of running a receipt's programs. */
export interface ProofReport extends Record<'receipt' | 'mergeBase' | 'head', string> {
  findings: ProvedFinding[];
}

const EXTENSIONS: Record<ProofLanguage, string[]> = {
  python: ['py'],
  rust: ['rs'],
  javascript: ['js', 'jsx', 'mjs', 'cjs'],
  typescript: ['ts', 'tsx', 'mts', 'cts'],
  go: ['go'],
  c: ['c', 'h'],
  cpp: ['cc', 'cpp', 'cxx', 'hh', 'hpp', 'hxx'],
  java: ['java'],
};

export const proofLanguageOf = (path: string): ProofLanguage | undefined =>
  PROOF_LANGUAGES.find((language) => EXTENSIONS[language].includes(extensionOf(path)));

const FAMILIES: Partial<Record<ProofLanguage, ProofLanguage>> = { typescript: 'javascript', cpp: 'c' };

/** The languages of one family import each other, and share a toolchain. */
export function proofFamilyOf(path: string): ProofLanguage | undefined {
  const language = proofLanguageOf(path);
  return language && (FAMILIES[language] ?? language);
}

export const canImport = (language: ProofLanguage, path: string): boolean =>
  (FAMILIES[language] ?? language) === proofFamilyOf(path);

export const programOf = ({ language, code }: Partial<Program> = {}): Program | undefined =>
  language && code ? { language, code } : undefined;

export const unavailable = (reason: string, program?: Program): Proof => ({
  outcome: 'unavailable',
  ...program,
  reason,
});

export const treesOf = ({ baseTree, headTree }: Record<'baseTree' | 'headTree', string>): string =>
  `${baseTree}..${headTree}`;

/** What still holds of an earlier review's proof: on other code, only its program. */
export const carriedTo = (trees: string, proof: Proof): Proof =>
  proof.trees === undefined || proof.trees === trees
    ? proof
    : unavailable('The program has not been run on this revision.', programOf(proof));

/** `raised`: inside the project's code. `broken`: it was not built, failed to import, was stopped, or crashed by itself. */
export type ProgramEnding = 'passed' | 'assertion' | 'raised' | 'broken';

export interface ProofRun {
  ending: ProgramEnding;
  /** Whether the cited code ran. */
  exercised: boolean;
  output: string;
  /** The rest of a sentence about a `broken` program. */
  trouble?: string;
}

export interface ProofRuns {
  head: ProofRun;
  /** Missing where the cited code is new and the program cannot do without it. */
  base?: ProofRun;
  /** The merge base lacks the cited code. */
  isNew: boolean;
  /** The program fails whatever the code does. */
  alwaysFails: boolean;
}

export const showsFailure = ({ ending }: ProofRun): boolean => ending === 'assertion' || ending === 'raised';

export function outcomeOfRuns({ head, base, isNew, alwaysFails }: ProofRuns): Proof {
  const ended = (outcome: Proof['outcome'], reason: string, { output } = head) => ({ outcome, reason, output });
  const troubleOf = ({ trouble }: ProofRun) => trouble ?? 'failed on an import or in its own code, and on no assertion';
  if (head.ending === 'passed') return ended('not_reproduced', 'The program passes at the head.');
  if (head.ending === 'broken') return ended('error', `At the head the program ${troubleOf(head)}.`);
  if (base && showsFailure(base)) return ended('not_reproduced', 'The program fails at the merge base too.');
  if (base?.ending === 'broken' && !isNew)
    return ended('error', `At the merge base the program ${troubleOf(base)}.`, base);
  // A call with a changed signature fails before it enters the function.
  if (!head.exercised && !(base?.exercised && !isNew))
    return ended('not_reproduced', 'The program fails without running the cited code.');

  const failure = head.ending === 'assertion' ? 'fails an assertion' : 'raises inside the reviewed code';
  if (base?.ending === 'passed')
    return ended('reproduced', `The program ${failure} at the head, and passes at the merge base.`);
  if (alwaysFails && head.ending === 'assertion')
    return ended('not_reproduced', 'The program fails whatever the cited code does.');
  return ended('reproduced', `The program runs the new code and ${failure}.`);
}
