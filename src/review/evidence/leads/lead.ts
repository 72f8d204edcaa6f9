import { isSample, isTestSide } from '../../../domain/paths.ts';
import type { Hit } from '../../../infra/git/objects.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { groupBy } from '../../../util/collections.ts';
import type { ChangedFile } from '../change.ts';
import type { Investigation } from '../investigation.ts';

/** A place outside the diff that a reviewer should see. */
export interface Lead {
  /** `dropped` is the definition of what a removed line called, and `rest` is a line of an altered function. */
  kind:
    | 'caller'
    | 'test'
    | 'definition'
    | 'dropped'
    | 'override'
    | 'writer'
    | 'reader'
    | 'mention'
    | 'dependent'
    | 'rest'
    | 'condition';
  /** The symbol or path that led here. */
  subject: string;
  path: string;
  line: number;
  /** Set where the place is in the base alone. */
  side?: 'base';
  /** Lower is sooner. */
  rank: number;
}

/** The changed file that leads start from. */
export interface LeadOrigin {
  investigation: Investigation;
  file: ChangedFile;
  nearness(path: string): number;
  isInDiff(path: string, line: number): boolean;
  hits(name: string): Hit[];
  /** The hits that look like imports. */
  importsOf(name: string): Hit[];
}

export const RANK = {
  dependent: -3,
  removed: 0,
  altered: 1,
  pathMention: 1,
  definition: 2,
  state: 1,
  override: 2,
  added: 3,
  /** With a little more for each line between the call and an edit. */
  oldDefinition: 3,
  /** Of a function whose signature and exits are as they were. */
  alteredWithin: 2,
  editMention: 4,
  /** These two are added to another rank. */
  afterCallers: 2,
  aside: 6,
  /** Named among the cuts, and not shown however much room is left. */
  listedOnly: 1000,
};

/** Each further lead on one subject waits for the first leads on the others. Any one caller may be the one that breaks. */
const REPEAT_PENALTY: Partial<Record<Lead['kind'], number>> = { caller: 1, reader: 1, writer: 1.5, override: 2 };
const MAX_SHOWN: Partial<Record<Lead['kind'], number>> = { caller: 8, reader: 6, writer: 4, mention: 4, test: 2 };

export const isScaffolding = (path: string): boolean =>
  isTestSide(path) || isSample(path) || /(^|[/_.])mocks?[_.]/i.test(path);

export const isDocumentation = (path: string): boolean => /^docs?([_-]\w+)?\//.test(path);

export const isHeader = (path: string): boolean => /\.h(h|pp|xx)?$/.test(path);

export const areKin = (a: string, b: string): boolean => languageOf(a)?.family === languageOf(b)?.family;

/** Nearest first, and one from each file before a second from any. */
export function ranked({ nearness, isInDiff }: LeadOrigin, first: Omit<Lead, 'path' | 'line'>, hits: Hit[]): Lead[] {
  const { kind, subject } = first;
  const unseen = hits.filter(({ path, line }) => !isInDiff(path, line));
  const files = [...groupBy(unseen, ({ path }) => path)].sort(([a], [b]) => nearness(b) - nearness(a));
  const leads: Lead[] = [];
  for (let turn = 0; leads.length < unseen.length; turn++) {
    for (const [path, inFile] of files) {
      const [line, order] = [inFile[turn]?.line, leads.length];
      const rank = order < (MAX_SHOWN[kind] ?? 3) ? first.rank + order * (REPEAT_PENALTY[kind] ?? 3) : RANK.listedOnly;
      if (line !== undefined) leads.push({ kind, subject, path, line, rank });
    }
  }
  return leads;
}
