import type { PullRequestSettings } from '../../infra/config/pulls.ts';
import type { PullRequest } from '../../infra/forge/forge.ts';

const lists = (names: string[] = [], name: string) => names.some((one) => one.toLowerCase() === name.toLowerCase());

/** Why a pull request waits for a maintainer to ask, if it does. */
export function whyHeld(pull: PullRequest, { skip }: PullRequestSettings, holdsForks: boolean): string | undefined {
  const label = pull.labels.find((one) => lists(skip?.labels, one));
  if (holdsForks && pull.isFork) return 'it comes from a fork';
  if (skip?.drafts && pull.isDraft) return 'the settings skip drafts';
  if (lists(skip?.authors, pull.author)) return 'the settings skip its author';
  return label === undefined ? undefined : `the settings skip the label "${label}"`;
}
