import { decodeText } from '../../util/encoding.ts';
import { spellBytes } from '../../util/text.ts';
import type { Repository } from './repository.ts';

export interface Commit {
  id: string;
  parents: string[];
  /** In seconds since 1970. */
  authoredAt: number;
  committedAt: number;
  subject: string;
  message: string;
}

/** Everything that the given commits reach, children before their parents and otherwise newest first. */
export async function readLog({ git }: Repository, revisions: readonly string[], max = -1): Promise<Commit[]> {
  const format = ['--no-commit-header', '--encoding=UTF-8', '--format=%x00%at %ct %H %P%n%B', `--max-count=${max}`];
  const output = await git.bytes(['rev-list', '--date-order', ...format, ...revisions, '--']);
  const commits: Commit[] = [];
  // A record at a time, since a long history is more than one string can hold.
  for (let start = 1; start < output.length; ) {
    const end = output.indexOf(0, start) + 1 || output.length + 1;
    const [heading = '', ...lines] = spellBytes(decodeText(output.subarray(start, end - 1))).split(/\r?\n/);
    const [authoredAt, committedAt, id = '', ...parents] = heading.trim().split(' ');
    commits.push({
      id,
      parents,
      authoredAt: Number(authoredAt),
      committedAt: Number(committedAt),
      subject: lines[0]?.trim() ?? '',
      message: lines.join('\n').trim(),
    });
    start = end;
  }
  return commits;
}

export async function remoteAddresses({ git }: Repository): Promise<string[]> {
  const settings = await git.ask(['config', '--get-regexp', '^remote\\..*\\.url$']);
  return settings?.split('\n').map((line) => line.slice(line.indexOf(' ') + 1)) ?? [];
}
