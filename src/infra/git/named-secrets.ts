// Finds the values that any file of a revision names as secrets, with one search and without opening the files.
import { isSample, isTest, kindOf } from '../../domain/paths.ts';
import { NAME_STEMS } from '../../secrets/credential-names.ts';
import { findNamedValues } from '../../secrets/named-values.ts';
import { findByShape } from '../../secrets/shapes.ts';
import { cached, memoize } from '../../util/collections.ts';
import type { ObjectStore } from './objects.ts';

/** A value with no digit or sign is too like a word to be masked in source. */
const NAME_THEN_VALUE = `(${NAME_STEMS}| -[apu]| --user).*[0-9!@#$%^]|://.*:.*@|@(tcp|unix)[(]`;

/** Elsewhere weak passwords are made up, and masking their repeats would hide ordinary text. */
export const mayHoldRealSecrets = (path: string): boolean => !isTest(path) && kindOf(path) !== 'prose';

/** The commonest names of tests, which are often most of a repository and would be searched for nothing. */
const TESTS = ['**/test/**', '**/tests/**', '**/*[._-]test.?*', '**/*[._-]spec.?*'];

const searchesOf = cached((objects: ObjectStore) => memoize((revision: string) => search(objects, revision)));

/** By line. Each revision is searched once. */
export const namedSecretsAt = (objects: ObjectStore, revision: string) => searchesOf(objects)(revision);

async function search(objects: ObjectStore, revision: string): Promise<{ value: string }[][]> {
  const { hits } = await objects.search(revision, { pattern: NAME_THEN_VALUE, ignoreCase: true, except: TESTS });
  return hits
    .filter(({ path }) => mayHoldRealSecrets(path) && !isSample(path))
    .map(({ path, text }) =>
      [...findNamedValues(text, path), ...findByShape(text)].map(({ start, end }) => ({
        value: text.slice(start, end),
      })),
    );
}
