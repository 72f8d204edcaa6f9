// Finds the secrets that only their name gives away: the first literal after a name such as `password`.
import { isLockFile, isNamedAsSource, isSample, isTest, kindOf } from '../domain/paths.ts';
import { memoize } from '../util/collections.ts';
import { kindOfName, NAME_STEMS, type NameKind } from './credential-names.ts';
import { isHexadecimal, isPlaceholder, looksRandom, mixesLettersAndDigits } from './randomness.ts';
import type { SecretSpan } from './span.ts';

const STEM = new RegExp(NAME_STEMS, 'gi');
const MAX_NAME = 60;
const MAX_VALUE = 600;
/** What may stand between a name and its value: signs, and words that name a type or a slot. */
const SIGN = String.raw`[|>]-?(?=\r?\n)|:-(?!-)|[:=>(){,]|\?\??=?|\|\||\[\w*\]|"?\$\{[\w.]+:[-=]?|<!\[CDATA\[|<(?:value|string)>`;
const FILLER = String.raw`&?(?:value|default|by|is|or|str|string|from|byte|new|bearer|basic|token)(?![\w@!#$%^*-])`;
const LINE_BREAK = String.raw`(?<=[=(:,|>-])\r?\n(?![ \t]*[\w"'.-]+[ \t]*[:=])|\r?\n(?=[ \t]*["<]?(?:value|default)\b)"?`;
const LINK = new RegExp(
  String.raw`^(?:\\?["'\x60])?\]?(?:<\/\w+>)?(?:[ \t]*(?:${SIGN}|"value"|${FILLER}|${LINE_BREAK})){0,10}[ \t]*`,
  'i',
);
const QUOTED = /^([bruLN@]?(\\?["'`]))((?:(?!\2).)+)\2/;
/** Words that stand in for a password, or say something about one. */
const STAND_IN =
  /^(pass(word|wd)?|secret|token|test(ing)?|true|false|null|none|nil|undefined|required|optional|string|hidden|default|enabled|disabled|inherit|prompt|always|never|empty|unset|value|boolean|postgres|root|admin|guest|user(name)?|foo|bar|foobar)$/i;
/** As a part of a label or a field's name, such as `new-password`. */
const ABOUT_A_PASSWORD = /pass|pwd|secret|token|wrong|invalid/i;
const TRANSLATION = /(^|[/._-])(locales?|i18n|l10n|langs?|translations?|messages|strings)[/._-]|\.pot?$/i;
/** A regular expression, a call, a version, a digest, a date, a flag, or an expression between two strings. */
const CODE =
  /\\[\w.]|\[\w-\w|^[\w.]+\(.*\)$|^[,;)|&\]:+]|^[v^~>=]*\d+\.\d|\b(sha|SHA)-?\d+\b|^\d{4}-\d\d-|^--?[a-z]|->|::/;

interface Literal {
  start: number;
  value: string;
  /** After `=` or `:`, and not only after a space, a comma or a bracket. */
  isAssigned: boolean;
  isQuoted: boolean;
}

export function findNamedValues(text: string, path: string): SecretSpan[] {
  if (isLockFile(path)) return [];
  // In source code a bare word is a variable, except in a shell script.
  const isSource = isNamedAsSource(path) && !/\.((ba|z|fi)?sh|bat|cmd|mk)$/.test(path);
  const isProse = kindOf(path) === 'prose';
  const takesWords = path !== '' && !isTest(path) && !isSample(path) && !isProse && !TRANSLATION.test(path);
  const spans: SecretSpan[] = [];
  const kindOfRecurring = memoize(kindOfName);
  let done = 0;
  for (const { index } of text.matchAll(STEM)) {
    if (index < done) continue;
    const lead = text.slice(Math.max(0, index - 200), index);
    const line = lead.slice(lead.lastIndexOf('\n') + 1);
    const head = /(?<![\w-])[\w-]*$/.exec(line)?.[0] ?? '';
    const name = head + (/^[\w-]+/.exec(text.slice(index, index + MAX_NAME))?.[0] ?? '');
    done = index - head.length + name.length;
    const before = line.slice(0, line.length - head.length);
    // After `a/` or `@` the word is part of a path or a package.
    const kind = /(\w\/|@|\w:\w+:)$/.test(before) ? undefined : kindOfRecurring(name);
    if (!kind || (kind === 'related' && isTest(path))) continue;
    const rest = text.slice(done, done + MAX_VALUE);
    const first = literalAfter(rest, before, name, isSource);
    const literal = first && isSecret(first, kind, takesWords) ? first : kind === 'password' && passwordFurtherOn(rest);
    if (!literal) continue;
    const { value, isAssigned, isQuoted } = literal;
    const isReported =
      (isAssigned || !isProse) &&
      (kind !== 'related' || /[A-Z\d]_KEY$/.test(name)) &&
      (looksRandom(value) || ((isAssigned || isQuoted) && value.length >= 8 && mixesLettersAndDigits(value)));
    const start = done + literal.start;
    done = start + value.length;
    spans.push({ start, end: done, kind: 'password or token', certain: false, maskOnly: !isReported });
  }
  return spans;
}

function literalAfter(rest: string, before: string, name: string, isSource: boolean): Literal | undefined {
  const link = LINK.exec(rest)?.[0] ?? '';
  const after = rest.slice(link.length);
  const isInString = /^[^"'`]*(?:(["'`]).*?\1[^"'`]*)?["'`][^"'`]*$/.test(before) && !/^\\?["'`]/.test(link);
  const isAssigned =
    (/[=>|?]|:(?!:)|\bby\b/i.test(link) && !/[=!]=/.test(link)) || /^--|^[A-Z\d]+_\w+["'], *$/.test(name + link);
  const [, opening, , quoted] = QUOTED.exec(after) ?? [];
  // In `"Password: " + x + "."`, the quote ends a string.
  if (opening && quoted && !(isInString && /^\W/.test(quoted)))
    return { start: link.length + opening.length, value: quoted, isAssigned, isQuoted: true };

  const isSetting = /^=$|:-$/.test(link) || (link === ':' && /\$\{[\w.]*$/.test(before));
  const isInComment = /^\s*(#(?!\w)|\/\/|\*|--)/.test(before);
  const isEmbedded = isInString || isInComment || (/^[A-Z][A-Z\d_]+$/.test(name) && before.trim() === '');
  if (link.trim() === link && !/[=:>[-]$/.test(link)) return undefined;
  if (isSource && !(isSetting && isEmbedded)) return undefined;
  // Inside a list of settings or of arguments a separator ends the value. Elsewhere only a space does.
  const end = /[?&]$/.test(before) ? /[\s"'`&#]/ : isInString || /;\s*$/.test(before) ? /[\s"'`;]/ : /[\s"'`]/;
  const value = (after.split(end, 1)[0] ?? '').replace(/(<\/.*|\]\]>.*|\\[rn].*|[,;.:)}\]\\]+)$/, '');
  const endsSetting = /^[;}]|^\S*[ \t]*($|#|\\|-|\r?\n)/.test(after.slice(value.length));
  return { start: link.length, value, isAssigned: isAssigned && endsSetting && !isInComment, isQuoted: false };
}

/** Further along the line, behind a call or a cast, only a string of letters and digits that is no name counts. */
function passwordFurtherOn(rest: string): Literal | undefined {
  const match = /^.{0,80}?(["'])(?=[^"']*\d)([A-Za-z\d][A-Za-z\d!@#$%^&*]{7,})\1/d.exec(rest);
  const [value = '', start] = [match?.[2], match?.indices?.[2]?.[0] ?? 0];
  const isLikely = /[!@#$%^&*]/.test(value) || /^[^,(]*=[^,=]*$/.test(rest.slice(0, start));
  return isLikely && mixesLettersAndDigits(value) && !isPlaceholder(value)
    ? { start, value, isAssigned: false, isQuoted: false }
    : undefined;
}

function isSecret({ value, isAssigned, isQuoted }: Literal, kind: NameKind, takesWords: boolean): boolean {
  if (value.length < 4 || isPlaceholder(value)) return false;
  if (/\s/.test(value)) return kind === 'password' && isAssigned && takesWords && isPassphrase(value);
  if (CODE.test(value) && !/[A-Za-z\d]{20}/.test(value)) return false;
  if (kind === 'related') return isHexadecimal(value) && value.length >= 20 && looksRandom(value) && isAssigned;
  if (
    looksRandom(value) &&
    (isQuoted || !/[(){}<>]/.test(value) || isAssigned) &&
    !/^\w+=\w|^\w+(\.[a-z_]+)+$/i.test(value)
  )
    return true;
  if (/[(){}<>=/]/.test(value) && !(isAssigned && kind === 'password' && /\d/.test(value))) return false;
  const isMadeUp = mixesLettersAndDigits(value) || /[a-z][!@#$%^&*]/i.test(value);
  if (kind === 'token') return isMadeUp && value.length >= 8 && (isAssigned || isQuoted);
  if (isMadeUp) return isAssigned ? value.length >= 5 : value.length >= 7 && /\d/.test(value);
  // Plain words and numbers are passwords in settings that are in use, and are wording in tests and prose.
  const isName = /^[A-Z_]+$|_|^-/.test(value) || (/[A-Z-]/.test(value) && ABOUT_A_PASSWORD.test(value));
  return isAssigned && takesWords && /^(\d{4,}|[\w-]{6,})$/.test(value) && !isName && !STAND_IN.test(value);
}

/** Labels and messages start with a capital, or speak of the password. */
const isPassphrase = (value: string) =>
  /^[a-z\d]+( [a-z\d]+){2,5}$/.test(value) &&
  !ABOUT_A_PASSWORD.test(value) &&
  !/\b(is|be|the|to|not|of|a|de)\b/.test(value);
