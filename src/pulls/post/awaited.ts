// Lets the CI job end that holds a pull request until our check has taken over.
import { CHECK_NAME } from '../../domain/pull.ts';
import { fetchFile, pushFile } from '../../infra/git/remote/remote-file.ts';
import { maskText } from '../../secrets/mask.ts';
import { CannotRun } from '../../util/errors.ts';
import type { PullRequestView } from '../read/view.ts';

const MAX_BYTES = 1000;

/** A failure stops no review. The job goes on blocking, and the next look tries again. */
export async function releaseWaitingJob({ host, pull }: PullRequestView): Promise<void> {
  try {
    const awaited = await host.forge.awaitedFile?.(pull.number, CHECK_NAME);
    if (!awaited) return;
    const file = { ...awaited, maxBytes: MAX_BYTES };
    const now = await fetchFile(host.repository, file);
    if (now.text !== awaited.text) await pushFile(host.repository, file, now, awaited.text);
  } catch (error) {
    if (!(error instanceof CannotRun)) throw error;
    host.notice(
      `Note: a CI job may go on waiting for the check. Telling it needs ${host.forge.scopes.push}: ${await maskText(error.message)}`,
    );
  }
}
