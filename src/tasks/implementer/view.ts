import type { Tool } from '../../domain/tool.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import type { WorkFolder } from '../../infra/git/worktree/work-folder.ts';
import { type Change, openChange } from '../../review/evidence/change.ts';
import { listChange } from '../../review/evidence/listing.ts';
import { OutputMask } from '../../review/evidence/output-mask.ts';
import { readingTools } from '../../review/evidence/tools.ts';

/**
 * The worktree as the implementer may see it. Reads come from a snapshot in git, as a reviewer's do, so no link is
 * followed and each file is masked whole.
 */
export class View {
  private current?: Promise<{ change: Change; tools: Tool[] }>;
  readonly secrets = new OutputMask(async () => (await this.now()).change);

  constructor(
    private readonly objects: ObjectStore,
    private readonly folder: WorkFolder,
    private readonly revisions: { base: string; mergeBase: string },
  ) {}

  now(): Promise<{ change: Change; tools: Tool[] }> {
    this.current ??= this.open();
    return this.current;
  }

  /** The files may have changed. */
  forget(): void {
    this.current = undefined;
  }

  private async open() {
    const head = await this.folder.snapshot();
    const change = await openChange(await listChange(this.objects, { ...this.revisions, head }, []));
    return { change, tools: readingTools(change) };
  }
}
