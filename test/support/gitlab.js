// A fake GitLab over real git, as a world (see forge.js).
import { once } from 'node:events';
import http from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { cloneOf, forgeFor } from './forge.js';
import { faultOf } from './github/faults.js';
import { noteHook, pushHook, requestHook } from './gitlab/hooks.js';
import { BOT, Instance, userOf } from './gitlab/instance.js';
import { addNote, discussionOf, editNote, notesOf } from './gitlab/notes.js';
import { addPipeline, addStatus, headPipelineOf, jobsOf, mayMerge, runPipeline } from './gitlab/pipelines.js';
import { Server, tokenOf } from './gitlab/server.js';
import { Pull } from './pull.js';

/**
 * The project is in a subgroup, of an instance that is served under a path. Beyond a world, it has `requests` and
 * `violations` (server.js), `fail(fault)` (github/faults.js), `envFor(login, scope)`, `settings`, which may be changed,
 * `runPipeline(number, kind)`, `jobsOf(number)` and `mayMerge(number)` (pipelines.js), and its records in `instance`.
 */
export async function gitlabWorld(options) {
  const settings = { project: 'acme/web/shop', root: '/gitlab', mayApprove: true, versionsLag: 0, ...options };
  const listener = http.createServer((request, response) => server.handle(request, response)).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const url = `http://127.0.0.1:${listener.address().port}${settings.root}`;
  const instance = new Instance(url, settings);
  const server = new Server(instance);
  const envFor = (...who) => ({ GITLAB_URL: url, GITLAB_PROJECT: settings.project, GITLAB_TOKEN: tokenOf(...who) });
  const acts = Object.entries(actsOn(instance)).map(([name, act]) => [name, async (...args) => act(...args)]);
  const world = {
    ...Object.fromEntries(acts),
    env: envFor(BOT),
    cloneUrl: instance.project.http_url_to_repo,
    bot: BOT,
    forge: await forgeFor({ ...envFor(BOT), GITLAB_TOKEN: `${tokenOf(BOT)}.observer` }),
    clone: (...flags) => cloneOf(world, flags),
    jobFor: (event, runner) => jobFor(hookFor(instance, event), runner),
    close: async () => listener.close().closeAllConnections(),

    ...{
      url,
      instance,
      settings,
      envFor,
      oauth: server.oauth,
      requests: server.requests,
      violations: server.violations,
    },
    fail: (fault) => void server.faults.push(faultOf(fault)),
    runPipeline: (number, ...more) => runPipeline(instance, instance.request(number), ...more),
    mayMerge: (number) => mayMerge(instance, instance.request(number)),
    jobsOf: (number) => jobsOf(instance, instance.request(number)),
  };
  return world;
}

/** A `Pull` on a world of its own. The test fails if a request breaks the description, or runs a quick action. */
export async function pullOnGitLab(options, settings) {
  const world = await gitlabWorld(settings);
  onTestFinished(async () => {
    await world.close();
    expect([world.violations, world.instance.quickActions]).toEqual([[], []]);
  });
  const pull = await Pull.on(world, options);
  return Object.assign(pull, { request: world.instance.request(pull.number) });
}

/** For an event that is named as GitHub names it. */
function hookFor(instance, [name, { action, pull_request, issue }]) {
  // The trigger's own ref replaces the one that was pushed.
  if (name === 'push') return pushHook(instance, 'main');
  const request = instance.request((pull_request ?? issue).number);
  const lastSaid = notesOf(request).findLast(({ author }) => author.username !== BOT);
  if (name.includes('comment')) return noteHook(instance, request, lastSaid);
  const oldrev = action === 'synchronize' ? request.versions[1]?.head_commit_sha : undefined;
  return requestHook(instance, request, action === 'opened' ? 'open' : 'update', { oldrev });
}

/** The variables of the pipeline that a webhook triggers. */
export function jobFor(hook, runner) {
  runner.write({ 'payload.json': JSON.stringify(hook) });
  return { GITLAB_CI: 'true', CI_PIPELINE_SOURCE: 'trigger', TRIGGER_PAYLOAD: runner.path('payload.json') };
}

function actsOn(instance) {
  const { bare } = instance;
  const note = (id) => instance.requests.flatMap(notesOf).find((one) => one.id === id);
  return {
    push(repo, ref, branch, login = 'author') {
      const [commit, before] = [repo.tip(ref), instance.tipOf(branch)];
      const moved = instance.requests.filter(
        ({ fields }) => fields.state === 'opened' && fields.source_branch === branch,
      );
      const isInFork = moved.some(({ fields }) => fields.source_project_id !== fields.target_project_id);
      repo.pushTo(bare, commit, [`refs/${isInFork ? 'keep-around' : 'heads'}/${branch}`]);
      const push_data = { ref: branch, ref_type: 'branch', commit_from: before ?? null, commit_to: commit };
      if (!isInFork) instance.events.push({ id: instance.nextId(), author: userOf(login), push_data });
      for (const request of moved) {
        instance.addVersion(request, commit);
        addNote(instance, request, login, 'added 1 commit', { system: true });
      }
    },
    open: (options) => instance.open(options).fields.iid,
    openIssue: (title, description, more) =>
      instance.issues.push({ iid: instance.issues.length + 1, title, description, confidential: false, ...more }),
    retarget(number, base) {
      const request = instance.request(number);
      request.fields.target_branch = base;
      instance.addVersion(request, request.fields.sha);
      // MergeRequests::UpdateService starts another merge request pipeline, and no branch pipeline.
      const { source, ref } = headPipelineOf(instance, request) ?? {};
      if (source === 'merge_request_event') runPipeline(instance, request, ref.endsWith('head') ? 'head' : 'merge');
    },
    merge(number, { isFastForward } = {}) {
      const request = instance.request(number);
      const { fields } = request;
      const commit = isFastForward ? null : instance.mergeOnto(instance.tipOf(fields.target_branch), request);
      bare.git('update-ref', `refs/heads/${fields.target_branch}`, commit ?? fields.sha);
      Object.assign(fields, { state: 'merged', merge_commit_sha: commit });
    },
    say: (number, login, body, more) => addNote(instance, instance.request(number), login, body, more).id,
    reply(number, { comments: [first] }, login, body) {
      const request = instance.request(number);
      return addNote(instance, request, login, body, { discussion: discussionOf(request, first.id) }).id;
    },
    edit: (id, body) => editNote(instance, note(id), body),
    remove(id) {
      for (const request of instance.requests) {
        for (const discussion of request.discussions)
          discussion.notes = discussion.notes.filter((one) => one.id !== id);
        request.discussions = request.discussions.filter(({ notes }) => notes.length > 0);
      }
    },
    failCheck(sha, name, description) {
      const { source_branch: ref } = instance.requests.findLast(({ fields }) => fields.sha === sha).fields;
      const pipeline = instance.pipelines.findLast((one) => one.sha === sha) ?? addPipeline(instance, { sha, ref });
      addStatus(instance, pipeline, 'author', { name, status: 'failed', description });
    },
  };
}
