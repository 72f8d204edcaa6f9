import type { Settings } from '../config/settings.ts';
import { once } from '../domain/collections.ts';
import { CannotRun } from '../domain/errors.ts';
import { type Lesson, lessonsFor, liveLessons } from '../domain/lesson.ts';
import type { Mark } from '../domain/mark.ts';
import type { Mode } from '../domain/receipt.ts';
import type { Ledger, ReviewState, Setup } from '../domain/state.ts';
import { type Change, openChange } from '../evidence/change.ts';
import { lessonsAt } from '../evidence/lessons.ts';
import { type Listing, listChange } from '../evidence/listing.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Pin } from '../git/pin.ts';
import { type Carried, type CarriedFindings, carryFindings } from './carry.ts';
import { fingerprintOf, setupFor } from './fingerprint.ts';
import { Marks } from './marks.ts';
import { chooseMode } from './mode.ts';
import { describeUpdate, listMoved, type Trees } from './update.ts';

export interface PlanRequest {
  pin: Pin;
  objects: ObjectStore;
  settings: Settings;
  /** What earlier reviews of the change hand on. */
  prior: ReviewState;
  /** Oldest first. */
  marks: readonly Mark[];
  /** Where a `compatible` model is served. Its name alone does not say who provides it. */
  host?: string;
  /** In place of those that the base holds, for a replay. */
  lessons?: readonly Lesson[];
  /** Read everything, whatever was read before. */
  full?: boolean;
}

/** Where a review stands before any changed file is opened. */
export interface Plan extends Trees {
  listing: Listing;
  change: Change;
  setup: Setup;
  /** The live ones whose paths this change touches. */
  lessons: Lesson[];
  fingerprint: string;
  mode: Mode;
  modeReason: string;
  /** The reading that this review builds on. A full review has none. */
  ledger?: Ledger;
  /** From that ledger's head to this one, where the fingerprint is another. */
  moved?: Listing;
  carried: CarriedFindings;
  marks: Marks;
}

type Named = { path: string; oldPath?: string };

export async function planReview({
  pin,
  objects,
  settings,
  prior,
  full = false,
  ...request
}: PlanRequest): Promise<Plan> {
  const [listing, baseTree, headTree] = await Promise.all([
    listChange(objects, pin, settings.exclude),
    objects.treeId(pin.mergeBase),
    objects.treeId(pin.head),
  ]);
  if (listing.files.length === 0) {
    const advice = 'Name other revisions with --base and --head, or review uncommitted work with --worktree';
    throw new CannotRun(`nothing to review: ${pin.headName} adds no change to ${pin.baseName}. ${advice}`);
  }
  const { ledger } = prior;
  const written = request.lessons ?? (await lessonsAt(objects, listing.base, (pin.authority ?? pin).baseName));
  const live = liveLessons(written, new Date());
  const lessonsOf = (files: Named[]) =>
    lessonsFor(
      live,
      files.flatMap(({ path, oldPath = path }) => (listing.exclusionOf(path) ? [] : [path, oldPath])),
    );
  const setupOf = (files: Named[]) =>
    setupFor(
      listing,
      settings,
      files.map(({ path }) => path),
      lessonsOf(files),
      request.host,
    );
  const named = listing.files.map(({ path, before }) => ({ path, oldPath: before?.path }));
  const [setup, lessons] = [await setupOf(named), lessonsOf(named)];
  const fingerprint = fingerprintOf(listing, headTree, setup);

  const searched = !full && ledger?.setup.reviewer === setup.reviewer ? ledger.files : [];
  const clean = new Set(searched.filter(({ holdsSecrets }) => !holdsSecrets).map(({ version }) => version));
  const change = await openChange(listing, ({ version }) => clean.has(version));
  const marks = new Marks(
    request.marks,
    change,
    prior.findings.map(({ finding }) => finding),
  );
  const carried = await carryFindings(prior.findings, change, headTree, marks);

  const isSame = ledger?.fingerprint === fingerprint;
  const moved = once(async () => ledger && listMoved(listing, ledger));
  const choice = await chooseMode({
    hasModel: settings.models.size > 0,
    isForced: full,
    hasHistory: prior.receiptIds.length > 0,
    whyNoLedger: prior.whyNoLedger,

    ledger,
    fingerprint,
    setup: ledger && !isSame ? await setupOf(ledger.files) : setup,
    isUnfinished:
      Boolean(ledger?.files.some(({ owed }) => owed)) ||
      carried.open.some((one) => one.hasMoved || awaitsVerifier(one, false)),
    async update() {
      const files = await moved();
      return ledger && files && describeUpdate(listing, { baseTree, headTree }, ledger, files);
    },
  });
  const basis = choice.mode === 'full' ? {} : { ledger, moved: isSame ? undefined : await moved() };
  return { listing, change, baseTree, headTree, setup, lessons, fingerprint, ...choice, ...basis, carried, marks };
}

/** A verifier that was unsure is asked again only where there is something new to see. */
export function awaitsVerifier({ finding, isMarked, hasMoved }: Carried, isFull: boolean): boolean {
  const isUnsure = finding.verification?.outcome === 'unsure';
  return finding.status === 'unresolved' && !isMarked && (!isUnsure || isFull || hasMoved);
}
