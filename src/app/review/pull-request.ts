import { CannotRun } from '../../domain/errors.ts';
import type { Forge } from '../../forge/forge.ts';
import { attend } from '../../pulls/attend.ts';
import type { Host } from '../../pulls/host.ts';
import type { Judged } from '../../pulls/judge.ts';
import type { Attended, Errand } from '../../pulls/request.ts';
import { refuseTogether } from '../caller.ts';
import type { ReviewOptions } from '../options.ts';
import type { PullRequestReport } from '../results.ts';
import { type HostOptions, openHost } from './pull-host.ts';

export interface PullRequestOptions extends HostOptions {
  /** Hears each result before anything more can fail: once when it is judged, and once at the end. */
  onReport?(report: PullRequestReport, judged?: Judged & { forge: Forge }): void;
}

export interface PullRequestAnswer {
  attended: Attended;
  report: PullRequestReport;
}

export async function reviewPullRequest(options: ReviewOptions & PullRequestOptions): Promise<PullRequestAnswer> {
  refuseTogether(options, 'pr', 'base', 'head', 'staged', 'worktree', 'dryRun');
  const { host, number } = await openHost(options, String(options.pr));
  if (number === undefined) throw new CannotRun('--pr takes the number or the URL of a pull request');
  return answer(host, { number, post: options.post ?? false, full: options.full }, options);
}

/** Answers what a forge's event asks for. */
export const answerEvent = async (errand: Errand, options: PullRequestOptions): Promise<PullRequestAnswer> =>
  answer((await openHost(options)).host, errand, options);

async function answer(host: Host, errand: Errand, { onReport }: PullRequestOptions): Promise<PullRequestAnswer> {
  const onJudged = (judged: Judged) =>
    onReport?.(reportOf({ outcome: 'judged', ...judged }, errand), { ...judged, forge: host.forge });
  const attended = await attend(host, { ...errand, onJudged });
  const report = reportOf(attended, errand);
  onReport?.(report);
  if (attended.outcome !== 'skipped' && attended.refusal && !attended.judgement.override)
    throw new CannotRun(attended.refusal);
  return { attended, report };
}

function reportOf(attended: Attended, { number }: Errand): PullRequestReport {
  const { outcome } = attended;
  if (outcome === 'skipped')
    return { verdict: 'incomplete', pullRequest: { number, outcome, why: attended.why, override: attended.override } };
  const { judgement, recheck }: Judged = attended;
  const { receipt, round, verdict, head, findings, dismissed, override } = judgement;
  const fate = outcome === 'judged' ? { url: attended.url } : { why: attended.why };
  return {
    ...(receipt ?? { verdict, head, findings, dismissed }),
    recheck: recheck ?? round,
    pullRequest: { number, outcome, ...fate, override },
  };
}
