import { taskDiff, taskStatus } from '../../../app/tasks/status.ts';
import { renderTasks } from '../../../report/task.ts';
import { inert } from '../../../report/terminal-text.ts';
import { renderTranscripts } from '../../../report/transcripts.ts';
import { asCaller } from '../caller.ts';
import { EXIT, type GlobalOptions, printJson, printTask } from '../output.ts';

export async function status(options: GlobalOptions & { transcripts?: boolean }, id?: string): Promise<number> {
  const found = await taskStatus({ ...asCaller(options), id });
  if ('tasks' in found) {
    if (options.json) printJson(found);
    else process.stdout.write(renderTasks(found.tasks));
    return EXIT.ok;
  }
  if (found.transcripts && !options.json) process.stdout.write(`${inert(renderTranscripts(found.transcripts))}\n\n`);
  return printTask(found, options);
}

export async function diff(options: GlobalOptions, id = ''): Promise<number> {
  const task = await taskDiff({ ...asCaller(options), id });
  if (options.json) printJson(task);
  else process.stdout.write(inert(task.diff));
  return EXIT.ok;
}
