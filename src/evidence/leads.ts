// Ranks the places outside the diff that a reviewer should see. Matching is by name, so nearness stands in for types.
import { posix } from 'node:path';
import { holds } from '../domain/citation.ts';
import { compareText, groupBy } from '../domain/collections.ts';
import { isSample, isTest, kindOf } from '../domain/paths.ts';
import { escapeRegExp, oneLine, showPath } from '../domain/text.ts';
import type { Hit } from '../git/objects.ts';
import { languageOf } from '../syntax/parser.ts';
import type { Investigation } from './investigation.ts';
import {
  COMMENT_OR_IMPORT,
  isDistinctive,
  isUbiquitous,
  mayDeclare,
  moduleName,
  namesOf,
  searchName,
} from './names.ts';
import { NEAR, nearnessTo } from './nearness.ts';
import type { ChangedSymbol, FileSymbols } from './symbols.ts';
import { linesShownIn, type Part, type Unit } from './units.ts';

export interface Lead {
  kind: 'caller' | 'test' | 'definition' | 'mention';
  /** The symbol or path that led here. */
  subject: string;
  path: string;
  line: number;
  /** Lower is sooner. */
  rank: number;
}

const RANK = {
  removed: 0,
  altered: 1,
  pathMention: 1,
  definition: 2,
  oldDefinition: 4,
  added: 3,
  afterCallers: 2,
  aside: 6,
};
/** Each further lead on one subject waits for the first leads on the others. */
const REPEAT_PENALTY = 3;
/** Past these a lead is listed, and not shown however much room is left. */
const MOST_SHOWN: Record<Lead['kind'], number> = { caller: 8, test: 2, definition: 3, mention: 4 };

export const LISTED_ONLY = 1000;

export function symbolsIn({ files }: Investigation, part: Part): ChangedSymbol[] {
  const symbols = files.get(part.file)?.symbols ?? [];
  if (part.isWhole) return symbols;
  const isShown = (symbol: ChangedSymbol) =>
    part.rows.some(({ mark, line }) => (mark === '-') === (symbol.change === 'removed') && holds(symbol, line));
  return symbols.filter(isShown);
}

export function rankLeads(investigation: Investigation, unit: Unit): Lead[] {
  const isInDiff = linesShownIn(unit);
  const leads = unit.flatMap((part) => {
    const finder = new LeadFinder(investigation, part, isInDiff);
    const calls = investigation.files
      .get(part.file)
      ?.calls.filter(({ line }) => part.isWhole || isInDiff(part.file.path, line));
    return [
      ...symbolsIn(investigation, part).flatMap((symbol) => finder.usesOf(symbol)),
      ...[...groupBy(calls ?? [], ({ name }) => name)].flatMap(([name, each]) => finder.definitionsOf(name, each)),
      ...namesOf(part.file).flatMap((path) => finder.mentionsOf(path)),
    ];
  });
  return leads.sort((a, b) => a.rank - b.rank || compareText(a.path, b.path) || a.line - b.line);
}

const isScaffolding = (path: string) => isTest(path) || isSample(path) || /(^|[/_.])mocks?[_.]/i.test(path);

class LeadFinder {
  private readonly path: string;
  private readonly exports?: Set<string>;
  private readonly nearness: (path: string) => number;

  constructor(
    private readonly investigation: Investigation,
    { file }: Part,
    private readonly isInDiff: (path: string, line: number) => boolean,
  ) {
    this.path = file.path;
    this.exports = investigation.files.get(file)?.outline?.exports;
    this.nearness = nearnessTo(investigation, file);
  }

  usesOf(symbol: ChangedSymbol): Lead[] {
    const name = searchName(symbol);
    const inTest = isTest(this.path);
    if (inTest && (symbol.kind === 'route' || isUbiquitous(name))) return [];
    const isOwnLine = ({ path, line }: Hit) => path === this.path && symbol.change !== 'removed' && holds(symbol, line);
    const hits = this.hitsFor(name).filter((hit) => !isOwnLine(hit));
    // A route is called over HTTP, from any language.
    const inCode = hits.filter(({ path }) => (symbol.kind === 'route' ? languageOf(path) : this.isKin(path)));

    const declares = mayDeclare(name);
    const isAmbiguous = inCode.some(({ text }) => declares.test(text)) || (!isDistinctive(name) && inCode.length > 20);
    const canReach = this.reachOf(symbol, isAmbiguous);
    // Overloads and other implementations come after the calls.
    const uses = inCode
      .filter(({ path }) => canReach(path))
      .sort((a, b) => Number(declares.test(a.text)) - Number(declares.test(b.text)));
    const byKind = groupBy(uses, ({ path }) => isScaffolding(path));

    const isMeant = ({ text }: Hit) => isDistinctive(name) || text.includes(moduleName(this.path));
    const inSettings = hits.filter(
      (hit) => !inTest && !languageOf(hit.path) && kindOf(hit.path) !== 'prose' && isMeant(hit),
    );
    const subject = `\`${oneLine(symbol.name)}\``;
    const rank = RANK[symbol.change] + (inTest ? RANK.aside : 0);
    return [
      ...this.ranked('caller', subject, rank, byKind.get(false) ?? []),
      ...this.ranked('test', subject, rank + RANK.afterCallers, byKind.get(true) ?? []),
      ...this.ranked('mention', subject, rank + RANK.afterCallers, inSettings),
    ];
  }

  /** Which files can mean this symbol when they spell its name. */
  private reachOf({ name, kind, owner, change }: ChangedSymbol, isAmbiguous: boolean): (path: string) => boolean {
    if (kind === 'route') return () => true;
    if (languageOf(this.path)?.isPackagePrivate?.(name))
      return (path) => posix.dirname(path) === posix.dirname(this.path);
    const isLocal = owner !== undefined && owner.kind !== 'type';
    const isUnexported = !owner && kind !== 'method' && change !== 'removed' && this.exports?.has(name) === false;
    const isModule = this.exports !== undefined && this.exports.size > 0;
    const least =
      isUbiquitous(name) || isTest(this.path) || (isUnexported && isModule)
        ? NEAR.linkedByImport
        : isLocal || isAmbiguous
          ? NEAR.sameFolder
          : 0;
    return (path) => this.nearness(path) >= least;
  }

  definitionsOf(name: string, calls: FileSymbols['calls']): Lead[] {
    if (isUbiquitous(name)) return [];
    const declares = mayDeclare(name);
    const isReachable = (path: string) => this.isKin(path) && (!isScaffolding(path) || isScaffolding(this.path));
    const all = this.hitsFor(name).filter(({ path, text }) => isReachable(path) && declares.test(text));
    const nearest = all.reduce((best, { path }) => Math.max(best, Math.floor(this.nearness(path))), 0);

    // A far match for `a.name()` is more often a namesake of some library's method than the method itself.
    const isAdded = calls.some((call) => call.isAdded);
    const isDoubtful =
      nearest < NEAR.sameFolder && (all.length > 2 || !isAdded || calls.every((call) => call.isQualified));
    if (isDoubtful && (all.length > 1 || !isDistinctive(name) || !isAdded || isTest(this.path))) return [];
    const rank = (isAdded ? RANK.definition : RANK.oldDefinition) + (isDoubtful || isTest(this.path) ? RANK.aside : 0);
    return this.ranked(
      'definition',
      name,
      rank,
      all.filter(({ path }) => this.nearness(path) >= nearest),
    );
  }

  mentionsOf(path: string): Lead[] {
    const { head } = this.investigation.change;
    const name = posix.basename(path);
    const isShared = head.pathsNamed(name).some((other) => other !== path);
    const withFolder = path.split('/').slice(-2).join('/');
    const whole = new RegExp(`(?<![\\w.-])${escapeRegExp(name)}(?![\\w-]|\\.\\w)`);
    const isMeant = (hit: Hit) =>
      !isShared || hit.text.includes(withFolder) || posix.dirname(hit.path) === posix.dirname(path);
    const hits = this.investigation.index
      .hits(name)
      .filter((hit) => hit.path !== path && whole.test(hit.text) && isMeant(hit));

    // Code that names a data file usually reads it. Code that names other code is found through its symbols.
    const telling = hits.filter((hit) => (languageOf(hit.path) ? !languageOf(path) : kindOf(hit.path) !== 'prose'));
    const outdated = head.hasFile(path) ? [] : hits.filter((hit) => kindOf(hit.path) === 'prose');
    const isAside = kindOf(path) === 'prose' || isTest(path);
    return [
      ...this.ranked('mention', showPath(path), RANK.pathMention + (isAside ? RANK.aside : 0), telling),
      ...this.ranked('mention', showPath(path), RANK.pathMention + RANK.aside, outdated),
    ];
  }

  private hitsFor(name: string): Hit[] {
    return this.investigation.index.hits(name).filter(({ text }) => !COMMENT_OR_IMPORT.test(text));
  }

  private isKin(path: string): boolean {
    return languageOf(path)?.family === languageOf(this.path)?.family;
  }

  /** Nearest first, and one from each file before a second from any. */
  private ranked(kind: Lead['kind'], subject: string, rank: number, hits: Hit[]): Lead[] {
    const unseen = hits.filter(({ path, line }) => !this.isInDiff(path, line));
    return [...groupBy(unseen, ({ path }) => path)]
      .sort(([a], [b]) => this.nearness(b) - this.nearness(a))
      .flatMap(([, inFile]) => inFile.map((hit, turn) => ({ hit, turn })))
      .sort((a, b) => a.turn - b.turn)
      .map(({ hit: { path, line } }, order) => {
        return {
          kind,
          subject,
          path,
          line,
          rank: order < MOST_SHOWN[kind] ? rank + order * REPEAT_PENALTY : LISTED_ONLY,
        };
      });
  }
}
