// What the fake GitLab stores: one project over a bare repository. Records have GitLab's field names.
import { askGit } from '../git-http.js';
import { PULL_DEFAULTS } from '../pull-defaults.js';
import { servedRepo } from '../repo.js';

export const BOT = 'project_9001_bot_5f1c';
/** A Guest sees the project and not its code. `stranger` has an account and is no member. */
export const LEVELS = { admin: 50, maintainer: 40, author: 30, [BOT]: 30, outsider: 20, guest: 10, stranger: 0 };

export class Refusal extends Error {
  constructor(status, message, headers) {
    super(JSON.stringify(message));
    Object.assign(this, { status, headers, body: { message } });
  }
}

export function found(record, what = '') {
  if (!record) throw new Refusal(404, `404 ${what} Not Found`);
  return record;
}

export const userOf = (username) => ({
  ...{ id: 100 + Object.keys(LEVELS).indexOf(username), username },
  ...{ name: username, state: 'active' },
});

export class Instance {
  bare = servedRepo();
  requests = [];
  pipelines = [];
  statuses = [];
  issues = [];
  events = [];
  cars = [];
  /** By pipeline: the head that it was made for. */
  sourceShas = new Map();
  environments = [];
  /** The payloads of the deployment webhooks that are still to be delivered. */
  deploymentHooks = [];
  /** Each that GitLab would have run. */
  quickActions = [];
  #lastId = 3_000_000_000;
  #lastTime = 0;

  constructor(url, settings) {
    Object.assign(this, { url, settings, web: `${url}/${settings.project}` });
    const names = { path_with_namespace: settings.project, http_url_to_repo: `${this.web}.git` };
    this.project = { id: 9001, default_branch: 'main', only_allow_merge_if_pipeline_succeeds: true, ...names };
  }

  nextId() {
    return ++this.#lastId;
  }

  /** People are slow, so no two things happen within a second. */
  now() {
    this.#lastTime = Math.max(Date.now(), this.#lastTime + 1500);
    return new Date(this.#lastTime).toISOString();
  }

  /** Nothing, where git says no. */
  ask(...args) {
    return askGit(this.bare, args);
  }

  tipOf(branch) {
    return this.bare.looseTip(branch) ?? this.ask('rev-parse', '--verify', `refs/heads/${branch}`);
  }

  request(iid) {
    return found(this.requests[iid - 1]);
  }

  open(options) {
    const { head, base, title, description, author, isDraft, labels, fork } = { ...PULL_DEFAULTS, ...options };
    const [iid, project_id] = [this.requests.length + 1, this.project.id];
    const fields = {
      ...{ id: this.nextId(), iid, project_id, web_url: `${this.web}/-/merge_requests/${iid}`, labels },
      ...{ title: isDraft ? `Draft: ${title}` : title, draft: isDraft, state: 'opened', created_at: this.now() },
      ...{ description: this.afterQuickActions(description) || null, author: userOf(author), merge_commit_sha: null },
      ...{ source_branch: head, target_branch: base, target_project_id: project_id },
      source_project_id: fork ? project_id + 1 : project_id,
    };
    const request = { fields, versions: [], discussions: [], approvers: new Set() };
    this.requests.push(request);
    this.addVersion(request, this.tipOf(head));
    if (fork) this.bare.git('update-ref', '-d', `refs/heads/${head}`);
    return request;
  }

  addVersion({ fields, versions }, head) {
    const start = this.tipOf(fields.target_branch);
    const shas = {
      head_commit_sha: head,
      start_commit_sha: start,
      base_commit_sha: this.ask('merge-base', start, head),
    };
    versions.unshift({ id: this.nextId(), ...shas });
    fields.sha = head;
    this.bare.setRef(`refs/merge-requests/${fields.iid}/head`, head);
  }

  mergeOnto(parent, { fields }) {
    const tree = this.bare.git('merge-tree', '--write-tree', parent, fields.sha);
    return this.bare.git('commit-tree', tree, '-p', parent, '-p', fields.sha, '-m', `Merge ${this.nextId()}`);
  }

  /** As the least careful release does it: code blocks shield nothing. It also drops `\r` and the space at the end. */
  afterQuickActions(text) {
    const action = /^\/(merge|approve|close|label|lock|rebase|assign|shrug)(?: .*)?$\n?/gim;
    const kept = text.replaceAll('\r', '').replace(action, (line) => this.quickActions.push(line.trim()) && '');
    return kept.trimEnd();
  }
}
