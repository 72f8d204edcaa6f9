import { guard, review } from 'counterproof';

/**
 * Lists what keeps a repository's current branch from merging. The guard is free, so it goes first.
 * @param {string} cwd
 * @returns {Promise<string[]>}
 */
export async function problemsIn(cwd) {
  const { signals } = await guard({ cwd });
  if (signals.length > 0) return signals.map(({ kind, path, line }) => `${kind} ${path}:${line}`);

  const { verdict, findings } = await review({ cwd, signal: AbortSignal.timeout(600_000) });
  if (verdict === 'approve') return [];
  const lines = findings.map(({ severity, path, startLine, title }) => `${severity} ${path}:${startLine} ${title}`);
  return verdict === 'incomplete' ? [...lines, 'The review is incomplete.'] : lines;
}
