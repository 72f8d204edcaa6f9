// Opens what the rules about findings need of a pinned change, and no more: masking a file is slow.
import { holds } from '../../domain/citation.ts';
import type { Fact, FindingFact } from '../../domain/facts.ts';
import { type Finding, isFromModel } from '../../domain/finding.ts';
import type { Mark } from '../../domain/mark.ts';
import { isNamedAsText } from '../../domain/paths.ts';
import type { Revisions } from '../../domain/revisions.ts';
import { scopeOf } from '../../domain/scope.ts';
import type { FileChange } from '../../infra/git/diff.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import type { Pin } from '../../infra/git/pin.ts';
import { type Entry, MODES } from '../../infra/git/tree.ts';
import { compareText, memoize, unique } from '../../util/collections.ts';
import { decodeText, encodingOf } from '../../util/encoding.ts';
import { spelledOut, splitLines } from '../../util/text.ts';
import { type Change, openChange } from '../evidence/change.ts';
import { listChange } from '../evidence/listing.ts';
import { reopenChange } from '../evidence/masking.ts';
import { Revision } from '../evidence/revision.ts';
import { causeOf } from './causes.ts';
import { type Diff, type FileDiff, fileDiff, isNamed } from './diff.ts';
import { Findings } from './findings.ts';
import { locate } from './locate.ts';
import type { ScopedMark } from './resolve.ts';

const MAX_SOURCES = 40;

export interface OpenFindings {
  findings: Findings;
  /** Adds files to what `findings` can see, by either of their names. */
  open(paths: readonly string[]): Promise<FileDiff[]>;
  /** Hands in the findings that need no model. */
  setAutomatic(automatic: Finding[]): Promise<void>;
}

export async function openFindings(
  change: Change,
  all: readonly Fact[],
  allMarks: readonly Mark[],
): Promise<OpenFindings> {
  const { objects, base, head, listed } = change;
  const diff: Diff = { mergeBase: base.id, head: head.id, tree: await objects.treeId(head.id), files: [] };
  const changed = new Map(
    listed.flatMap((file) => [file.before?.path ?? file.path, file.path].map((name) => [name, file])),
  );
  const withdrawn = new Set(all.flatMap((fact) => (fact.kind === 'withdrawal' ? fact.mark : [])));
  const inForce = allMarks.filter(({ id }) => !withdrawn.has(id)).sort((a, b) => compareText(a.at, b.at));
  const versions = all.filter((fact) => fact.kind === 'finding').filter(({ finding }) => isFromModel(finding));

  const moved = await movedCode(objects, diff, listed, versions);
  const isRelevant = (fact: FindingFact) => moved.has(fact) || pathsOf(fact).some((path) => changed.has(path));
  const defects = new Set(versions.filter(isRelevant).map(({ defect }) => defect));
  const reopen = memoize((ends: string) => {
    const [mergeBase = '', head = ''] = ends.split(' ');
    return reopenChange(objects, { mergeBase, head });
  });
  const facts = await Promise.all(
    all.flatMap((fact) =>
      fact.kind !== 'withdrawal' && defects.has(fact.defect) ? withCause(change, fact, reopen) : [],
    ),
  );

  const marks: ScopedMark[] = [];
  const load = memoize(async (path: string): Promise<FileDiff> => {
    const file = await maskedDiff(change, path);
    const here = inForce.filter(({ finding }) => isNamed(file, finding.path));
    const scoped = await Promise.all(here.map((mark) => scopedMark(change, mark, file)));
    marks.push(...scoped.flat());
    marks.sort((a, b) => inForce.findIndex(({ id }) => id === a.id) - inForce.findIndex(({ id }) => id === b.id));
    diff.files = [...diff.files, file].sort((a, b) => compareText(a.path, b.path));
    return file;
  });
  const open = (paths: readonly string[]) =>
    Promise.all(unique(paths.map((path) => changed.get(path)?.path ?? path)).map(load));
  await open([...facts.flatMap(pathsOf), ...[...moved.values()].flat()]);
  const keys = [...versions, ...allMarks].map(({ finding }) => finding.key);
  const findings = new Findings(diff, facts, marks, keys);
  const setAutomatic = async (automatic: Finding[]) => {
    // Only a mark needs their files.
    await open(inForce.length > 0 ? automatic.map(({ path }) => path) : []);
    findings.setAutomatic(automatic);
  };
  return { findings, open, setAutomatic };
}

function pathsOf(fact: Fact): string[] {
  if (fact.kind !== 'finding') return fact.kind === 'closure' ? (fact.witnesses ?? []).map(({ path }) => path) : [];
  const { finding, cause, sources = [] } = fact;
  return [...[finding, ...(cause?.own ?? []), ...(cause?.others ?? [])].map(({ path }) => path), ...sources];
}

async function maskedDiff(change: Change, path: string): Promise<FileDiff> {
  const [changed] = await change.load(change.listed.filter((file) => file.path === path));
  const same = changed ? undefined : await change.head.read(path);
  const [before, after] = [changed?.before ?? same, changed?.after ?? same];
  return fileDiff(
    { path, oldPath: before?.path ?? path, base: before?.lines ?? [], head: after?.lines ?? [] },
    changed?.edits,
  );
}

/** Not masked, so nothing of it may be shown or stored. */
async function rawDiff(objects: ObjectStore, { mergeBase, head }: Revisions, files: readonly FileChange[]) {
  const read = async (entry?: Entry) => {
    const { bytes } = entry && entry.mode !== MODES.submodule ? await objects.blob(entry.id) : { bytes: Buffer.of() };
    const isUtf8 = encodingOf(bytes) === 'utf-8';
    const isBinary = isUtf8 && !isNamedAsText(entry?.path ?? '') && bytes.subarray(0, 8000).includes(0);
    return { isUtf8, lines: isBinary ? [] : splitLines(spelledOut(decodeText(bytes))) };
  };
  const editsBetween = await objects.edits(mergeBase, head);
  return Promise.all(
    files.map(async ({ path, before, after }) => {
      const sides = await Promise.all([read(before), read(after)]);
      const [{ lines: was }, { lines: is }] = sides;
      const whole = [{ oldStart: 1, oldCount: was.length, newStart: 1, newCount: is.length }];
      // Git counts the lines of UTF-16 otherwise.
      const isDiffable = sides.every(({ isUtf8, lines }) => isUtf8 && lines.length > 0);
      const edits = before && after && isDiffable ? await editsBetween(before, after) : whole;
      return fileDiff({ path, oldPath: before?.path ?? path, base: was, head: is }, edits);
    }),
  );
}

/** The files in which the change brings each version's code or causes, where it does. They may be any files. */
async function movedCode(objects: ObjectStore, diff: Diff, listed: readonly FileChange[], versions: FindingFact[]) {
  const raw = { ...diff, files: versions.length > 0 ? await rawDiff(objects, diff, listed) : [] };
  return new Map(
    versions.flatMap((fact) => {
      const match = locate(fact, raw);
      return match ? [[fact, [match, ...match.causes].map(({ file }) => file.path)] as const] : [];
    }),
  );
}

/** Earlier releases named only the files. Where their commit is gone, any edit to the same file of the base counts. */
async function withCause(
  { objects, base }: Change,
  fact: Fact,
  reopen: (ends: string) => Promise<Change | undefined>,
): Promise<Fact> {
  if (fact.kind !== 'finding' || fact.cause || !(await objects.holds(fact.mergeBase))) return fact;
  const { finding, mergeBase, head, sources = [] } = fact;
  const change = await reopen(`${mergeBase} ${head}`);
  if (change) {
    const named = change.listed.filter(({ path }) => sources.includes(path)).slice(0, MAX_SOURCES);
    const files = await Promise.all(named.map(({ path }) => maskedDiff(change, path)));
    return { ...fact, cause: causeOf({ mergeBase, head, tree: '', files }, finding, files) };
  }
  const then = await objects.entries(mergeBase);
  const unmoved = sources.filter((path) => then.get(path)?.id === base.entries.get(path)?.id);
  const anywhere = unmoved.map((path) => ({ path, gaps: [], added: [] }));
  const own = anywhere.filter(({ path }) => path === finding.path);
  return anywhere.length > 0 ? { ...fact, cause: { own, others: own.length > 0 ? [] : anywhere } } : fact;
}

/** Masks make two secrets look alike, and a credential file has no lines, so there the marked revision decides. */
async function scopedMark(change: Change, mark: Mark, file: FileDiff): Promise<ScopedMark[]> {
  const { objects, head } = change;
  const { finding } = mark;
  const side = finding.side ?? 'head';
  const [marked, now] = await Promise.all([
    Revision.open(objects, side === 'base' ? mark.mergeBase : mark.head)
      .then((revision) => revision.read(finding.path))
      .catch(() => undefined),
    change[side].read(side === 'base' ? file.oldPath : file.path),
  ]);
  if (!now?.lines.length) return now?.id === marked?.id ? [mark] : [];
  const known = new Set(marked?.secrets.map(({ value }) => value));
  const lines = new Set(
    finding.frame?.lines
      .filter((_, at) => holds(finding, (finding.frame?.startLine ?? 0) + at))
      .map((line) => line.trim()),
  );
  if (now.secrets.some(({ line, value }) => !known.has(value) && lines.has(now.lines[line - 1]?.trim() ?? '')))
    return [];
  const scope = marked && scopeOf(marked.lines, finding.startLine);
  return [{ ...mark, scope, isAncestor: scope && (await objects.isAncestor(mark.head, head.id)) }];
}

interface FindingsQuery {
  objects: ObjectStore;
  pin: Pick<Pin, 'base' | 'mergeBase' | 'head'>;
  facts: readonly Fact[];
  marks: readonly Mark[];
}

/** The models' findings that are open on a change, with no review. */
export async function findingsAt({ objects, pin, facts, marks }: FindingsQuery): Promise<Finding[]> {
  if (facts.length === 0) return [];
  const { findings } = await openFindings(await openChange(await listChange(objects, pin, [])), facts, marks);
  return findings.open.map(({ finding }) => finding);
}
