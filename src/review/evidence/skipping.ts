import { isLockFile, isNamedAsMedia } from '../../domain/paths.ts';
import type { Skipped } from '../../domain/state.ts';
import { MAX_BLOB_BYTES } from '../../infra/git/blob-reader.ts';
import { isCredentialFile, isEnvTemplate } from '../../secrets/credential-files.ts';
import { formatBytes } from '../../util/text.ts';
import { LISTED } from './listing.ts';
import { pointsToBulk } from './pointers.ts';
import type { SourceFile } from './source-file.ts';

/** Why a path is left out, if it is. */
type Exclusion = (path: string) => string | undefined;

export const LOCK_FILE = 'lock file';
export const POINTER_ONLY = 'only the pointer was read';

const excluded = (reason: string): Skipped => ({ status: 'excluded', reason });
const unreviewed = (reason: string): Skipped => ({
  status: 'unreviewed',
  reason: `${reason}, or list it under \`exclude\``,
});

/** A rule must hold for both of a file's names, so that no rename takes code out of review. */
export function whySkipped(
  before: SourceFile | undefined,
  after: SourceFile | undefined,
  exclusionOf: Exclusion,
): Skipped | undefined {
  const sides = [before, after].filter((side) => side !== undefined);
  const reasons = sides.map(({ path }) => exclusionOf(path));
  // Attributes often call a lock file generated, and its summary is wanted all the same.
  if (sides.every(({ path }) => isLockFile(path)) && !reasons.includes(LISTED)) return excluded(LOCK_FILE);
  const reason = reasons.at(-1);
  if (reason && reasons.every(Boolean)) return excluded(reason);
  if (after?.holdsCode) return unreviewed('named as a credential file, so withheld, but holds commands; rename it');
  if (sides.some(({ form }) => form === 'withheld')) {
    return sides.every(({ path }) => isCredentialFile(path) || isEnvTemplate(path))
      ? excluded('credential file, withheld from models')
      : unreviewed(
          'renamed to or from a credential file, so withheld from models; delete and add it in separate changes',
        );
  }

  const latest = after ?? before;
  if (latest?.pointer) {
    const reason = `${latest.pointer}: ${POINTER_ONLY}, not the content behind it`;
    if (sides.every(pointsToBulk)) return excluded(reason);
    return unreviewed(`${reason}; ${latest.pointer === 'submodule' ? 'review it there' : 'keep it in git itself'}`);
  }
  const isSameFile = before?.id === after?.id && before?.form === after?.form;
  if (latest?.form === 'binary' || latest?.form === 'unreadable') {
    const mayBeSource = latest.form === 'unreadable' || (before?.form === 'text' && !isNamedAsMedia(latest.path));
    return mayBeSource && !isSameFile
      ? unreviewed('is full of NUL bytes, as UTF-16 with no byte order mark is; save it as UTF-8')
      : excluded('binary');
  }
  const isOversized = sides.some(({ form }) => form === 'oversized') && (!isSameFile || wasUnread(before, exclusionOf));
  if (!isOversized) return undefined;
  const tooLarge = `larger than ${formatBytes(MAX_BLOB_BYTES)}`;
  if (after?.form === 'oversized' && before?.form !== 'oversized') return unreviewed(`${tooLarge}; make it smaller`);
  // Nothing that the change does can shrink the base's version.
  const advice = `${tooLarge} on the base, so it cannot be read; list it under \`exclude\` in the base's config`;
  return { status: 'unreviewed', reason: advice };
}

/** No review would have read this version, so a file that comes from it is shown whole. */
export const wasUnread = (before: SourceFile | undefined, exclusionOf: Exclusion): boolean =>
  before !== undefined &&
  (exclusionOf(before.path) !== undefined ||
    isLockFile(before.path) ||
    before.pointer !== undefined ||
    before.form === 'binary' ||
    before.form === 'unreadable');
