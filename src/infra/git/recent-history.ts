// Quick looks at the recent past of a commit. They are hints, so whatever fails or is slow gives nothing.
import path from 'node:path';
import type { LineRange } from '../../domain/citation.ts';
import { decodeText } from '../../util/encoding.ts';
import { spellBytes } from '../../util/text.ts';
import type { ObjectStore } from './objects.ts';
import { shallowEdge } from './remote/fetch.ts';
import { decodePath } from './tree.ts';

/** Counted along first parents. Blame over the whole of a long history takes seconds for each file. */
const MAX_DEPTH = 2000;
const MAX_COMMITS = 200;
const LIMITS = { maxBytes: 8_000_000, timeoutMs: 3000 };

export interface RecentCommit {
  id: string;
  parents: string[];
  date: string;
  /** Not masked. */
  message: string;
  /** All that it changed. */
  paths: string[];
}

export class RecentHistory {
  private readonly range: string[];

  constructor(
    private readonly objects: ObjectStore,
    commit: string,
  ) {
    // A shorter history has no commit so far back.
    this.range = ['--ignore-missing', commit, `^${commit}~${MAX_DEPTH}`];
  }

  /** Newest first. A shallow clone's first commit only seems to write every file, and is left out. */
  async commitsTouching(paths: readonly string[]): Promise<RecentCommit[]> {
    const format = ['-z', '--name-only', '--no-renames', '--encoding=UTF-8', '--format=%x00%H %as %P%n%B'];
    const which = ['--no-merges', '--full-diff', `--max-count=${MAX_COMMITS}`, ...this.range, '--', ...paths];
    const output = await ask(this.objects, ['log', ...format, ...which]);
    const edge = shallowEdge(this.objects.repository);
    // No name or message is empty or holds a NUL, so two of them in a row start a commit.
    const commits = `\0${output}`.split('\0\0').flatMap((record) => {
      const [text, ...names] = record.split('\0');
      if (!text) return [];
      const [heading = '', ...lines] = spellBytes(decodeText(Buffer.from(text, 'latin1'))).split(/\r?\n/);
      const [id = '', date = '', ...parents] = heading.trim().split(' ');
      const changed = names.filter(Boolean).map((name, at) => decodePath(at === 0 ? name.slice(1) : name));
      return { id, date, parents, message: lines.join('\n').trim(), paths: changed };
    });
    return commits.filter(({ id }) => !edge.includes(id));
  }

  /** By line, the commit that wrote it. An older line has the commit just before the recent past. */
  async blame(file: string, ranges: readonly LineRange[]): Promise<Map<number, string>> {
    const lines = ranges.map(({ startLine, endLine }) => `-L${startLine},${endLine}`);
    const output = await ask(this.objects, ['blame', '--porcelain', '-w', ...lines, ...this.range, '--', file]);
    return new Map(
      [...output.matchAll(/(?:^|\n)([0-9a-f]{40,64}) \d+ (\d+)/g)].map(([, id = '', line]) => [Number(line), id]),
    );
  }
}

/** Raw, as Latin-1. */
async function ask(objects: ObjectStore, args: string[]): Promise<string> {
  const env = { GIT_SHALLOW_FILE: path.join(objects.repository.commonDir, 'shallow') };
  const result = await objects
    .withEmptyIndex()
    .run(args, { ...LIMITS, env })
    .catch(() => undefined);
  return result?.code === 0 ? result.stdout.toString('latin1') : '';
}
