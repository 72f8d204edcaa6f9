// A fake GitHub over real git, as a world (see forge.js).
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { cloneOf, forgeFor } from './forge.js';
import { faultOf } from './github/faults.js';
import { Hub, REPOSITORY, userOf } from './github/hub.js';
import { addReply } from './github/reviews.js';
import { Server } from './github/server.js';
import { TOKENS, tokenOf } from './github/tokens.js';

/**
 * Beyond a world, it has `requests` and `violations` (server.js), `fail(fault)` (faults.js), `envFor(kind)` (tokens.js,
 * or `none`), `settings`, which may be changed, `advance(ms)` for the rate limits' clock, and its records in `hub`.
 */
export async function githubWorld(options) {
  const settings = { isPrivate: true, mayActionsApprove: false, hasGraphql: true, ...options };
  const listener = http.createServer((request, response) => server.handle(request, response)).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const url = `http://127.0.0.1:${listener.address().port}`;
  const hub = new Hub(url, settings);
  const server = new Server(hub);
  const envFor = (kind) => ({
    GITHUB_API_URL: `${url}/api/v3`,
    GITHUB_GRAPHQL_URL: `${url}/api/graphql`,
    GITHUB_SERVER_URL: url,
    GITHUB_REPOSITORY: REPOSITORY,
    ...(kind !== 'none' && { GITHUB_TOKEN: tokenOf(kind) }),
  });
  // People are slow: each of their acts begins a new minute for the rate limits.
  const slow = Object.entries(actsOn(hub)).map(([name, act]) => [
    name,
    async (...args) => {
      server.limits.advance(60_000);
      return act(...args);
    },
  ]);
  const world = {
    ...Object.fromEntries(slow),
    env: envFor('actions'),
    cloneUrl: `${url}/${REPOSITORY}.git`,
    bot: TOKENS.actions.login,
    forge: await forgeFor(envFor('observer')),
    clone: (...flags) => cloneOf(world, flags),
    close: async () => listener.close().closeAllConnections(),

    hub,
    settings,
    envFor,
    requests: server.requests,
    violations: server.violations,
    fail: (fault) => void server.faults.push(faultOf(fault)),
    advance: (milliseconds) => server.limits.advance(milliseconds),
  };
  return world;
}

function actsOn(hub) {
  const { bare } = hub;
  const tipOf = (branch) => bare.tip(branch);
  return {
    push(repo, ref, branch, login = 'admin') {
      const commit = repo.tip(ref);
      const open = hub.pulls.filter(({ state }) => state === 'open');
      const moved = open.filter(({ head }) => head.ref === branch);
      const refs = moved.map(({ number }) => `refs/pull/${number}/head`);
      if (!moved.some(({ head }) => head.repo.fork)) refs.push(`refs/heads/${branch}`);
      repo.pushTo(bare, commit, refs);
      for (const { head } of moved) head.sha = commit;
      const name = `refs/heads/${branch}`;
      const before = hub.activity.findLast((one) => one.ref === name)?.after;
      const kind = before ? { activity_type: 'push', before } : { activity_type: 'branch_creation' };
      hub.activity.push({ before: '0'.repeat(40), ...kind, ref: name, after: commit, actor: userOf(login) });
    },
    // Far from the pull requests' numbers, which are their places in a list.
    openIssue: (title, body) => hub.store(hub.issues, { number: 500 + hub.issues.length, title, body }).number,
    open: (options) => hub.open(options).number,
    retarget(number, base) {
      Object.assign(hub.pull(number).base, { ref: base, sha: tipOf(base) });
    },
    merge(number) {
      const pull = hub.pull(number);
      const parents = [tipOf(pull.base.ref), pull.head.sha];
      const tree = bare.git('merge-tree', '--write-tree', ...parents);
      const commit = bare.git(
        'commit-tree',
        tree,
        ...parents.flatMap((parent) => ['-p', parent]),
        '-m',
        `Merge pull request #${number} from acme/${pull.head.ref}`,
      );
      bare.git('update-ref', `refs/heads/${pull.base.ref}`, commit);
      Object.assign(pull, { state: 'closed', merged: true, merged_at: hub.now(), merge_commit_sha: commit });
    },
    say: (number, login, body) => hub.write(hub.comments, hub.pull(number), login, 'issuecomment-', { body }).id,
    reply: (number, { path, comments: [{ id }] }, login, body) =>
      addReply(hub, hub.pull(number), { id, path }, login, body).id,
    edit(id, body) {
      hub.edit(
        [...hub.comments, ...hub.reviewComments].find((comment) => comment.id === id),
        body,
      );
    },
    remove(id) {
      for (const list of [hub.comments, hub.reviewComments]) {
        const at = list.findIndex((comment) => comment.id === id);
        if (at >= 0) list.splice(at, 1);
      }
    },
    failCheck(commit, name, text) {
      const job = { app: { slug: 'github-actions' }, isJob: true, external_id: randomUUID() };
      const result = { status: 'completed', conclusion: 'failure', output: { text } };
      hub.store(hub.checkRuns, { name, head_sha: commit, ...job, ...result });
    },
  };
}
