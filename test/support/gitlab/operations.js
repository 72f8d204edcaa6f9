import { deploymentHook } from './hooks.js';
import { found, LEVELS, Refusal, userOf } from './instance.js';
import { NOTES, notesOf } from './notes.js';
import { headPipelineOf, PIPELINES } from './pipelines.js';

const approvalsOf = ({ approvers }) => ({ approved_by: [...approvers].map((login) => ({ user: userOf(login) })) });

function detailsOf(instance, request) {
  const [{ base_commit_sha: base_sha, start_commit_sha: start_sha, head_commit_sha: head_sha }] = request.versions;
  return {
    ...{ ...request.fields, user_notes_count: notesOf(request).length, diff_refs: { base_sha, start_sha, head_sha } },
    head_pipeline: headPipelineOf(instance, request) ?? null,
  };
}

const environmentOf = ({ environments }, id) => found(environments.find((one) => one.id === Number(id)));

/** Each gets the instance, and the call's parameters with its `login` and its merge `request`. */
export const OPERATIONS = {
  ...NOTES,
  ...PIPELINES,
  user: (_, { login }) => ({ id: userOf(login).id, username: login, name: login }),
  users: (_, { username }) => (username in LEVELS ? [userOf(username)] : []),
  project: ({ project }) => project,
  member(_, { user_id }) {
    const login = Object.keys(LEVELS).find((name) => userOf(name).id === Number(user_id));
    return { ...userOf(login), access_level: found(LEVELS[login]) };
  },
  events: ({ events }) => events.toReversed(),
  issue: ({ issues }, { issue_iid }) => found(issues[issue_iid - 1]),
  branches: (instance) => [OPERATIONS.branch(instance, { branch: 'main' })],
  branch: (instance, { branch }) => ({ name: branch, commit: { id: found(instance.tipOf(branch), 'Branch') } }),
  commit: (instance, { sha }) => ({
    id: sha,
    parent_ids: found(instance.ask('log', '-1', '--format=%H %P', sha), 'Commit')
      .split(' ')
      .slice(1),
  }),

  deploy(instance, { login, ...deployment }) {
    for (const field of ['sha', 'ref'])
      if (!instance.ask('rev-parse', '--verify', `${deployment[field]}^{commit}`))
        throw new Refusal(400, { [field]: ['does not exist'] });
    const environment = { id: instance.nextId(), name: deployment.environment };
    instance.environments.push({ ...environment });
    instance.deploymentHooks.push(deploymentHook(instance, login, deployment));
    return { id: instance.nextId(), environment };
  },
  stopEnvironment(instance, { environment_id }) {
    const { id, name } = Object.assign(environmentOf(instance, environment_id), { isStopped: true });
    return { id, name };
  },
  deleteEnvironment(instance, { environment_id }) {
    const environment = environmentOf(instance, environment_id);
    if (!environment.isStopped) throw new Refusal(403, '403 Forbidden');
    instance.environments = instance.environments.filter((one) => one !== environment);
  },

  requests: ({ requests }, filter) =>
    requests
      .map(({ fields }) => fields)
      .filter((one) =>
        ['state', 'source_branch', 'target_branch'].every((key) => one[key] === (filter[key] ?? one[key])),
      )
      .reverse(),
  request: (instance, { request }) => detailsOf(instance, request),
  open(instance, { source_branch: head, target_branch: base, title, description = '', login: author }) {
    // GitLab answers before it has made the diff.
    return { ...instance.open({ head, base, title, description, author }).fields, sha: null, diff_refs: null };
  },
  versions: ({ settings }, { request }) => request.versions.slice(settings.versionsLag-- > 0 ? 1 : 0),

  approvals: (_, { request }) => approvalsOf(request),
  approve({ settings }, { request, login, sha }) {
    if (sha && sha !== request.fields.sha) throw new Refusal(409, 'SHA does not match HEAD of source branch');
    if (!settings.mayApprove || request.approvers.has(login)) throw new Refusal(401, '401 Unauthorized');
    request.approvers.add(login);
    return approvalsOf(request);
  },
  unapprove: (_, { request, login }) => found(request.approvers.delete(login)) && approvalsOf(request),
};
