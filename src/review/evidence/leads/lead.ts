import { isSample, isTest } from '../../../domain/paths.ts';
import type { Hit } from '../../../infra/git/objects.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { groupBy } from '../../../util/collections.ts';
import type { ChangedFile } from '../change.ts';
import type { Investigation } from '../investigation.ts';

/** A place outside the diff that a reviewer should see. */
export interface Lead {
  kind: 'caller' | 'test' | 'definition' | 'mention' | 'dependent';
  /** The symbol or path that led here. */
  subject: string;
  path: string;
  line: number;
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
  added: 3,
  oldDefinition: 4,
  /** These two are added to another rank. */
  afterCallers: 2,
  aside: 6,
  /** Named among the cuts, and not shown however much room is left. */
  listedOnly: 1000,
};

/** Each further lead on one subject waits for the first leads on the others. Any one caller may be the one that breaks. */
const REPEAT_PENALTY: Record<Lead['kind'], number> = { dependent: 3, caller: 1, test: 3, definition: 3, mention: 3 };
const MAX_SHOWN: Record<Lead['kind'], number> = { dependent: 8, caller: 8, test: 2, definition: 3, mention: 4 };

export const isScaffolding = (path: string): boolean =>
  isTest(path) || isSample(path) || /(^|[/_.])mocks?[_.]/i.test(path);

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
      const rank = order < MAX_SHOWN[kind] ? first.rank + order * REPEAT_PENALTY[kind] : RANK.listedOnly;
      if (line !== undefined) leads.push({ kind, subject, path, line, rank });
    }
  }
  return leads;
}
