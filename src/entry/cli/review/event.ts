import fs from 'node:fs';
import { answerEvent } from '../../../app/review/pull-request.ts';
import { requestOfEvent } from '../../../pulls/events.ts';
import { CannotRun, messageOf } from '../../../util/errors.ts';
import { EXIT, notice, printJson } from '../output.ts';
import { tuneForShortRuns } from '../tuning.ts';
import { type PullFlags, printAnswer } from './pull-request.ts';

export async function run(options: PullFlags): Promise<number> {
  tuneForShortRuns();
  const { GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: file, GITHUB_RUN_ATTEMPT: attempt } = process.env;
  if (!name || !file)
    throw new CannotRun(
      'GITHUB_EVENT_NAME and GITHUB_EVENT_PATH are not set: outside a workflow, use review --pr N --post',
    );
  const request = requestOfEvent(name, readEvent(file));
  if (!request) {
    notice(`This ${name} event concerns no pull request.`);
    if (options.json) printJson({});
    return EXIT.ok;
  }
  // The keyless job is its own check, so it has to give its answer each time. A rerun finishes what a failure left.
  const onlyIfNew = request.onlyIfNew && !options.keyless && !(Number(attempt) > 1);
  const code = await printAnswer(options, (caller) =>
    answerEvent({ ...request, onlyIfNew, post: !options.keyless }, caller),
  );
  // The check carries the verdict. A red job would outlast a mark or an override.
  return options.keyless ? code : EXIT.ok;
}

function readEvent(file: string): unknown {
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8'));
  } catch (error) {
    throw new CannotRun(`cannot read the event in ${file}: ${messageOf(error)}`);
  }
}
