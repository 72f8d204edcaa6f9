// Drafts a lesson from what a person recorded.
import { posix } from 'node:path';
import { type Case, isFromPerson, placesIn, whyUnscored } from '../../domain/case.ts';
import {
  isSourceOf,
  LESSON_ID,
  type Lesson,
  MAX_LESSON_LENGTH,
  type Proposal,
  sourceFor,
  USUAL_DAYS,
} from '../../domain/lesson.ts';
import { foldersAbove, globMatcher } from '../../domain/paths.ts';
import { maskText } from '../../secrets/mask.ts';
import { unique } from '../../util/collections.ts';
import { CannotRun } from '../../util/errors.ts';
import { clip, listSome, oneLine, showPath } from '../../util/text.ts';
import { frozenCases, pathsOfEach } from '../cases/freeze.ts';
import { caseNamed } from '../evaluation/evaluate.ts';
import type { OpenRepository } from '../open-repository.ts';
import { coversAny, type Drafting, draftLesson } from './draft.ts';
import { draftsIn } from './working-copy.ts';

const MAX_SCOPES = 10;
/** Beside the source, in one question. */
const MAX_OTHER_CASES = 4;

/** What a person gives outranks any draft. */
export type Edits = Partial<Pick<Proposal, 'id' | 'text' | 'paths' | 'days'>>;

export interface ProposeRequest extends Edits {
  /** A case, or a proposal to edit. With none, every case that may teach and has not yet. */
  source?: string;
  /** Those in force. */
  lessons: readonly Lesson[];
  drafting?: Drafting;
}

const whyNoSource = (one: Case) =>
  isFromPerson(one) ? whyUnscored(one) : "only a person's mark or reported miss teaches";

export async function propose(opened: OpenRepository, { source, lessons, drafting, ...edits }: ProposeRequest) {
  const { learning } = opened.store;
  const [cases, earlier] = [await frozenCases(opened), await learning.proposals()];
  const edited = earlier.find(({ id }) => id === source);
  const named =
    source === undefined ? undefined : caseNamed(cases, await opened.store.marks(), edited?.caseId ?? source);
  const obstacle = named && whyNoSource(named);
  if (obstacle) throw new CannotRun(`case ${named.id} proposes nothing: ${obstacle}`);

  const proposals: Proposal[] = [];
  const hasTaught = (one: Case) => [...lessons, ...earlier, ...proposals].some((lesson) => isSourceOf(lesson, one));
  const untaught = cases.filter((one) => !whyNoSource(one) && !hasTaught(one));
  const free = untaught.filter(({ split }) => split === 'learning');
  const isWorded = (edits.id ?? edits.text ?? edits.paths) !== undefined;
  // A person's own correction may use a held-out case. A draft that nobody asked for may not.
  const sources = named ? [named] : isWorded && free.length === 0 ? untaught : free;
  if (sources.length > 1 && isWorded)
    throw new CannotRun(`several cases could teach it: name one, such as ${sources[0]?.id}`);

  const touchedByEach = await pathsOfEach(opened, sources);
  for (const [index, one] of sources.entries()) {
    if (!named && hasTaught(one)) continue;
    const touched = touchedByEach[index] ?? [];
    const others = [
      ...lessons,
      ...draftsIn(opened.repository),
      ...earlier.filter(({ caseId }) => caseId !== one.id),
      ...proposals,
    ];
    const isTaken = (name: string) => others.some(({ id }) => id === name);
    let draft: Draft = edited ?? plainDraftOf(one, touched);
    if (drafting) {
      const alike = free.filter((other) => other !== one && other.kind === one.kind && !hasTaught(other));
      const { sources, id, ...words } = await draftLesson(
        opened.repository,
        drafting,
        one,
        touched,
        nearest(one, alike),
      );
      const name = edited?.id ?? (isTaken(id) ? `${id.slice(0, 70)}-${one.id.slice(0, 4)}` : id);
      draft = { ...draft, ...words, id: name, source: sourceFor([one, ...sources]) };
    }
    const proposal = await proposalOf(one, touched, draft, edits);
    if (isTaken(proposal.id))
      throw new CannotRun(`there is a lesson "${proposal.id}" already: give another name with --id`);
    await learning.saveProposal(proposal);
    proposals.push(proposal);
  }
  const isHeldOut = ({ split }: Case) => split === 'held_out';
  const waiting = untaught.filter((one) => isHeldOut(one) && !hasTaught(one)).map(({ id }) => id);
  return {
    proposals,
    heldOut: waiting.length,
    heldOutCases: waiting,
    moved: sources.filter(isHeldOut).map(({ id }) => id),
  };
}

type Draft = Pick<Proposal, 'id' | 'text' | 'paths' | 'days' | 'source'>;

const pathOf = (one: Case) => placesIn(one)[0]?.path ?? '';

/** Those that share the most folders with it. */
function nearest(one: Case, others: readonly Case[]): Case[] {
  const own = foldersAbove(pathOf(one));
  const nearness = (other: Case) => foldersAbove(pathOf(other)).filter((folder) => own.includes(folder)).length;
  return others.toSorted((a, b) => nearness(b) - nearness(a)).slice(0, MAX_OTHER_CASES);
}

/** Reviews select a lesson by the files that changed, and a finding may stand outside them. */
function plainDraftOf(one: Case, touched: string[]): Draft {
  const near = touched.some(globMatcher([scopeOf(pathOf(one))])) ? [] : touched.slice(0, MAX_SCOPES);
  const paths = unique([pathOf(one), ...near].map(scopeOf));
  const text = clip(textFor(one), MAX_LESSON_LENGTH - 1);
  return { id: nameFor(one), paths, text, days: USUAL_DAYS, source: sourceFor([one]) };
}

async function proposalOf(one: Case, touched: string[], draft: Draft, edits: Edits): Promise<Proposal> {
  const { id = draft.id, paths = draft.paths, days = draft.days } = edits;
  const text = await maskText(oneLine(edits.text ?? draft.text));
  if (!LESSON_ID.test(id)) throw new CannotRun('--id takes letters, digits and dashes, such as tenant-scope');
  if (!text || (edits.text && text.length > MAX_LESSON_LENGTH))
    throw new CannotRun(`--text takes 1 to ${MAX_LESSON_LENGTH} characters: a lesson is short`);
  if (!coversAny(paths, touched))
    throw new CannotRun(
      `--paths must cover a file that its case changes: ${listSome(unique(touched).map(showPath), 3)}`,
    );
  const { source } = draft;
  return { id, paths, text, source, caseId: one.id, days, createdAt: new Date().toISOString(), status: 'proposed' };
}

function nameFor({ title, id }: Case): string {
  const words = title.toLowerCase().match(/[a-z0-9]{3,16}/g) ?? [];
  return [...words.slice(0, 4), id.slice(0, 4)].join('-');
}

/** The file's folder, or in the root the file alone. */
function scopeOf(path: string): string {
  const literal = path.replace(/[*?[\]{}!\\]/g, '\\$&');
  return path.includes('/') ? `${posix.dirname(literal)}/**` : `/${literal}`;
}

function textFor({ kind, origin, title, note, finding }: Case): string {
  if (origin === 'miss') return `A review here missed this bug, so check for its like: ${note}`;
  if (kind === 'regression')
    return `Check for the like of "${title}", a real defect here. ${note ?? finding?.explanation}`;
  return `"${title}" was reported here, and was wrong. ${note ? `Unless the code shows otherwise: ${note}` : 'Report its like only with a trigger that the code shows.'}`;
}
