/** What a name says of its value. People choose a `password`, machines make a `token`, and `related` only hints. */
export type NameKind = 'password' | 'token' | 'related';

/** Part of every telling name. Also an extended regular expression for git. */
export const NAME_STEMS = 'secret|token|pass|pw|cred|key|auth|identified|bearer|cookie|salt|signature|sig=|dsn|hook';

const PASSWORD =
  /(password|passwd|passphrase|passcode|secret|(require|store|key|db|ssh)pass)$|^(pass|pwd?|identified)$/;
const TOKEN = /(token|apikey|secretkey|accesskey)$|^(credentials?|creds|secrets|auth|authorization|masterauth|bearer)$/;
const KEY_KINDS = /^(api|access|private|account|signing|encryption|master|license|app|client|secret|auth|shared)$/;
const RELATED = /^(cookie|salt|signature|sig|dsn|(web)?hooks?|passwords|tokens|(api)?keys|oauth)$/;
/** These leave a name's meaning as it is: `DB_PASSWORD_PROD` holds a password, and `DB_PASSWORD_FILE` does not. */
const QUALIFIER = /^(prod|production|dev|staging|test|live|old|new|value|base|hex|b|v|str|plain|default)$/;

const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4')
    .toLowerCase()
    .match(/[a-z]+/g) ?? [];

export function kindOfName(name: string): NameKind | undefined {
  const words = wordsOf(name);
  const kinds = words.map((word, at): NameKind | undefined => {
    if (PASSWORD.test(word)) return 'password';
    if (TOKEN.test(word)) return 'token';
    if (word === 'key' && words[at - 1] === 'secret') return 'password';
    if (word === 'key' && KEY_KINDS.test(words[at - 1] ?? '')) return 'token';
    return word === 'key' || RELATED.test(word) ? 'related' : undefined;
  });
  if (words.some((word) => /^(public|pub|publishable)$/.test(word))) return undefined;
  return kinds[words.findLastIndex((word) => !QUALIFIER.test(word))] ?? (kinds.some(Boolean) ? 'related' : undefined);
}
