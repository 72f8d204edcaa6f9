// Turns the bugs that a project shipped, and then owned up to, into frozen cases.

import { type Case, isInferred, isLocated, type Mined, nameCase, withTwins } from '../../domain/case.ts';
import { ownProjects } from '../../infra/forge/citations.ts';
import { type Ends, sizesOfEach } from '../../infra/git/bulk-diff.ts';
import { commitsHeld } from '../../infra/git/keep.ts';
import { readLog, remoteAddresses } from '../../infra/git/log.ts';
import { fetchMissingObjects, promisorOf, shallowEdge } from '../../infra/git/remote/fetch.ts';
import { maskText } from '../../secrets/mask.ts';
import { inBatches } from '../../util/batches.ts';
import { unique } from '../../util/collections.ts';
import { clip, count, oneLine } from '../../util/text.ts';
import { frozenCases } from '../cases/freeze.ts';
import { standTogether } from '../cases/twins.ts';
import type { OpenRepository } from '../open-repository.ts';
import { chooseControls, type Measured, presumedClean } from './controls.ts';
import { Graph, type Proposed } from './graph.ts';
import { inferLinks } from './infer.ts';
import { Landings } from './landings.ts';
import { linksIn } from './links.ts';
import { locateAll } from './locations.ts';
import { descriptionsIn, type History, type PullSource, Pulls } from './pulls.ts';
import { referencesIn } from './references.ts';

/** Within the hourly allowance of a forge's token. */
const USUAL_PULLS = 500;
const MAX_COMMITS_IN_A_PULL = 250;
/** So that mining ends within a minute. The count gives the same cases everywhere, and the time is for slow machines. */
const USUAL_INFERENCE = { fixes: 600, seconds: 30 };

export interface MineRequest {
  /** The commits whose history is read. */
  tips: string[];
  forge?: PullSource;
  /** How many descriptions to read, newest first. Each is one request. */
  maxPulls?: number;
  /** How many fixes and reverts to trace, newest first, however long it takes. */
  maxFixes?: number;
  signal?: AbortSignal;
  /** Asks a model about the inferred links. */
  confirm?(cases: Case[]): Promise<Mined['confirming']>;
  report?(stage: string): void;
}

export async function mine(opened: OpenRepository, request: MineRequest): Promise<Mined> {
  const { repository, objects, store } = opened;
  const { tips, report = () => {} } = request;
  let deadline = performance.now() + USUAL_INFERENCE.seconds * 1000;
  const history = await readHistory(opened, request);
  const { graph } = history;
  report(`Reading ${count(graph.commits.length, 'commit message')}`);
  const askedAt = performance.now();
  const described = await descriptionsIn(history, request.maxPulls ?? USUAL_PULLS);
  // A slow forge takes no time from tracing.
  deadline += performance.now() - askedAt;
  const messages = graph.commits.map((fix) => ({ text: fix.message, fix, before: fix.parents[0] }));
  const statements = [...messages, ...described.statements];
  const { links: declared, skipped } = await linksIn(statements, history);

  report('Tracing the fixes that name no offender');
  if (await promisorOf(repository))
    report('This clone is partial, so most fixes cannot be traced. For those, clone without --filter');
  const named = new Set([...declared.map(({ fix }) => fix.id), ...skipped.map(({ fix }) => fix)]);
  const limits =
    request.maxFixes === undefined ? { fixes: USUAL_INFERENCE.fixes, deadline } : { fixes: request.maxFixes };
  const inferred = await inferLinks(objects, graph, named, { ...limits, signal: request.signal });
  const { inference } = inferred;
  const links = [...declared, ...inferred.links];

  report(`Locating ${count(links.length, 'regression')}, and choosing controls`);
  const endsOf = ({ base, head }: Proposed): Ends => [base ?? repository.emptyTree, head.id];
  const measure = await measurerFor(opened);
  const sizes = await measure(
    links.flatMap(({ offender, before, fix }): Ends[] => [endsOf(offender), [before, fix.id]]),
  );
  const usable = links.flatMap((link, index) => {
    const [size, sizeOfFix] = [sizes[2 * index], sizes[2 * index + 1]];
    if (size?.paths.length && sizeOfFix) return { ...link, offender: { ...link.offender, size } };
    const reason = size && sizeOfFix ? 'it changes no file' : 'this clone lacks files of the change or its fix';
    skipped.push({ fix: link.fix.id, named: link.offender.landed.id, reason });
    return [];
  });
  const offenders = [...new Map(usable.map(({ offender }) => [offender.head, offender])).values()];
  const frozen = (await frozenCases(opened)).flatMap(withTwins);
  const clean = presumedClean(history, tips, statements, [
    ...inferred.suspects,
    ...links.flatMap(({ fix, offender }) => [fix, ...offender.members]),
    ...frozen.filter(({ kind }) => kind === 'regression').flatMap(({ head }) => graph.get(head) ?? []),
  ]);
  const unplaced = usable.filter(({ expected }) => !expected);
  const [located, controls] = await Promise.all([
    locateAll(
      objects,
      unplaced.map(({ offender, before, fix }) => ({ offence: endsOf(offender), fix: [before, fix.id] })),
    ),
    chooseControls(graph, offenders, clean, (changes) => measure(changes.map(endsOf))),
  ]);

  const caseOf = async (kind: Case['kind'], change: Measured, about: string, title: string): Promise<Case> => ({
    ...nameCase(change.head.id, about),
    kind,
    origin: 'history',
    base: endsOf(change)[0],
    title: await plain(title),
    changedLines: change.size.lines,
    locations: [],
  });
  const made = await Promise.all([
    ...usable.map(async ({ fix, offender, link, declared, expected }) => ({
      ...(await caseOf('regression', offender, fix.id, fix.subject)),
      ...{ fix: fix.id, link, declared: declared && (await plain(declared)) },
      ...(expected ?? located[unplaced.findIndex((one) => one.offender === offender)]),
    })),
    ...controls.map((control) => caseOf('control', control, 'control', control.head.subject)),
  ]);
  const isGuess = (one: Case) => isInferred(one) && !isLocated(one);
  const cases = made.filter((one) => !isGuess(one));
  for (const { fix = '' } of made.filter(isGuess)) inference.leftOut.push({ fix, reason: 'its fault has no location' });

  // A frozen case stays, except a control that this history no longer presumes clean.
  const stillClean = new Set(clean.map(({ head }) => head.id));
  const stale = frozen.filter(({ kind, head }) => kind === 'control' && graph.get(head) && !stillClean.has(head));
  // A fix that was amended or squashed comes back under another id.
  const rewritten = frozen.filter(({ fix }) => fix && !graph.get(fix));
  const replaced = rewritten.filter((old) => cases.some((one) => isSameRegression(old, one)));
  const byId = new Map(frozen.map((one) => [one.id, one]));
  await store.learning.removeCases([...stale, ...replaced].map(({ id }) => id));
  await store.learning.saveCases(
    cases.map((one) => {
      const { bug, split, confirmation } =
        byId.get(one.id) ?? replaced.find((old) => isSameRegression(old, one)) ?? one;
      return { ...one, bug, split, confirmation };
    }),
  );
  for (const one of skipped) one.named &&= await plain(one.named);
  const confirming = await request.confirm?.(await frozenCases(opened));
  return {
    commits: graph.commits.length,
    cases: (await frozenCases(opened)).filter(({ kind }) => kind !== 'failed_review'),
    skipped: [...skipped, ...described.skipped],
    inference,
    confirming,
  };
}

const isSameRegression = (old: Case, one: Case) =>
  one.kind === old.kind && one.head === old.head && (isLocated(old) ? standTogether(old, one) : !isLocated(one));

/** A partial clone fetches what it measures, which is all that mining reads. */
async function measurerFor({ repository, objects }: OpenRepository) {
  const promisor = await promisorOf(repository);
  return async (pairs: Ends[]) => {
    const commits = unique(pairs.flat());
    if (promisor) for (const some of inBatches(commits, 500)) await fetchMissingObjects(repository, promisor, some);
    return sizesOfEach(objects, pairs);
  };
}

const plain = async (text: string) => clip(oneLine(await maskText(text)), 200);

async function readHistory({ repository, objects }: OpenRepository, { tips, forge }: MineRequest): Promise<History> {
  const [commits, remotes] = await Promise.all([readLog(repository, tips), remoteAddresses(repository)]);
  const graph = new Graph(commits);
  const cited = commits
    .flatMap(({ message }) => (message.includes('/') ? referencesIn(message) : []))
    .flatMap((reference) => (reference.type === 'pull' && reference.project) || []);
  const isOwn = ownProjects(remotes, cited);
  const landings = new Landings(graph, isOwn);
  const ownCommits = async (head: string) =>
    (await commitsHeld(objects, [head])).has(head) ? readLog(repository, [head], MAX_COMMITS_IN_A_PULL) : [];
  const pulls = forge && new Pulls(forge, graph, landings, ownCommits);
  return { graph, landings, isOwn, edge: new Set(shallowEdge(repository)), pulls };
}
