import type { Claim } from '../../../domain/finding.ts';
import { isSample, isTest } from '../../../domain/paths.ts';
import { isEnvFile } from '../../../secrets/credential-files.ts';
import { groupBy } from '../../../util/collections.ts';
import type { ChangedFile } from '../change.ts';
import { staticClaim } from './claim.ts';

const REMEDY =
  'Anyone who can read the history can use it, even after it is deleted. Revoke it, and load it from the environment or a secret store.';

export function findCommittedSecrets({ path, before, after, kind }: ChangedFile): Claim[] {
  if (!after) return [];
  const known = new Set(before?.secrets.map(({ value }) => value));

  const mayBeFake = isTest(path) || isSample(path) || /\.env\.(test|ci)/i.test(path);

  // Tests are full of made-up passwords and tokens. They are masked all the same.
  const added = after.secrets.filter(
    ({ value, certain, maskOnly }) => !maskOnly && !known.has(value) && (certain || !mayBeFake),
  );

  // One finding stands for a credential file, for the many lines of a private key, and for look-alikes of one kind.
  const groups = groupBy(added, ({ kind, certain, line }) => {
    if (after.form === 'withheld') return 'all';
    return certain && !mayBeFake && kind !== 'private key' ? line : kind;
  });
  const claims = [...groups.values()].flatMap((secrets) => {
    const secret = secrets.find(({ certain }) => certain) ?? secrets[0];
    if (!secret) return [];
    const certain = secret.certain && !mayBeFake;
    return staticClaim(after, secret.line, {
      certain,
      severity: 'P0',
      title: `${certain ? 'Secret' : 'Possible secret'} committed: ${secret.kind}`,
      explanation: `The change adds ${certain ? 'a credential' : 'what looks like a credential'}, masked here. ${REMEDY}`,
    });
  });
  if (claims.length > 0 || after.form !== 'withheld' || before?.id === after.id) return claims;

  const title = `${isEnvFile(path) ? 'Environment' : 'Key'} file ${kind === 'added' ? 'committed' : 'changed'}`;
  const explanation =
    'Files of this kind usually hold credentials. None was recognised in it, but no model was shown it either: check it by hand.';
  return [staticClaim(after, 1, { certain: false, title, explanation })];
}
