// The payloads of GitLab's webhooks, after doc/user/project/integrations/webhook_events.md.
import { userOf } from './instance.js';

const hookOf = ({ project, web }, object_kind, login, more) => ({
  ...{ object_kind, user: userOf(login), ...more },
  project: {
    id: project.id,
    path_with_namespace: project.path_with_namespace,
    git_http_url: `${web}.git`,
    web_url: web,
  },
});

const attributesOf = ({ fields: { id, iid, state, source_branch, target_branch, target_project_id, sha } }) => ({
  ...{ id, iid, state, source_branch, target_branch, target_project_id, merge_commit_sha: null },
  last_commit: { id: sha },
});

export const requestHook = (instance, request, action, more) =>
  hookOf(instance, 'merge_request', request.fields.author.username, {
    object_attributes: { ...attributesOf(request), action, ...more },
  });

export const noteHook = (instance, request, { id, body: note, author, type, system, internal }, action = 'create') =>
  hookOf(instance, 'note', author.username, {
    object_attributes: { id, note, type, system, internal, action, noteable_type: 'MergeRequest' },
    merge_request: attributesOf(request),
  });

/** Its `ref` is the source branch's, whatever kind of pipeline it is. */
export const pipelineHook = (instance, request, { id, sha, source }, status = 'pending') =>
  hookOf(instance, 'pipeline', 'author', {
    object_attributes: { id, iid: 7, sha, source, status, ref: request.fields.source_branch },
    merge_request: source === 'merge_request_event' ? attributesOf(request) : null,
  });

/** A trigger puts its own ref in place of the deployment's. */
export const deploymentHook = (instance, login, { environment, status }) =>
  hookOf(instance, 'deployment', login, { environment, status, deployable_id: null, ref: 'main' });

export const pushHook = (instance, ref) => ({ ...hookOf(instance, 'push', 'author', { ref }), user: undefined });
