// What a repository knows of its defects. A fact names the code that it was judged on, never a branch, and never changes.
import { digest } from '../util/digest.ts';
import type { Finding, Fix, Verification } from './finding.ts';
import type { Revisions } from './revisions.ts';

/** One run of changed lines. It holds digests, so it can be recognised when its commit is gone. */
export interface Footprint {
  path: string;
  /** Each pair of neighbouring base lines that it parts, and all that it removes. They tell its place. */
  gaps: string[];
  added: string[];
}

interface Written {
  id: string;
  /** ISO 8601. */
  at: string;
  /** The same in all the facts of one finding. A key may not be: two runs at once can give out the same. */
  defect: string;
  /** The head's tree. */
  tree?: string;
}

/** A finding as it stood on one version of its lines: reported, followed there, verified or proved. */
export interface FindingFact extends Written, Revisions {
  kind: 'finding';
  finding: Finding;
  /** `own` are the edits on its lines, and `others` those elsewhere that may cause it. */
  cause?: { own: Footprint[]; others: Footprint[] };
  /** In place of `cause`, from releases that named only the files. */
  sources?: string[];
  /** A digest of its file's lines. */
  file?: string;
  /** How many other copies of its lines the change brought. */
  lookAlikes?: number;
  /** How often its file in the base had those lines. */
  copiesInBase?: number;
  /** The keys of the findings that stood beside it. */
  apartFrom?: string[];
  /** The defect that the verifier showed it to be. */
  sameAs?: string;
}

/** Code that a closure rests on. */
export interface Witness {
  path: string;
  quote: string;
  /** Of the whole lines that hold the quote. */
  code?: string;
  /** How often it stood in the head. */
  copies: number;
  /** It was cited as removed, so it counts while there are no more copies. */
  isRemoved?: true;
}

export type ClosureFact = Written & {
  kind: 'closure';
  /** Missing where it counts in `tree` alone. */
  witnesses?: Witness[];
  /** Digests of the code at the finding's lines. Earlier releases kept none: any but the faulty code will do. */
  stood?: string[];
  /** Digests of those of its causes that were gone. */
  gone: string[];
} & ({ reason: 'fixed'; fix: Fix } | { reason: 'refuted'; verification: Verification });

/** The comment that made a mark was deleted. */
export interface Withdrawal {
  kind: 'withdrawal';
  id: string;
  at: string;
  mark: string;
}

export type Fact = FindingFact | ClosureFact | Withdrawal;

type Unnamed<T> = T extends unknown ? Omit<T, 'id'> : never;

/** The id is a digest, so one fact that arrives by two ways counts once. */
export const named = <const T extends Unnamed<Fact>>(fact: T): T & { id: string } => ({
  ...fact,
  id: digest(fact).slice(0, 16),
});

export const distinct = <T extends { id: string }>(facts: Iterable<T>): T[] => [
  ...new Map([...facts].map((fact) => [fact.id, fact])).values(),
];

export const defectOf = ({ key, title }: Finding): string => digest(key, title).slice(0, 16);

/** A finding with all that is known of it. One that needs no model has no facts: its check runs again. */
export interface FindingHistory {
  finding: Finding;
  facts: Fact[];
}
