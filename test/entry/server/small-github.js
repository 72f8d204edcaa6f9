// A GitHub that has only what an App cannot do without, for any number of repositories. Git is served as folders.
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { isAppItself } from '../../support/github/app.js';
import { Repo } from '../../support/repo.js';
import { appEnv } from '../../support/service.js';

const BOT = { login: 'reviewer[bot]' };

class Hosted {
  pulls = new Map();
  reviews = [];
  comments = [];
  runs = [];
  isInstalled = true;

  constructor(id, slug, repo) {
    this.repo = repo;
    this.facts = { id, full_name: slug, clone_url: repo.dir, default_branch: 'main' };
  }

  /** Opens a pull request of `branch`, or moves it there. */
  open(number, branch = 'feature', more = {}) {
    const sha = this.repo.git('rev-parse', branch);
    this.repo.git('update-ref', `refs/pull/${number}/head`, sha);
    const pull = { number, state: 'open', head: { sha, ref: branch }, base: { ref: 'main' } };
    this.pulls.set(number, { ...pull, ...more });
    return sha;
  }

  /** Makes the commit and the branch of a merge queue. */
  enqueue(number) {
    const git = this.repo.git.bind(this.repo);
    const [base, head] = [git('rev-parse', 'main'), this.pulls.get(number).head.sha];
    const merged = git('commit-tree', '-p', base, '-p', head, '-m', 'Merge', git('merge-tree', base, head));
    const ref = `refs/heads/gh-readonly-queue/main/pr-${number}-${base}`;
    git('update-ref', ref, merged);
    return { head_sha: merged, base_sha: base, head_ref: ref };
  }

  event = (action, more) => ({ action, repository: this.facts, installation: { id: 1 }, ...more });
  pullEvent = (action, number = 1) => this.event(action, { pull_request: this.pulls.get(number) });

  say(login, body, number = 1) {
    const comment = { id: this.comments.length + 1, number, body, user: { login }, created_at: new Date() };
    this.comments.push(comment);
    return this.event('created', { comment, sender: comment.user, issue: { number, pull_request: {} } });
  }

  conclusions = (sha) => this.runs.filter((run) => run.head_sha === sha).map((run) => run.conclusion);

  answer(route, body) {
    const [, number] = /\/(\d+)/.exec(route) ?? [];
    const ofPull = (list) => list.filter((one) => one.number === Number(number));
    const add = (list, item) => list[list.push({ id: list.length + 1, ...item }) - 1];
    const written = { ...body, number: Number(number), user: BOT };
    const [, login] = /^GET collaborators\/(.+)\/permission$/.exec(route) ?? [];
    if (login) return { permission: login === 'maintainer' ? 'write' : 'read' };
    const [, commit] = /^GET commits\/(.+)\/check-runs$/.exec(route) ?? [];
    if (commit) return { check_runs: this.runs.filter((run) => run.head_sha === commit) };
    return {
      'GET pulls': () => [...this.pulls.values()].filter(({ state }) => state === 'open'),
      'GET pulls/N': () => this.pulls.get(Number(number)),
      'GET pulls/N/comments': () => [],
      'GET pulls/N/reviews': () => ofPull(this.reviews),
      'POST pulls/N/reviews': () => add(this.reviews, written),
      'GET issues/N/comments': () => ofPull(this.comments),
      'POST issues/N/comments': () => add(this.comments, written),
      'POST check-runs': () => add(this.runs, body),
      'PATCH check-runs/N': () => Object.assign(this.runs[number - 1], body),
    }[route.replace(/\d+/, 'N')]?.();
  }
}

/** It lists no installation until `isListing` is set. `intercept(route, body)` may answer first, as `[status, body]`. */
export async function smallGitHub() {
  const [hosted, requests] = [[], []];
  function answer(route, token, body) {
    if (route === 'POST /app/installations/1/access_tokens' && isAppItself(token)) {
      const isLost = hosted.some((one) => !one.isInstalled && body.repository_ids?.includes(one.facts.id));
      return isLost ? [422, { message: 'Not accessible to the parent installation.' }] : [201, { token: 'ghs_small' }];
    }
    const repositories = hosted.filter((one) => one.isInstalled).map(({ facts }) => facts);
    if (hub.isListing && route === 'GET /app/installations') return [200, [{ id: 1 }]];
    if (hub.isListing && route === 'GET /installation/repositories') return [200, { repositories }];
    const [, method, slug, rest] = /^(\w+) \/repos\/([^/]+\/[^/]+)\/(.+)$/.exec(route) ?? [];
    const home = hosted.find(({ facts }) => facts.full_name === slug && token === 'ghs_small');
    const found = home?.answer(`${method} ${rest}`, body);
    return found ? [200, found] : [404, { message: 'Not Found' }];
  }
  const server = http.createServer(async (request, response) => {
    const route = `${request.method} ${request.url.replace(/\?.*/, '')}`;
    const body = JSON.parse((await text(request)) || '{}');
    requests.push(route);
    const token = request.headers.authorization?.split(' ')[1] ?? '';
    const [status, reply] = hub.intercept?.(route, body) ?? answer(route, token, body);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const hub = {
    requests,
    env: { ...appEnv(url), GITHUB_API_URL: url },
    /** A repository whose pull request 1 adds `after`. */
    host(slug, before = {}, after = { 'notes.md': 'Notes\n' }) {
      const home = new Hosted(hosted.length + 1, slug, Repo.of({ 'README.md': 'Shop\n', ...before }, after));
      home.head = home.open(1);
      hosted.push(home);
      return home;
    },
  };
  return hub;
}
