// Turns the bugs that a project shipped, and then owned up to, into frozen cases.
import { inBatches } from '../../domain/batches.ts';
import { type Case, type Mined, nameCase, type SkippedLink } from '../../domain/case.ts';
import { unique } from '../../domain/collections.ts';
import { CannotRun } from '../../domain/errors.ts';
import { clip, count, oneLine } from '../../domain/text.ts';
import type { Forge } from '../../forge/forge.ts';
import { type Ends, sizesOfEach } from '../../git/bulk-diff.ts';
import { fetchMissingObjects, promisorOf, shallowEdge } from '../../git/fetch.ts';
import { commitsHeld } from '../../git/keep.ts';
import { readLog, remoteAddresses } from '../../git/log.ts';
import { maskText } from '../../secrets/mask.ts';
import { type Archive, frozenCases } from '../freeze.ts';
import { chooseControls, type Measured, presumedClean } from './controls.ts';
import { Graph, type Proposed } from './graph.ts';
import { Landings } from './landings.ts';
import { type History, linksIn, type Statement } from './links.ts';
import { locateAll } from './locations.ts';
import { Pulls } from './pulls.ts';
import { ownProjects, referencesIn } from './references.ts';

/** Within the hourly allowance of any GitHub token. */
const USUAL_PULLS = 500;
const MOST_COMMITS_IN_A_PULL = 250;

export interface MineRequest {
  /** The commits whose history is read. Controls come from the first one's. */
  tips: [string, ...string[]];
  forge?: Pick<Forge, 'pull'>;
  /** How many descriptions to read, newest first. Each is one request. */
  mostPulls?: number;
  report?(stage: string): void;
}

export async function mine(archive: Archive, request: MineRequest): Promise<Mined> {
  const { repository, objects, store } = archive;
  const { tips, report = () => {} } = request;
  const history = await readHistory(archive, request);
  const { graph } = history;
  report(`Reading ${count(graph.commits.length, 'commit message')}`);
  const described = await descriptionsIn(history, request.mostPulls ?? USUAL_PULLS);
  const messages = graph.commits.map((fix) => ({ text: fix.message, fix, before: fix.parents[0] }));
  const statements = [...messages, ...described.statements];
  const { links, skipped } = await linksIn(statements, history);

  const promisor = await promisorOf(repository);
  const fetched = async (all: Ends[]) => {
    const trees = unique(all.flat()).map((id) => `${id}^{tree}`);
    if (promisor) for (const some of inBatches(trees, 500)) await fetchMissingObjects(repository, promisor, some);
    return all;
  };
  const endsOf = ({ base, head }: Proposed): Ends => [base ?? repository.emptyTree, head.id];
  const measure = async (changes: Proposed[]): Promise<Measured[]> => {
    const sizes = await sizesOfEach(objects, await fetched(changes.map(endsOf)));
    return changes.map((change, index) => ({ ...change, size: sizes[index] ?? { lines: 0, paths: [] } }));
  };

  report(`Locating ${count(links.length, 'regression')}, and choosing controls`);
  const offenders = await measure([
    ...new Map(links.map(({ offender }) => [endsOf(offender).join(), offender])).values(),
  ]);
  const sizes = new Map(offenders.map((one) => [endsOf(one).join(), one.size]));
  const pairs = links.map(({ offender, before, fix }) => ({
    offence: endsOf(offender),
    fix: [before, fix.id] as const,
  }));
  await fetched(pairs.map(({ fix }) => fix));
  const clean = presumedClean(history, tips[0], statements, links);
  const [located, controls] = await Promise.all([
    locateAll(objects, pairs),
    chooseControls(offenders, clean, (commit) => graph.positionOf(commit), measure),
  ]);

  const caseOf = async (kind: Case['kind'], change: Proposed, about: string, title: string) => ({
    ...nameCase(change.head.id, about),
    kind,
    origin: 'history' as const,
    base: endsOf(change)[0],
    title: await plain(title),
    locations: [],
  });
  const cases: Case[] = [];
  for (const [index, { fix, offender, declared }] of links.entries()) {
    const size = sizes.get(endsOf(offender).join());
    if (!size?.paths.length) skipped.push({ fix: fix.id, named: offender.landed.id, reason: 'it changes no file' });
    else {
      const more = { fix: fix.id, declared: await plain(declared), changedLines: size.lines, ...located[index] };
      cases.push({ ...(await caseOf('regression', offender, fix.id, fix.subject)), ...more });
    }
  }
  for (const control of controls)
    cases.push({
      ...(await caseOf('control', control, 'control', control.head.subject)),
      changedLines: control.size.lines,
    });

  // A frozen case stays, except a control that this history no longer presumes clean.
  const stillClean = new Set(clean.map(({ head }) => head.id));
  const accused = new Set(links.flatMap(({ offender }) => offender.members.map(({ id }) => id)));
  const stale = (await store.learning.cases()).filter(
    ({ kind, head }) => kind === 'control' && (accused.has(head) || (graph.get(head) && !stillClean.has(head))),
  );
  await store.learning.removeCases(stale.map(({ id }) => id));
  await store.learning.saveCases(cases);
  return {
    commits: graph.commits.length,
    cases: (await frozenCases(archive)).filter(({ kind }) => kind !== 'failed_review'),
    skipped: await Promise.all(
      [...skipped, ...described.skipped].map(async (one) => ({ ...one, named: one.named && (await plain(one.named)) })),
    ),
  };
}

const plain = async (text: string) => clip(oneLine(await maskText(text)), 200);

async function readHistory({ repository, objects }: Archive, { tips, forge }: MineRequest): Promise<History> {
  const [commits, remotes] = await Promise.all([readLog(repository, tips), remoteAddresses(repository)]);
  const graph = new Graph(commits);
  const cited = commits
    .flatMap(({ message }) => referencesIn(message))
    .flatMap((reference) => (reference.type === 'pull' && reference.project) || []);
  const isOwn = ownProjects(remotes, cited);
  const landings = new Landings(graph, isOwn);
  const ownCommits = async (head: string) =>
    (await commitsHeld(objects, [head])).has(head) ? readLog(repository, [head], MOST_COMMITS_IN_A_PULL) : [];
  const pulls = forge && new Pulls(forge, graph, landings, ownCommits);
  return { graph, landings, isOwn, edge: new Set(shallowEdge(repository)), pulls };
}

async function descriptionsIn({ pulls, landings }: History, most: number) {
  const found = { statements: [] as Statement[], skipped: [] as SkippedLink[] };
  if (!pulls) return found;
  const numbers = landings.numbers.slice(0, most);
  const answers = await Promise.all(numbers.map(pulls.get));
  if (answers.length > 0 && answers.every((answer) => typeof answer === 'string')) throw new CannotRun(answers[0]);
  for (const [index, pull] of answers.entries()) {
    const [marked] = landings.changesOf(numbers[index] ?? 0);
    if (typeof pull === 'string') {
      found.skipped.push({ fix: marked?.landed.id ?? '', reason: pull });
      continue;
    }
    const { landed, base } = (await pulls.landingOf(pull)) ?? marked ?? {};
    const before = landed && landed.parents.length > 1 ? landed.parents[0] : base;
    if (landed) found.statements.push({ text: `${pull.title}\n\n${pull.description}`, fix: landed, before });
  }
  return found;
}
