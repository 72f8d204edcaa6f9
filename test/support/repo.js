import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

let root;
/** What `perFile` has made, with the way to close each. */
const kept = new Map();

/** A new empty folder. All of them go with `removeScratch`. */
export function scratch() {
  root ??= fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'counterproof-test-')));
  return fs.mkdtempSync(path.join(root, 'd'));
}

/** Makes a value when it is first asked for, and again after `removeScratch`, which closes it. */
export function perFile(make, close) {
  return () => {
    if (!kept.has(make)) kept.set(make, { value: make(), close });
    return kept.get(make).value;
  };
}

export function removeScratch() {
  for (const { value, close } of kept.values()) close?.(value);
  kept.clear();
  if (root) fs.rmSync(root, { recursive: true, force: true });
  root = undefined;
}

const IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];

/** False in the benchmarks, which want git to do all that it does for a user. */
export const IS_TEST = Boolean(process.env.VITEST);
const NO_UPKEEP = IS_TEST ? ['-c', 'maintenance.auto=false'] : [];

const readIfFile = (file) =>
  fs.existsSync(file) && fs.statSync(file).isFile() ? fs.readFileSync(file, 'utf8').trim() : undefined;

/** Runs `build` once for each list of arguments, and from then on copies what it made, which starts no process. */
export function copying(build) {
  const built = new Map();
  const contentOf = (file) => (fs.statSync(file).isFile() ? fs.readFileSync(file) : undefined);
  return (...args) => {
    const key = JSON.stringify(args);
    if (!built.has(key)) {
      const original = build(...args);
      const names = fs.readdirSync(original.dir, { recursive: true }).filter((name) => !name.endsWith('.sample'));
      built.set(
        key,
        names.sort().map((name) => [name, contentOf(original.path(name))]),
      );
    }
    const copy = new Repo();
    for (const [name, content] of built.get(key)) {
      if (content) fs.writeFileSync(copy.path(name), content);
      else fs.mkdirSync(copy.path(name));
    }
    return copy;
  };
}

export class Repo {
  dir = scratch();
  /** Nothing of the machine's reaches git or the product: no key, no config. */
  env = { PATH: process.env.PATH, HOME: scratch(), GIT_CONFIG_NOSYSTEM: '1' };

  static empty = copying((...flags) => {
    const repo = new Repo();
    repo.git('init', '--quiet', '--initial-branch=main', ...flags);
    return repo;
  });

  /** `main` holds `before`. The branch `feature` is checked out, with `after` committed on it if given. */
  static of(before, after) {
    const repo = Repo.empty();
    repo.commit(before, 'Start');
    repo.git('checkout', '--quiet', '-b', 'feature');
    if (after) repo.commit(after);
    return repo;
  }

  clone(...flags) {
    const copy = new Repo();
    copy.git('clone', '--quiet', ...flags, `file://${this.dir}`, '.');
    return copy;
  }

  git(...args) {
    return this.#run(args);
  }

  #run(args, input) {
    const options = { cwd: this.dir, env: this.env, input, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 };
    return execFileSync('git', [...IDENTITY, ...NO_UPKEEP, ...args], options).trimEnd();
  }

  /** The commit that a revision names. A process is slow to start, so a loose branch is read from its file. */
  tip(revision) {
    return this.looseTip(revision) ?? this.git('rev-parse', `${revision}^{commit}`);
  }

  looseTip(branch) {
    const read = (name) => readIfFile(this.path(fs.existsSync(this.path('.git')) ? '.git' : '.', name));
    return read(branch === 'HEAD' ? (/^ref: (.*)/.exec(read('HEAD'))?.[1] ?? 'HEAD') : `refs/heads/${branch}`);
  }

  /** In a bare repository. */
  setRef(ref, commit) {
    this.write({ [`${ref}.lock`]: `${commit}\n` });
    fs.renameSync(this.path(`${ref}.lock`), this.path(ref));
  }

  /** A forced push to a bare repository, by one process in place of six. */
  pushTo(bare, commit, refs) {
    const pack = ['pack-objects', '--revs', '--quiet', '--threads=1', bare.path('objects/pack/pack')];
    this.#run(['-c', 'core.fsync=none', ...pack], `${commit}\n`);
    for (const ref of refs) bare.setRef(ref, commit);
  }

  path(...names) {
    return path.join(this.dir, ...names);
  }

  /** `null` deletes a file, and `{ linkTo }` makes a symbolic link. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      const file = this.path(name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (content === null || content.linkTo) fs.rmSync(file, { force: true });
      if (content?.linkTo) fs.symlinkSync(content.linkTo, file);
      else if (content !== null) fs.writeFileSync(file, content);
    }
  }

  commit(files, message = 'Change') {
    this.write(files);
    this.git('add', '--all', '--force');
    this.git('commit', '--quiet', '--allow-empty', '--message', message);
    return this.tip('HEAD');
  }
}

/** What a fake forge serves. */
export const servedRepo = copying(() => {
  const bare = Repo.empty('--bare');
  for (const name of ['allowFilter', 'allowAnySHA1InWant']) bare.git('config', `uploadpack.${name}`, 'true');
  return bare;
});
