// A case as a model is shown it when the answer is no secret. All of it is masked as a review would mask it.
import { type Case, type Location, placesIn } from '../domain/case.ts';
import { holds } from '../domain/citation.ts';
import { isTestSide, kindOf } from '../domain/paths.ts';
import { wordsOf } from '../domain/place.ts';
import { commitsHeld } from '../infra/git/keep.ts';
import { type Commit, readLog } from '../infra/git/log.ts';
import { ObjectStore } from '../infra/git/objects.ts';
import type { Repository } from '../infra/git/repository.ts';
import { type Change, openChange } from '../review/evidence/change.ts';
import { diffRows, type Row } from '../review/evidence/diff-rows.ts';
import { listChange } from '../review/evidence/listing.ts';
import { renderDiff } from '../review/evidence/units.ts';
import { groupBy, unique } from '../util/collections.ts';
import { CannotRun } from '../util/errors.ts';
import { clip, leadingLines, quoted, showPath } from '../util/text.ts';

const MAX_WORDS_LENGTH = 1000;
const MAX_PLACES = 10;
const NEARBY_LINES = 25;
const MAX_SIMILAR_LINES = 12;
const MAX_FILES_SEARCHED = 50;

export interface CaseEvidence {
  text: string;
  /** For whatever else is said of the case. */
  mask: Change['mask'];
  maskKnown: Change['maskKnown'];
}

interface EvidenceRequest {
  exclude: readonly string[];
  maxBytes: number;
  /** Adds what tells whether the fault began with this change: its message, the dates, and the code that it moved. */
  withOrigin?: boolean;
}

/** `undefined` where this clone lacks the change or its fix. No line of an excluded file is shown. */
export async function evidenceOf(
  repository: Repository,
  one: Case,
  { exclude, maxBytes, withOrigin = false }: EvidenceRequest,
): Promise<CaseEvidence | undefined> {
  // One of its own, since a store remembers every tree that it has listed.
  const objects = new ObjectStore(repository);
  const open = async (base: string, head: string) =>
    openChange(await listChange(objects, { base, mergeBase: base, head }, exclude));
  try {
    const commits = [one.head, one.fix ?? one.head];
    const held = await commitsHeld(objects, commits);
    if (!commits.every((id) => held.has(id))) return undefined;
    const [fix] = one.fix ? await readLog(repository, [one.fix], 1) : [];
    const [change, mending] = [
      await open(one.base, one.head),
      fix?.parents[0] ? await open(fix.parents[0], fix.id) : undefined,
    ];
    const mask = async (text: string) => change.mask((await mending?.mask(text)) ?? text);
    const maskKnown = async (text: string) => change.maskKnown((await mending?.maskKnown(text)) ?? text);
    const words = async (...texts: (string | undefined)[]) =>
      quoted(clip(await mask(texts.filter(Boolean).join('\n\n')), MAX_WORDS_LENGTH));
    const cut = (text: string, share = mending ? 0.4 : 0.8) =>
      leadingLines(text.split('\n'), maxBytes * share).join('\n');
    const [origin] = withOrigin ? await readLog(repository, [one.head], 1) : [];

    const places = placesIn(one).slice(0, MAX_PLACES);
    const said = [
      fix?.message,
      one.finding?.title,
      one.finding?.explanation,
      one.finding?.quote,
      one.confirmation?.fault,
    ];
    const sections = {
      'What is recorded of it': await words(...said),
      "A maintainer's note": await words(one.note),
      'Lines in question': unique(places.map((at) => `- ${showPath(at.path)}:${at.startLine}-${at.endLine}`)).join(
        '\n',
      ),
      Dates: origin && fix ? `The change is from ${dayOf(origin)}, and the fix from ${dayOf(fix)}.` : '',
      "The change's own message": origin ? await words(origin.message) : '',
      'The change, around those lines': cut(await around(change, places)),
      'Similar lines that the change removed, here or elsewhere': origin
        ? cut(await similarRemovals(change, one.locations), 0.1)
        : '',
      'The later fix': mending ? cut(await productDiffOf(mending, places)) : '',
    };
    const text = Object.entries(sections).flatMap(([title, body]) => (body ? `## ${title}\n\n${body}` : []));
    // Both changes have learned their secrets by now, so `mask` works once git is closed.
    return { text: text.join('\n\n'), mask, maskKnown };
  } catch (error) {
    if (error instanceof CannotRun) return undefined;
    throw error;
  } finally {
    objects.close();
  }
}

/** A commit may claim a time that no calendar has. */
const dayOf = ({ authoredAt }: Commit) => new Date(authoredAt * 1000).toJSON()?.slice(0, 10) ?? 'an unknown day';

async function around(change: Change, places: Location[]): Promise<string> {
  const shown: string[] = [];
  for (const [path, here] of groupBy(places, (place) => place.path)) {
    const listed = change.listed.filter((file) => file.path === path);
    const isNear = ({ line }: Row) =>
      here.some(({ startLine, endLine }) => line >= startLine - NEARBY_LINES && line <= endLine + NEARBY_LINES);
    for (const file of await change.load(listed))
      if (!file.skipped) shown.push(renderDiff([{ file, rows: diffRows(file).filter(isNear), isWhole: false }]));
  }
  return shown.join('\n\n');
}

/** Removed lines that have over half of the words of a line in question. A move shows only in these. */
async function similarRemovals(change: Change, locations: Location[]): Promise<string> {
  const wordsIn = ({ text }: Row) => unique(wordsOf(text));
  const listed = change.listed.filter(({ path }) => !isTestSide(path) && kindOf(path) === 'code');
  const files = (await change.load(listed.slice(0, MAX_FILES_SEARCHED))).filter(({ skipped }) => !skipped);
  const rows = files.flatMap((file) => diffRows(file).map((row) => ({ file, row })));
  const questioned = rows
    .filter(({ file, row }) => row.mark === '+' && locations.some((at) => at.path === file.path && holds(at, row.line)))
    .map(({ row }) => wordsIn(row))
    .filter((words) => words.length > 1);
  const alike = rows.filter(({ row }) => {
    const own = new Set(row.mark === '-' ? wordsIn(row) : []);
    return questioned.some((words) => 2 * words.filter((word) => own.has(word)).length > words.length);
  });
  const byFile = groupBy(alike.slice(0, MAX_SIMILAR_LINES), ({ file }) => file);
  return renderDiff([...byFile].map(([file, some]) => ({ file, rows: some.map(({ row }) => row), isWhole: false })));
}

/** The files of the places come first. */
async function productDiffOf(change: Change, places: Location[]): Promise<string> {
  const isPlaced = ({ path }: { path: string }) => Number(places.some((place) => place.path === path));
  const listed = change.listed
    .filter((file) => isPlaced(file) || !(isTestSide(file.path) || kindOf(file.path) === 'prose'))
    .sort((a, b) => isPlaced(b) - isPlaced(a));
  const files = (await change.load(listed.slice(0, MAX_PLACES))).filter(({ skipped }) => !skipped);
  return renderDiff(files.map((file) => ({ file, rows: diffRows(file), isWhole: true })));
}
