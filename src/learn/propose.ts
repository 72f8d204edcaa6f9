// Drafts a lesson from what a person recorded.
import { posix } from 'node:path';
import { type Case, isFromPerson } from '../domain/case.ts';
import { isSourceOf, LESSON_ID, type Lesson, type Proposal, sourceFor, USUAL_DAYS } from '../domain/lesson.ts';
import { globMatcher } from '../domain/paths.ts';
import { maskText } from '../secrets/mask.ts';
import { unique } from '../util/collections.ts';
import { CannotRun } from '../util/errors.ts';
import { clip, listSome, oneLine, showPath } from '../util/text.ts';
import { caseNamed } from './evaluate.ts';
import { frozenCases, pathsOfEach } from './freeze.ts';
import type { OpenRepository } from './open-repository.ts';
import { draftsIn } from './working-copy.ts';

const MAX_CHARACTERS = 500;
const MAX_SCOPES = 10;

export interface Draft {
  id?: string;
  text?: string;
  paths?: string[];
  days?: number;
}

function whyNoSource(one: Case): string | undefined {
  if (!isFromPerson(one)) return "only a person's mark or reported miss teaches";
  return one.split === 'held_out' ? 'it is held out, to test what other cases teach' : one.unlocated;
}

/** From the named case, or else from every one that may teach and has not yet. `lessons` are those in force. */
export async function propose(
  opened: OpenRepository,
  lessons: readonly Lesson[],
  source: string | undefined,
  draft: Draft,
) {
  const { learning } = opened.store;
  const [cases, earlier] = [await frozenCases(opened), await learning.proposals()];
  const named = source === undefined ? undefined : caseNamed(cases, await opened.store.marks(), source);
  const obstacle = named && whyNoSource(named);
  if (obstacle) throw new CannotRun(`case ${named.id} proposes nothing: ${obstacle}`);
  const hasTaught = (one: Case) => [...lessons, ...earlier].some((lesson) => isSourceOf(lesson, one));
  const sources = named ? [named] : cases.filter((one) => !whyNoSource(one) && !hasTaught(one));
  if (sources.length > 1 && (draft.id ?? draft.text ?? draft.paths) !== undefined)
    throw new CannotRun(`several cases could teach it: name one, such as ${sources[0]?.id}`);

  const proposals: Proposal[] = [];
  const touched = await pathsOfEach(opened, sources);
  for (const [index, one] of sources.entries()) {
    const proposal = await proposalOf(one, touched[index] ?? [], draft);
    const isTaken = [...lessons, ...draftsIn(opened.repository), ...earlier.filter(({ caseId }) => caseId !== one.id)];
    if (isTaken.some(({ id }) => id === proposal.id))
      throw new CannotRun(`there is a lesson "${proposal.id}" already: give another name with --id`);
    await learning.saveProposal(proposal);
    proposals.push(proposal);
  }
  const heldOut = cases.filter((one) => one.split === 'held_out' && isFromPerson(one));
  return { proposals, heldOut: heldOut.length };
}

/** Reviews select a lesson by the files that changed, and a finding may stand outside them. */
async function proposalOf(one: Case, touched: string[], draft: Draft): Promise<Proposal> {
  const { path = '' } = one.locations[0] ?? one.removed?.[0] ?? {};
  const near = touched.some(globMatcher([scopeOf(path)])) ? [] : touched.slice(0, MAX_SCOPES);
  const { id = nameFor(one), paths = unique([path, ...near].map(scopeOf)), days = USUAL_DAYS } = draft;
  const text = await maskText(oneLine(draft.text ?? clip(textFor(one), MAX_CHARACTERS - 1)));
  if (!LESSON_ID.test(id)) throw new CannotRun('--id takes letters, digits and dashes, such as tenant-scope');
  if (!text || (draft.text && text.length > MAX_CHARACTERS))
    throw new CannotRun(`--text takes 1 to ${MAX_CHARACTERS} characters: a lesson is short`);
  if (paths.some((glob) => !/[^!/]/.test(glob)) || !touched.some(globMatcher(paths)))
    throw new CannotRun(
      `--paths must cover a file that its case changes: ${listSome(unique(touched).map(showPath), 3)}`,
    );
  const source = sourceFor(one);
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
