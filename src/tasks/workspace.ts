import fs from 'node:fs';
import path from 'node:path';
import { accessFor } from '../gates/access.ts';
import { inProjectEnvironment } from '../gates/project-environment.ts';
import type { Settings } from '../infra/config/settings.ts';
import type { Repository } from '../infra/git/repository.ts';
import { moveIfFree } from '../infra/git/worktree/disk-files.ts';
import { HistoryCopy } from '../infra/git/worktree/history-copy.ts';
import { KeptFiles } from '../infra/git/worktree/kept-files.ts';
import { WorkFolder } from '../infra/git/worktree/work-folder.ts';
import { forgetWorktree } from '../infra/git/worktree/worktree-record.ts';
import { removeFolder, WorkArea } from '../infra/sandbox/folders.ts';
import { runSandboxed, type SandboxResult } from '../infra/sandbox/sandbox.ts';

/** Lock files stay, since two processes could otherwise each lock another file of one name. */
export const lockFile = ({ commonDir }: Repository, name: string): string =>
  path.join(commonDir, 'counterproof', 'locks', name);

/** Held by a process that is about to drive a task, or to start another that will. */
export const handoverLockFile = (repository: Repository, id: string): string => lockFile(repository, `${id}-handover`);

/**
 * A task's place on disk: its worktree, the home folder of its commands, and our own git directory for it. Whatever
 * removes or resets the worktree first moves the unsaved files that it would destroy to `kept`, which outlasts the task.
 */
export class Workspace {
  readonly root: string;
  readonly home: string;
  readonly folder: WorkFolder;
  readonly kept: KeptFiles;
  readonly history: HistoryCopy;

  constructor(
    private readonly repository: Repository,
    id: string,
  ) {
    this.root = path.join(repository.commonDir, 'counterproof', 'tasks', id);
    this.home = path.join(this.root, 'home');
    this.history = new HistoryCopy(repository, path.join(this.root, 'history'));
    this.kept = new KeptFiles(path.join(repository.commonDir, 'counterproof', 'kept', id));
    this.folder = new WorkFolder(
      repository,
      path.join(this.root, 'git'),
      path.join(this.root, `task-${id}`),
      this.kept,
    );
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
    const place = { folder: this.folder.path, home: this.home };
    // A setup has to do here just what it does for the gates.
    const forImplementer = kind === 'offline' && {
      command: inProjectEnvironment(place, command),
      history: this.history.path,
    };
    return runSandboxed({ ...access, ...place, command, noSandbox, ...forImplementer }).finally(() => area.remove());
  }

  async checkout(revision: string): Promise<void> {
    this.keep(await this.folder.unsavedInWayOf(revision));
    await this.folder.checkout(revision);
    await this.folder.expandPointers();
  }

  /** A setup may clean or overwrite anything. Afterwards each file comes back, unless its place is taken. */
  async withoutUnsaved<T>(work: () => Promise<T>): Promise<T> {
    const moved = this.keep(await this.folder.unsaved());
    const result = await work();
    for (const { name, place } of moved) moveIfFree(place, this.folder.path, name);
    if (this.kept.first(1).length === 0) removeFolder(this.kept.path);
    return result;
  }

  private keep(names: string[]) {
    return names.map((name) => ({ name, place: this.kept.take(this.folder.path, name) }));
  }

  async remove(): Promise<void> {
    this.keep(await this.folder.unsaved());
    forgetWorktree(this.repository, this.folder.path, this.kept);
    removeFolder(this.root);
  }
}
