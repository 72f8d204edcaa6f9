import fs from 'node:fs';
import path from 'node:path';
import type { Settings } from '../config/settings.ts';
import { accessFor } from '../gates/access.ts';
import type { Repository } from '../git/repository.ts';
import { WorkFolder } from '../git/work-folder.ts';
import { forgetWorktree } from '../git/worktree-record.ts';
import { removeFolder, WorkArea } from '../sandbox/folders.ts';
import { runSandboxed, type SandboxResult } from '../sandbox/sandbox.ts';

/** Lock files stay, since two processes could otherwise each lock another file of one name. */
export const lockFile = ({ commonDir }: Repository, name: string): string =>
  path.join(commonDir, 'counterproof', 'locks', name);

/** A task's place on disk: its worktree, the home folder of its commands, and our own git directory for it. */
export class Workspace {
  readonly root: string;
  readonly home: string;
  readonly folder: WorkFolder;

  constructor(
    private readonly repository: Repository,
    id: string,
  ) {
    this.root = path.join(repository.commonDir, 'counterproof', 'tasks', id);
    this.home = path.join(this.root, 'home');
    this.folder = new WorkFolder(repository, path.join(this.root, 'git'), path.join(this.root, `task-${id}`));
  }

  get exists(): boolean {
    return fs.existsSync(this.folder.path);
  }

  async run(
    kind: 'setup' | 'offline',
    command: string,
    settings: Settings,
    noSandbox: boolean,
  ): Promise<SandboxResult> {
    const area = new WorkArea();
    const access = accessFor(kind, { repository: this.repository, settings, area });
    return runSandboxed({ ...access, command, folder: this.folder.path, home: this.home, noSandbox }).finally(() =>
      area.remove(),
    );
  }

  remove(): void {
    forgetWorktree(this.repository, this.folder.path);
    removeFolder(this.root);
  }
}
