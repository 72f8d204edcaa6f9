// What the fake GitLab takes and gives. Every request and reply is held to this, and check-description.mjs holds this
// to GitLab's published OpenAPI description.
import * as z from 'zod';

const [text, int, flag] = [z.string(), z.int(), z.boolean()];
const time = z.iso.datetime();
/** Any field of a reply can be `null`. */
const entity = (fields) =>
  z.strictObject(Object.fromEntries(Object.entries(fields).map(([name, type]) => [name, type.nullish()])));
const form = (required, optional = {}) => z.strictObject({ ...z.object(optional).partial().shape, ...required });
const paged = (filters) => form({}, { page: int, per_page: int, ...filters });

const User = entity({ id: int, username: text, name: text, state: text });
const Project = entity({
  ...{ id: int, path_with_namespace: text, default_branch: text, http_url_to_repo: text, ci_config_path: text },
  ...{ only_allow_merge_if_pipeline_succeeds: flag, allow_merge_on_skipped_pipeline: flag },
});
const Pipeline = entity({
  id: int,
  project_id: int,
  sha: text,
  ref: text,
  source: text,
  status: text,
  created_at: time,
});
const Listed = entity({
  ...{ id: int, iid: int, project_id: int, web_url: text, title: text, description: text, author: User },
  ...{ labels: z.array(text), draft: flag, state: text, created_at: time, sha: text, user_notes_count: int },
  ...{ target_branch: text, source_branch: text, target_project_id: int, source_project_id: int },
  ...{ merge_commit_sha: text, squash_commit_sha: text },
});
const DiffRefs = { base_sha: text, start_sha: text, head_sha: text };
const MergeRequest = Listed.extend(entity({ diff_refs: entity(DiffRefs), head_pipeline: Pipeline }).shape);
const Position = form(
  { ...DiffRefs, position_type: z.enum(['text', 'image', 'file']) },
  { old_path: text, new_path: text, old_line: int, new_line: int },
);
const Note = entity({
  ...{ id: int, type: text, body: text, author: User, created_at: time, updated_at: time, system: flag },
  ...{ noteable_type: text, noteable_iid: int, internal: flag, position: entity(Position.shape) },
  ...{ resolvable: flag, resolved: flag, resolved_at: time },
});
const Discussion = entity({ id: text, individual_note: flag, notes: z.array(Note) });
const Status = entity({
  ...{ id: int, sha: text, ref: text, status: text, name: text, description: text, target_url: text },
  ...{ allow_failure: flag, pipeline_id: int, author: User, created_at: time },
});
const Approvals = entity({ approved_by: z.array(entity({ user: User })) });
const Branch = entity({ name: text, commit: entity({ id: text }) });
const Version = entity({ id: int, head_commit_sha: text, base_commit_sha: text, start_commit_sha: text });
const PushData = entity({ action: text, ref: text, ref_type: text, commit_from: text, commit_to: text });
const Car = entity({ id: int, merge_request: entity({ iid: int }), pipeline: Pipeline, target_branch: text });
const Environment = entity({ id: int, name: text });
const body = form({ body: text });

const PROJECT = '/projects/{id}';
const REQUEST = `${PROJECT}/merge_requests/{merge_request_iid}`;

/** By name: the method, the route, what it takes and what it gives. */
export const DESCRIPTION = {
  user: ['GET', '/user', form({}), User.pick({ id: true, username: true, name: true })],
  users: ['GET', '/users', paged({ username: text }), z.array(User)],
  project: ['GET', PROJECT, form({}, { license: flag, with_custom_attributes: flag }), Project],
  member: ['GET', `${PROJECT}/members/all/{user_id}`, form({}), User.extend({ access_level: int })],
  events: [
    ...['GET', `${PROJECT}/events`, paged({ action: text })],
    z.array(entity({ id: int, author: User, push_data: PushData })),
  ],
  issue: [
    ...['GET', `${PROJECT}/issues/{issue_iid}`, form({})],
    entity({ iid: int, title: text, description: text, confidential: flag }),
  ],
  branches: ['GET', `${PROJECT}/repository/branches`, paged(), z.array(Branch)],
  branch: ['GET', `${PROJECT}/repository/branches/{branch}`, form({}), Branch],
  commit: ['GET', `${PROJECT}/repository/commits/{sha}`, form({}), entity({ id: text, parent_ids: z.array(text) })],
  statuses: ['GET', `${PROJECT}/repository/commits/{sha}/statuses`, paged(), z.array(Status)],
  setStatus: [
    ...['POST', `${PROJECT}/statuses/{sha}`],
    form(
      { state: z.enum(['pending', 'running', 'success', 'failed', 'canceled', 'skipped']) },
      { name: text, ref: text, description: text, target_url: text, pipeline_id: int },
    ),
    Status,
  ],
  train: ['GET', `${PROJECT}/merge_trains/{target_branch}`, paged({ scope: z.enum(['active']) }), z.array(Car)],
  deploy: [
    ...['POST', `${PROJECT}/deployments`],
    form({
      environment: text,
      sha: text,
      ref: text,
      tag: flag,
      status: z.enum(['running', 'success', 'failed', 'canceled']),
    }),
    entity({ id: int, environment: Environment }),
  ],
  stopEnvironment: ['POST', `${PROJECT}/environments/{environment_id}/stop`, form({}), Environment],
  deleteEnvironment: ['DELETE', `${PROJECT}/environments/{environment_id}`, form({}), z.undefined()],

  requests: [
    ...['GET', `${PROJECT}/merge_requests`],
    paged({ state: z.enum(['opened', 'merged', 'closed']), source_branch: text, target_branch: text }),
    z.array(Listed),
  ],
  open: [
    ...['POST', `${PROJECT}/merge_requests`],
    form({ title: text, source_branch: text, target_branch: text }, { description: text }),
    MergeRequest,
  ],
  request: [
    ...['GET', REQUEST],
    form({}, { render_html: flag, include_diverged_commits_count: flag, include_rebase_in_progress: flag }),
    MergeRequest,
  ],
  versions: ['GET', `${REQUEST}/versions`, paged(), z.array(Version)],
  approvals: ['GET', `${REQUEST}/approvals`, form({}), Approvals],
  approve: ['POST', `${REQUEST}/approve`, form({}, { sha: text }), Approvals],
  unapprove: ['POST', `${REQUEST}/unapprove`, form({}), Approvals],

  notes: ['GET', `${REQUEST}/notes`, paged({ sort: z.enum(['asc', 'desc']) }), z.array(Note)],
  addNote: ['POST', `${REQUEST}/notes`, body, Note],
  editNote: ['PUT', `${REQUEST}/notes/{note_id}`, body, Note],
  discussions: ['GET', `${REQUEST}/discussions`, paged(), z.array(Discussion)],
  addDiscussion: ['POST', `${REQUEST}/discussions`, form({ body: text }, { position: Position }), Discussion],
  resolve: ['PUT', `${REQUEST}/discussions/{discussion_id}`, form({ resolved: flag }), Discussion],
  addReply: ['POST', `${REQUEST}/discussions/{discussion_id}/notes`, body, Note],
  editReply: ['PUT', `${REQUEST}/discussions/{discussion_id}/notes/{note_id}`, body, Note],
};

const ROUTES = Object.entries(DESCRIPTION).map(([operation, [method, route, takes, gives]]) => ({
  ...{ operation, method, takes, gives },
  pattern: new RegExp(`^${route.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`),
}));

export function findRoute(method, path) {
  const route = ROUTES.find((one) => one.method === method && one.pattern.test(path));
  const parts = Object.entries(route?.pattern.exec(path).groups ?? {});
  return (
    route && { ...route, parts: Object.fromEntries(parts.map(([name, part]) => [name, decodeURIComponent(part)])) }
  );
}

/** A query's values arrive as text. */
export const typed = ({ takes }, query) =>
  Object.fromEntries(
    [...query].map(([name, value]) => [
      name,
      /^(\d+|true|false)$/.test(value) && !takes.shape[name]?.safeParse(value).success ? JSON.parse(value) : value,
    ]),
  );

export function faultIn(shape, value) {
  const { error } = shape.safeParse(value);
  return error && z.prettifyError(error);
}
