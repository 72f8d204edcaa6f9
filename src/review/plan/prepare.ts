// Opens the files that this run needs, and no others: a push to a huge change costs what the push does.
import { channel } from 'node:diagnostics_channel';
import { posix } from 'node:path';
import { type Claim, type Finding, identify } from '../../domain/finding.ts';
import type { GuardFindings } from '../../domain/signal.ts';
import type { FileRecord } from '../../domain/state.ts';
import { changedLines } from '../evidence/change.ts';
import { runStaticChecks } from '../evidence/checks/index.ts';
import { wordsIn } from '../evidence/contact.ts';
import { unreadRecord } from '../evidence/coverage.ts';
import { startOnHistory } from '../evidence/history-hints.ts';
import { type Investigation, investigate, lockPartsOf, partsOf } from '../evidence/investigation.ts';
import type { ListedFile } from '../evidence/listing.ts';
import { analyseMovement, contactsOf, type Movement, movedOutside } from '../evidence/movement.ts';
import { moduleName } from '../evidence/names.ts';
import { type Part, spanIn } from '../evidence/units.ts';
import { sourcesOf } from '../findings/resolve.ts';
import { startGuard } from './guard-claims.ts';
import type { Plan } from './plan.ts';
import { listMoved } from './update.ts';

/** A finding outside the change rests on a whole unit, which is too much to read again for it. */
const MAX_SOURCES_OPENED = 3;

export interface PreparedWork extends Pick<Plan, 'lessons' | 'linted' | 'only'> {
  investigation: Investigation;
  staticClaims: Claim[];
  guardCuts: string[];
  guarded?: GuardFindings;
  /** One for each changed file. Their `owed` is this run's work. */
  records: FileRecord[];
  /** By path, the whole diff of each file that was opened. */
  parts: Map<string, Part>;
  /** The paths that are read from the start, and not continued. */
  fresh: ReadonlySet<string>;
  /** The paths that are read again because something moved around them. */
  touched: string[];
}

/** `onWaiting` is called when git has work, and this thread would otherwise be idle. */
export async function prepareWork(plan: Plan, onWaiting?: () => Promise<unknown>): Promise<PreparedWork> {
  const { change, ledger, findings } = plan;
  const known = new Map(ledger?.files.map((record) => [record.version, record]));
  const isUnread = ({ version }: ListedFile) => !known.has(version) || known.get(version)?.owed;
  // By this the command knows a small review.
  channel('counterproof:unread-files').publish(change.listed.filter(isUnread).length);
  const movement = ledger && plan.moved && (await analyseMovement(change, plan.moved, ledger));
  const touched = movement ? await touchedBy(movement, plan, known) : [];

  const again = new Set([...touched, ...holdersToRead(plan, known)]);
  const kept = new Map(
    change.listed.flatMap(({ path, version }) => {
      const record = known.get(version);
      return record && !again.has(path) ? [[path, record]] : [];
    }),
  );
  const opened = new Set([
    ...findings.awaiting(false).flatMap((report) => sourcesOf([report]).slice(0, MAX_SOURCES_OPENED)),
    ...[...kept.values()].filter(({ owed }) => owed).map(({ path }) => path),
    ...implicated(plan, movement, [...kept.values()]),
  ]);
  const wanted = change.listed.filter(({ path }) => !kept.has(path) || opened.has(path));
  if (onWaiting) startOnHistory(change, wanted);
  const guarding = await startGuard(plan);
  const [files] = await Promise.all([change.load(wanted), wanted.length > 0 && onWaiting?.()]);

  const shown = (await movementOwed(plan)) ?? movement;
  const settled = new Set([...kept.values()].filter(({ owed }) => !owed).map(({ path }) => path));
  const since = ledger && { movement: shown, carried: settled };
  const [investigation, guarded, locks] = await Promise.all([
    investigate({ ...change, files }, { since, willBrief: onWaiting !== undefined }),
    guarding(),
    lockPartsOf(files),
  ]);
  const staticClaims = [...(await checkWithoutModel(investigation, plan)), ...guarded.claims];
  const keys = new Set<string>();
  const isUnmoved = (path: string) => ledger && !wanted.some((file) => file.path === path && !kept.has(path));
  const automatic = staticClaims.map((claim) => {
    const finding = identify(claim, keys);
    // What the verifier said of it holds while its file is not read again.
    const isSame = ({ key, explanation }: Finding) => key === finding.key && explanation === finding.explanation;
    const { verification, status, severity } = (isUnmoved(claim.path) && plan.automatic.find(isSame)) || finding;
    return verification && verification.outcome !== 'failed' ? { ...finding, verification, status, severity } : finding;
  });
  await plan.setAutomatic(automatic);

  const parts = new Map([...partsOf(investigation), ...locks].map((part) => [part.file.path, part]));
  const fresh = new Map(
    files.flatMap((file) => {
      const [record, part] = [kept.get(file.path), parts.get(file.path)];
      // A secret that was learnt since can change the masked text, in which the stretches are counted.
      const isUsable = record && (!record.owed || record.length === (part && spanIn(part)[1]));
      return isUsable ? [] : [[file.path, unreadRecord(file, part, investigation.files.get(file))]];
    }),
  );
  const records = change.listed.flatMap(({ path }) => fresh.get(path) ?? kept.get(path) ?? []);
  return {
    investigation,
    staticClaims,
    guardCuts: guarded.cuts,
    guarded: guarded.kept,
    lessons: plan.lessons,
    linted: plan.linted,
    records,
    parts,
    fresh: new Set(fresh.keys()),
    only: plan.only,
    touched,
  };
}

/** The files, unchanged themselves or changed only by the base, that meet something that moved outside the patch. */
async function touchedBy(movement: Movement, { change }: Plan, known: Map<string, FileRecord>): Promise<string[]> {
  const underneath = [...movement.readable].filter(([, { cause }]) => cause === 'base').map(([path]) => path);
  if (movedOutside(movement).length === 0) return underneath;
  const files = await change.load(change.listed.filter(({ version }) => known.has(version)));
  const met = files.filter((file) => {
    const { declares = [], removes = [] } = known.get(file.version) ?? {};
    return contactsOf(change, movement, file, [...declares, ...removes]).length > 0;
  });
  return [...underneath, ...met.map(({ path }) => path)];
}

/** So that a model can say whether a finding is fixed: one that was not open on the last reading, or any after a push. */
function holdersToRead(plan: Plan, known: Map<string, FileRecord>): string[] {
  const { ledger, moved, mode, change } = plan;
  const readable = change.listed.filter(
    ({ version, path }) => !known.get(version)?.skipped && !change.isExcluded(path),
  );
  const pushed = new Set(moved?.files.map(({ path }) => path));
  return plan.findings.closable.flatMap(({ finding, reports }) => {
    const sources = sourcesOf(reports);
    // A rebase alone fixes only what it touches.
    const isMoved =
      mode === 'incremental' ? pushed.size > 0 : [finding.path, ...sources].some((path) => pushed.has(path));
    if (!isMoved && ledger?.open.includes(finding.key)) return [];
    return sources.find((source) => readable.some(({ path }) => path === source)) ?? readable[0]?.path ?? [];
  });
}

/** Whoever reads what an earlier run left is told all that moved since before that run. */
async function movementOwed({ ledger, listing, change }: Plan): Promise<Movement | undefined> {
  const moved = ledger?.owedSince && (await listMoved(listing, ledger.owedSince));
  return ledger?.owedSince && moved && analyseMovement(change, moved, ledger.owedSince);
}

/** The carried files that the checks need: those with a finding, and those that took away a name that was just spelled. */
function implicated({ automatic }: Plan, movement: Movement | undefined, records: FileRecord[]): string[] {
  const earlier = automatic.filter(({ signal }) => !signal);
  const movedLines = movement?.files.flatMap((file) => [...changedLines(file, 'base'), ...changedLines(file, 'head')]);
  const words = wordsIn([...earlier.map(({ quote }) => quote), ...(movedLines ?? [])].join('\n'));
  const isSpelled = (name: string) => [...wordsIn(name)].every((word) => words.has(word));
  const mayBreak = ({ path, oldPath = path, change, removes }: FileRecord) => {
    const isGone = change === 'deleted' || change === 'renamed';
    const names = isGone || removes.length > 0 ? [moduleName(oldPath), posix.basename(oldPath), ...removes] : [];
    return names.some(isSpelled);
  };
  return [...earlier.map(({ path }) => path), ...records.filter(mayBreak).map(({ path }) => path)];
}

/** A finding goes only once the whole change has been checked without it. */
async function checkWithoutModel(investigation: Investigation, { automatic }: Plan): Promise<Claim[]> {
  const { change } = investigation;
  const claims = await runStaticChecks(investigation);
  const countIn = (all: Claim[], { path, title }: Claim) =>
    all.filter((one) => one.path === path && one.title === title).length;
  const isMissing = automatic.some((one) => !one.signal && countIn(claims, one) < countIn(automatic, one));
  if (!isMissing || change.files.length === change.listed.length) return claims;
  return runStaticChecks(await investigate({ ...change, files: await change.load(change.listed) }));
}
