import { unique } from '../util/collections.ts';
import { digest } from '../util/digest.ts';
import { escapeRegExp } from '../util/text.ts';
import { looksRandom, mixesLettersAndDigits } from './randomness.ts';

export const MASK = '[MASKED_SECRET]';

/** A file with more than this is a table of tokens, each masked where it stands. */
const MAX_VALUES_OF_A_FILE = 200;

/** Whether no code would spell this by chance. `development` is a poor secret and a common word. */
const isOneOfAKind = (value: string) =>
  looksRandom(value) ||
  (value.length >= 7 &&
    /^[\w+/=!@#$%^&*-]+$/.test(value) &&
    (mixesLettersAndDigits(value) || /\w[!@#$%^]/.test(value))) ||
  (value.length >= 12 && /^\w+(-\w+){2,}$/.test(value));

/** One that a person chose could be part of a longer name, or be called. */
const patternOf = (value: string) =>
  looksRandom(value) ? escapeRegExp(value) : `(?<=^|[^\\w.]|-[a-zA-Z]|\\\\[nrt])${escapeRegExp(value)}(?![\\w(])`;

/** Secrets found in one place, to be masked wherever they recur. */
export class KnownSecrets {
  private readonly values = new Set<string>();

  /** `paths` are the project's. A password that a person took from one of them is a name wherever else it stands. */
  add(secrets: readonly { value: string }[], paths = () => ''): this {
    const isName = (value: string) =>
      !looksRandom(value) && paths().includes(value) && new RegExp(patternOf(value)).test(paths());
    const fresh = unique(secrets.map(({ value }) => value)).filter((value) => isOneOfAKind(value) && !isName(value));
    for (const value of fresh.slice(0, MAX_VALUES_OF_A_FILE)) this.values.add(value);
    return this;
  }

  /** The same for two sets that mask alike. */
  get id(): string {
    return digest([...this.values].sort()).slice(0, 12);
  }

  mask(text: string): string {
    const present = [...this.values].filter((value) => text.includes(value)).sort((a, b) => b.length - a.length);
    return present.length === 0 ? text : text.replace(new RegExp(present.map(patternOf).join('|'), 'g'), MASK);
  }
}
