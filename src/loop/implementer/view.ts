import type { Tool } from '../../domain/pass.ts';
import { type Change, openChange } from '../../evidence/change.ts';
import { listChange } from '../../evidence/listing.ts';
import { readingTools } from '../../evidence/tools.ts';
import type { ObjectStore } from '../../git/objects.ts';
import type { WorkFolder } from '../../git/work-folder.ts';
import { isCredentialFile } from '../../secrets/credential-files.ts';
import { KnownSecrets, MASK } from '../../secrets/known-secrets.ts';
import { withoutOwnKeys } from '../../secrets/own-keys.ts';

/** Masking a value such as `1` or `test` would garble the output. */
const SHORTEST_SECRET = 6;

/**
 * The worktree as the implementer may see it. Reads come from a snapshot in git, as a reviewer's do, so no link is
 * followed and each file is masked whole. A secret that was seen once stays masked, however its file is rewritten.
 */
export class View {
  private current?: Promise<{ change: Change; tools: Tool[] }>;
  private readonly known = new KnownSecrets();
  private readonly values = new Set<string>();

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

  /** Learns the secrets of the credential files, and of the files that `text` names. */
  async learnFrom(text: string): Promise<void> {
    const { base, head } = (await this.now()).change;
    for (const revision of [base, head]) {
      const paths = [...revision.entries.keys()].filter((path) => isCredentialFile(path) || text.includes(path));
      for (const file of await Promise.all(paths.map(revision.read))) {
        this.known.add(file?.secrets ?? []);
        for (const { value } of file?.secrets ?? []) if (value.length >= SHORTEST_SECRET) this.values.add(value);
      }
    }
  }

  /** For source, in which a weak secret may also be an ordinary word. */
  readonly maskSource = (text: string): string => this.known.mask(text);

  /** For what a command printed, which has lost the names that tell a weak secret. */
  async maskOutput(text: string): Promise<string> {
    await this.learnFrom(text);
    const masked = [...this.values]
      .sort((a, b) => b.length - a.length)
      .reduce((rest, value) => rest.replaceAll(value, MASK), withoutOwnKeys(text, process.env));
    return (await this.now()).change.mask(masked);
  }

  private async open() {
    const head = await this.folder.snapshot();
    const change = await openChange(await listChange(this.objects, { ...this.revisions, head }, []));
    return { change, tools: readingTools(change) };
  }
}
