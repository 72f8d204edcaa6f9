import { isLockFile, isNamedAsMedia } from '../domain/paths.ts';
import { formatBytes } from '../domain/text.ts';
import { MOST_BLOB_BYTES } from '../git/blob-reader.ts';
import { isCredentialFile, isEnvTemplate } from '../secrets/credential-files.ts';
import type { SourceFile } from './source-file.ts';

/** Why no model is shown a file. An `unreviewed` one keeps the change from being approved. */
export interface Skipped {
  status: 'excluded' | 'unreviewed';
  reason: string;
}

type Matcher = (path: string) => boolean;

const excluded = (reason: string): Skipped => ({ status: 'excluded', reason });
const unreviewed = (reason: string): Skipped => ({
  status: 'unreviewed',
  reason: `${reason}, or list it under \`exclude\``,
});

/** A rule must hold for both of a file's names, so that no rename takes code out of review. */
export function whySkipped(
  before: SourceFile | undefined,
  after: SourceFile | undefined,
  isExcluded: Matcher,
): Skipped | undefined {
  const sides = [before, after].filter((side) => side !== undefined);
  if (sides.every(({ path }) => isExcluded(path))) return excluded('listed under `exclude`');
  if (sides.every(({ path }) => isLockFile(path))) return excluded('lock file');
  if (after?.holdsCode) return unreviewed('named as a credential file, so withheld, but holds commands; rename it');
  if (sides.some(({ form }) => form === 'withheld')) {
    return sides.every(({ path }) => isCredentialFile(path) || isEnvTemplate(path))
      ? excluded('credential file, withheld from models')
      : unreviewed(
          'renamed to or from a credential file, so withheld from models; delete and add it in separate changes',
        );
  }

  const latest = after ?? before;
  const isSameFile = before?.id === after?.id && before?.form === after?.form;
  if (latest?.form === 'binary' || latest?.form === 'unreadable') {
    const mayBeSource = after?.form === 'unreadable' || (before?.form === 'text' && !isNamedAsMedia(latest.path));
    return mayBeSource && !isSameFile
      ? unreviewed('holds NUL bytes, as UTF-16 does; save it as UTF-8')
      : excluded('binary');
  }
  const isOversized = sides.some(({ form }) => form === 'oversized') && (!isSameFile || wasUnread(before, isExcluded));
  return isOversized ? unreviewed(`larger than ${formatBytes(MOST_BLOB_BYTES)}; make it smaller`) : undefined;
}

/** No review would have read this version, so a file that comes from it is shown whole. */
export const wasUnread = (before: SourceFile | undefined, isExcluded: Matcher): boolean =>
  before !== undefined &&
  (isExcluded(before.path) || isLockFile(before.path) || before.form === 'binary' || before.form === 'unreadable');
