// GitLab, through the same client as the other forges. `@gitbeaker/rest` sends a POST again after a 502, which can
// post a note twice, and follows a redirect to any host with the token.
import type { Api } from '../api.ts';
import { escapePath, remembered } from '../fields.ts';
import type { Forge } from '../forge.ts';
import { loginOf, permissionOf } from './access.ts';
import { conversation, MergeRequestNotes } from './conversation.ts';
import { issues } from './issues.ts';
import { mergeRequests } from './merge-requests.ts';
import { groupOf } from './merge-trains.ts';
import { suggestionTag } from './placing.ts';
import { reviews } from './reviews.ts';
import { Project } from './shapes.ts';
import { statuses } from './statuses.ts';
import { waitJob } from './wait-job.ts';

export function openGitLab(api: Api): Forge {
  const { web, token } = api.site;
  // The project may have been named by its number, which no page's address holds.
  let name = api.repository;
  const project = remembered(async () => {
    const found = await api.get(api.site.apiPathOf(api.repository), Project);
    name = found.path_with_namespace ?? name;
    return found;
  });
  const pageOf = (iid: number) => `${web}/${name}/-/merge_requests/${iid}`;
  const notes = new MergeRequestNotes(api, pageOf);
  const self = remembered(() => loginOf(api));
  const linkTo: Forge['linkTo'] = (commit, { path, startLine, endLine }) =>
    `${web}/${name}/-/blob/${commit}/${escapePath(path)}${/\.(md|markdown|rst|adoc|org|csv)$/i.test(path) ? '?plain=1' : ''}` +
    `#L${startLine}${endLine > startLine ? `-${endLine}` : ''}`;

  return {
    // A job's own token cannot write a note.
    ciLogin: '',
    scopes: {
      check: 'the scope `api`, the role Developer, and the right to merge into the source branch if that is protected',
      push: 'the scope `api` and the role Developer',
    },
    referenceTo: (pull) => `!${pull}`,
    // A note may have 1,000,000 characters, and far fewer are readable.
    longestBody: 100_000,
    longestCheckSummary: 60_000,
    gitAccess: () =>
      token ? { origin: new URL(web).origin, authorization: `Basic ${btoa(`oauth2:${token}`)}` } : undefined,
    ...{ self, linkTo, suggestionTag },
    permissionOf: (login) => permissionOf(api, login, notes.userIds.get(login)),
    groupOf: (pull) => groupOf(api, pull),
    ...mergeRequests(api, project, pageOf),
    ...issues(api, () => name),
    ...conversation(api, notes),
    ...reviews(api, notes, { self, linkTo }),
    ...statuses(api, project),
    ...waitJob(api, project),
  };
}
