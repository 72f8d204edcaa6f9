// Pipelines and commit statuses, after GitLab's Ci::CreateCommitStatusService and PipelinesForMergeRequestFinder.
import { found, Refusal, userOf } from './instance.js';

export function addPipeline(instance, fields) {
  const made = { id: instance.nextId(), created_at: instance.now(), project_id: instance.project.id };
  instance.pipelines.push({ ...made, source: 'external', ...fields });
  return instance.pipelines.at(-1);
}

/**
 * `kind` is `head` for a detached pipeline, `merge` for merged results, or `train`. It has the `jobs` of the settings,
 * by default one that has passed.
 */
export function runPipeline(instance, request, kind, more) {
  const { iid, sha: head, target_branch } = request.fields;
  const ahead = instance.cars.filter((car) => car.merge_request.iid !== iid);
  const parent = (kind === 'train' && ahead.at(-1)?.pipeline.sha) || instance.tipOf(target_branch);
  const [sha, ref] = [
    kind === 'head' ? head : instance.mergeOnto(parent, request),
    `refs/merge-requests/${iid}/${kind}`,
  ];
  instance.bare.git('update-ref', ref, sha);
  const pipeline = addPipeline(instance, { sha, ref, source: 'merge_request_event', ...more });
  instance.sourceShas.set(pipeline.id, head);
  for (const [name, status] of Object.entries(instance.settings.jobs ?? { test: 'success' }))
    addStatus(instance, pipeline, 'author', { name, status });
  if (kind === 'train')
    instance.cars = [...ahead, { id: instance.nextId(), merge_request: { iid }, pipeline, target_branch }];
  return pipeline;
}

export function addStatus(instance, { id: pipeline_id, sha, ref }, login, fields) {
  const isOlder = (one) => one.pipeline_id === pipeline_id && one.name === fields.name;
  const made = { id: instance.nextId(), created_at: instance.now(), author: userOf(login), allow_failure: false };
  instance.statuses = [
    ...instance.statuses.filter((one) => !isOlder(one)),
    { pipeline_id, sha, ref, ...made, ...fields },
  ];
  return instance.statuses.at(-1);
}

/** A merge request's own pipelines come before those of its branch, however old they are. */
const newestPipelineOf = ({ pipelines }, { fields, versions }) =>
  pipelines.findLast(({ source, ref }) => source === 'merge_request_event' && ref.split('/')[2] === `${fields.iid}`) ??
  pipelines.findLast(
    ({ project_id, ref, sha }) =>
      project_id === fields.source_project_id &&
      ref === fields.source_branch &&
      versions.some((version) => version.head_commit_sha === sha),
  );

/** A status on the tip of the source branch makes its pipeline the head, until GitLab makes another. */
export function headPipelineOf(instance, request) {
  const [newest, { lastStatus }] = [newestPipelineOf(instance, request), request];
  return lastStatus?.id > newest?.id ? instance.pipelines.find(({ id }) => id === lastStatus.pipeline_id) : newest;
}

/** The jobs that "Pipelines must succeed" looks at, by name. */
export function jobsOf(instance, request) {
  const jobs = instance.statuses.filter(({ pipeline_id }) => pipeline_id === headPipelineOf(instance, request)?.id);
  return Object.fromEntries(jobs.map(({ name, status }) => [name, status]));
}

/** After CheckCiStatusService and Status::Composite. A pipeline with no job was skipped. */
export function mayMerge(instance, request) {
  const { project, statuses, sourceShas } = instance;
  if (!project.only_allow_merge_if_pipeline_succeeds) return true;
  const pipeline = headPipelineOf(instance, request);
  if (!pipeline || ![pipeline.sha, sourceShas.get(pipeline.id)].includes(request.fields.sha)) return false;
  const jobs = statuses.filter(({ pipeline_id, status }) => pipeline_id === pipeline.id && status !== 'skipped');
  if (jobs.length === 0) return Boolean(project.allow_merge_on_skipped_pipeline);
  return jobs.every(({ status, allow_failure }) => status === 'success' || (allow_failure && status === 'failed'));
}

const pipelinesOn = (instance, sha) => {
  found(instance.ask('cat-file', '-t', sha), 'Commit');
  return instance.pipelines.filter((one) => one.sha === sha && one.project_id === instance.project.id);
};

export const PIPELINES = {
  statuses(instance, { sha }) {
    const ids = pipelinesOn(instance, sha).map(({ id }) => id);
    const all = instance.statuses.filter(({ pipeline_id }) => ids.includes(pipeline_id));
    return instance.settings.hidesPipelineIds ? all.map(({ pipeline_id, ...status }) => status) : all;
  },
  setStatus(instance, { sha, login, state, name = 'default', ref, pipeline_id, description, target_url }) {
    const isMeant = (one) => one.ref === (ref ?? one.ref) && one.id === (pipeline_id ?? one.id);
    const existing = pipelinesOn(instance, sha).findLast(isMeant);
    if (pipeline_id) found(existing, 'Pipeline for pipeline_id, sha and ref');
    const branchOf = () => instance.ask('branch', '--format=%(refname:short)', '--contains', sha).split('\n')[0];
    const pipeline = existing ?? addPipeline(instance, { sha, ref: found(ref ?? branchOf(), 'References for commit') });
    for (const [field, value] of Object.entries({ description, target_url }))
      if (value?.length > 255) throw new Refusal(400, { [field]: ['is too long (maximum is 255 characters)'] });

    const last = instance.statuses.find((one) => one.pipeline_id === pipeline.id && one.name === name)?.status;
    const event = { pending: 'enqueue', running: 'run' }[state];
    if (event && (last === 'running' || last === state))
      throw new Refusal(400, `Cannot transition status via :${event} from :${last}`);
    const status = addStatus(instance, pipeline, login, { name, status: state, description, target_url });
    for (const request of instance.requests) {
      const { source_branch, source_project_id, sha: tip } = request.fields;
      if (source_branch === pipeline.ref && source_project_id === pipeline.project_id && tip === sha)
        request.lastStatus = status;
    }
    return status;
  },
  train: ({ cars }, { target_branch }) => cars.filter((car) => car.target_branch === target_branch).reverse(),
};
