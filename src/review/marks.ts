import { holds } from '../domain/citation.ts';
import { memoize } from '../domain/collections.ts';
import type { Finding } from '../domain/finding.ts';
import { citesMarkedCode, dismisses, type Mark, mayConcern, saysWhatWasMarked } from '../domain/mark.ts';
import { hasSameNeighbours, isSameScope, scopeOf } from '../domain/scope.ts';
import type { Change } from '../evidence/change.ts';
import { Revision } from '../evidence/revision.ts';
import type { SourceFile } from '../evidence/source-file.ts';

/** Applies people's marks to the findings of one revision. */
export class Marks {
  /** `marks` are oldest first. `earlier` are the findings that this change's history hands on. */
  constructor(
    private readonly marks: readonly Mark[],
    private readonly change: Change,
    private readonly earlier: readonly Finding[],
  ) {}

  /** The latest one that applies. */
  async on(finding: Finding): Promise<Finding['mark']> {
    const { change } = this;
    const oldName = change.listed.find(({ path }) => path === finding.path)?.before?.path ?? finding.path;
    for (const mark of this.marks.toReversed()) {
      if (!mayConcern(mark, finding, [finding.path, oldName])) continue;
      const source = await change[finding.side ?? 'head'].read(finding.path);
      if (!(await this.isSameCode(mark, finding, source))) continue;
      const { outcome, by, at, note } = mark;
      return { outcome, by, at, ...(note && { note }) };
    }
    return undefined;
  }

  async dismiss(finding: Finding): Promise<boolean> {
    return dismisses((await this.on(finding))?.outcome);
  }

  /** Whether a finding, as an earlier review left it, stood dismissed. */
  dismissedBefore(finding: Finding): boolean {
    const own = this.marks.findLast(
      ({ finding: marked }) =>
        marked.key === finding.key &&
        marked.frame?.digest === finding.frame?.digest &&
        saysWhatWasMarked(marked, finding),
    );
    // The finding's copy only tells which mark covered it, since that one may have been taken back.
    const covering = this.marks.findLast(({ by, at }) => by === finding.mark?.by && at === finding.mark.at);
    return dismisses((own ?? covering)?.outcome);
  }

  /** Masks make two secrets look alike, and a credential file has no lines, so there the marked revision is asked. */
  private async isSameCode(mark: Mark, finding: Finding, source: SourceFile | undefined): Promise<boolean> {
    if (!source?.lines.length) return source?.id === (await this.markedFile(mark))?.id;
    if (!citesMarkedCode(mark, finding, source.lines)) return false;
    const secrets = source.secrets.filter(({ line }) => holds(finding, line));
    if (secrets.length === 0) return this.isSameSetting(mark, finding, source);
    const marked = await this.markedFile(mark);
    return secrets.every(({ value }) => marked?.secrets.some((secret) => secret.value === value));
  }

  /** The same line in another function is other code, unless this very change renamed the function. */
  private async isSameSetting(mark: Mark, finding: Finding, { lines }: SourceFile): Promise<boolean> {
    const marked = await this.markedFile(mark);
    if (!marked) return hasSameNeighbours(mark.finding, finding, []) || this.isOfThisChange(mark);
    const [then, now] = [scopeOf(marked.lines, mark.finding.startLine), scopeOf(lines, finding.startLine)];
    if (isSameScope(then, now)) return true;
    const longestFirst = [...then, ...now].sort((a, b) => b.length - a.length);
    return hasSameNeighbours(mark.finding, finding, longestFirst) && this.isOfThisChange(mark);
  }

  private readonly isOfThisChange = memoize(
    async ({ finding, at, head }: Mark) =>
      this.earlier.some(({ id, key, mark }) => id === finding.id || (key === finding.key && mark?.at === at)) ||
      this.change.objects.isAncestor(head, this.change.head.id).catch(() => false),
  );

  private readonly markedFile = memoize(async ({ finding, head, mergeBase }: Mark) =>
    Revision.open(this.change.objects, finding.side === 'base' ? mergeBase : head)
      .then((revision) => revision.read(finding.path))
      .catch(() => undefined),
  );
}
