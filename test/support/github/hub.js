// What the fake GitHub stores. Records have GitHub's field names, and the description decides which of them are sent.
import { askGit } from '../git-http.js';
import { PULL_DEFAULTS } from '../pull-defaults.js';
import { servedRepo } from '../repo.js';
import { OAuth } from './oauth.js';

export const REPOSITORY = 'acme/shop';

export class Rejection extends Error {
  constructor(status, message, { errors, headers } = {}) {
    super(message);
    Object.assign(this, { status, headers, body: { message, errors } });
  }
}

export const unprocessable = (reason) => new Rejection(422, 'Unprocessable Entity', { errors: [reason] });

export function found(record) {
  if (!record) throw new Rejection(404, 'Not Found');
  return record;
}

export const userOf = (login) => ({ login, type: /\[bot\]$|^Copilot$/.test(login) ? 'Bot' : 'User' });

const repoOf = (name) => ({ full_name: name, name: name.split('/')[1], default_branch: 'main' });

export class Hub {
  bare = servedRepo();
  roles = { admin: 'admin', maintainer: 'maintain', author: 'write', reviewer: 'write', outsider: 'read' };
  pulls = [];
  issues = [];
  activity = [];
  comments = [];
  reviews = [];
  reviewComments = [];
  checkRuns = [];
  statuses = [];
  /** When each of the App's tokens expires. */
  grants = new Map();
  oauth = new OAuth();
  // Real ids have outgrown 32 bits.
  #lastId = 3_000_000_000;
  #lastTime = 0;

  constructor(url, settings) {
    this.url = url;
    this.settings = settings;
    this.repository = { id: 9001, ...repoOf(REPOSITORY), clone_url: `${url}/${REPOSITORY}.git` };
  }

  /** In whole seconds, as GitHub's are, and never the same twice. */
  now() {
    this.#lastTime = Math.max(Math.floor(Date.now() / 1000), this.#lastTime + 1);
    return new Date(this.#lastTime * 1000).toISOString().replace('.000', '');
  }

  store(list, fields) {
    const [id, time] = [++this.#lastId, this.now()];
    list.push({ id, created_at: time, updated_at: time, ...fields });
    return list.at(-1);
  }

  open(options) {
    const { bare } = this;
    const tipOf = (branch) => bare.tip(branch);
    const { head, base, title, description, author, isDraft, labels, fork } = { ...PULL_DEFAULTS, ...options };
    const [number, sha] = [this.pulls.length + 1, tipOf(head)];
    bare.setRef(`refs/pull/${number}/head`, sha);
    if (fork) bare.git('update-ref', '-d', `refs/heads/${head}`);
    return this.store(this.pulls, {
      number,
      html_url: `${this.url}/${REPOSITORY}/pull/${number}`,
      title,
      body: description || null,
      user: userOf(author),
      draft: isDraft,
      labels: labels.map((name) => ({ name })),
      state: 'open',
      // GitHub's trial merge, which is no commit of either branch.
      merge_commit_sha: 'f'.repeat(40),
      // As on GitHub, this does not follow later pushes to the base.
      base: { ref: base, sha: tipOf(base), repo: this.repository },
      head: { ref: head, sha, repo: { ...repoOf(fork ? `${author}/shop` : REPOSITORY), fork } },
    });
  }

  write(list, pull, login, anchor, fields) {
    const record = this.store(list, { pull: pull.number, user: userOf(login), ...fields });
    return Object.assign(record, { html_url: `${pull.html_url}#${anchor}${record.id}` });
  }

  edit(record, body) {
    const time = this.now();
    return Object.assign(record, { body, updated_at: time, lastEditedAt: time });
  }

  pull(number) {
    return found(this.pulls[number - 1]);
  }

  /** Nothing, where git says no. */
  ask(...args) {
    return askGit(this.bare, args);
  }

  /** The lines that can take a comment, as `{ LEFT: [first, last], RIGHT: [first, last] }` for each hunk of a file. */
  hunksOf(pull, commit) {
    const range = `refs/heads/${pull.base.ref}...${commit}`;
    const listing = this.ask('diff', '--name-status', '-z', '-M', range);
    const files = [...listing.matchAll(/(?:R\d+\0([^\0]+)|[AMDT])\0([^\0]+)\0/g)];
    const span = (first, length = 1) => [Number(first), Number(first) + Number(length) - 1];
    const known = new Map();
    return (path) => {
      const paths = files
        .find((file) => file[2] === path)
        ?.slice(1)
        .filter(Boolean);
      if (paths && !known.has(path)) {
        const heads = this.ask('diff', '-M', range, '--', ...paths).matchAll(
          /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/gm,
        );
        known.set(
          path,
          [...heads].map(([, a, b, c, d]) => ({ LEFT: span(a, b), RIGHT: span(c, d) })),
        );
      }
      return known.get(path);
    };
  }
}
