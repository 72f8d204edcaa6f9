import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { branchOf } from '../../domain/task.ts';
import type { TaskView } from '../../domain/task-view.ts';
import { mainRemote } from '../../infra/git/remote/fetch.ts';
import { defaultBranch, type Repository, resolveCommit } from '../../infra/git/repository.ts';
import { isCredentialFile } from '../../secrets/credential-files.ts';
import { tipOf } from '../../tasks/rebase.ts';
import { newTask } from '../../tasks/start.ts';
import { CannotRun } from '../../util/errors.ts';
import type { RunTaskOptions } from '../options.ts';
import { readConfigInForce, workingCopyNotice } from '../settings/base-config.ts';
import { loadSettings } from '../settings/settings.ts';
import { follow, withHost } from './actions.ts';
import { checkOptions, cleanText, defaultOptions, MAX_TEXT_LENGTH, modelsNamedBy, withFlags } from './options.ts';

export const runTask = (flags: RunTaskOptions): Promise<TaskView> =>
  withHost(flags, async (host) => {
    const { repository } = host;
    const text = await cleanText('the task', readTask(flags.task, flags.cwd));
    const { local, upstream, known } = await branchToLandOn(repository, flags.base);
    const config = await readConfigInForce(repository, known);
    const staleConfig = workingCopyNotice(repository, config);
    if (staleConfig) flags.onNotice?.(staleConfig);
    const settings = loadSettings({}, config);
    const options = withFlags(defaultOptions(settings), flags);
    await checkOptions(options, settings, modelsNamedBy(flags));

    // A pull request must not carry along what the local branch has not pushed.
    const target = settings.tasks.land === 'pull-request' ? upstream : local;
    if (target === local && known !== local)
      throw new CannotRun(`there is no local branch to land on: git branch ${branchOf(local)} ${upstream}`);
    const task = newTask({ text, options, base: target, target, onto: await tipOf(repository, target) });
    if (settings.gates.length === 0)
      flags.onNotice?.('Note: no gates are set, so nothing tests the work. init proposes some.');
    return follow(host, task, flags);
  });

async function branchToLandOn(repository: Repository, named?: string) {
  const ref = named ?? (await defaultBranch(repository));
  if (!ref) throw new CannotRun('cannot tell which branch is the default: commit to one, or name it with --base');
  const remote = await mainRemote(repository);
  const name = branchOf(ref.startsWith(`${remote}/`) ? `refs/remotes/${ref}` : ref);
  const [local, upstream] = [`refs/heads/${name}`, `refs/remotes/${remote}/${name}`];
  const isName = (await repository.git.ask(['check-ref-format', local])) !== undefined;
  for (const known of isName ? [local, upstream] : [])
    if (await resolveCommit(repository, known)) return { local, upstream, known };
  throw new CannotRun(`--base: there is no branch "${ref}"`);
}

function readTask(operand: string, folder = '.'): string {
  const file = path.resolve(folder, operand);
  if (operand.trim() === '' || !fs.existsSync(file) || fs.statSync(file).isDirectory()) {
    if (/^\S+\.(md|txt)$/i.test(operand)) throw new CannotRun(`there is no file ${operand}`);
    return operand;
  }
  if (isCredentialFile(file)) throw new CannotRun(`${operand} is a credential file, and is not sent to a model`);
  if (fs.statSync(file).size > 4 * MAX_TEXT_LENGTH) throw new CannotRun(`${operand} is too long for a task: split it`);
  const bytes = fs.readFileSync(file);
  if (bytes.includes(0) || !isUtf8(bytes)) throw new CannotRun(`${operand} is not text in UTF-8: save it so`);
  return new TextDecoder().decode(bytes);
}
