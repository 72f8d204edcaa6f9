import { escapeRegExp } from '../domain/text.ts';
import { looksRandom } from './randomness.ts';

export const MASK = '[MASKED_SECRET]';

/** A file with more than this is a table of tokens, each masked where it stands. */
const MOST_VALUES = 500;

/** Whether no code would spell this by chance. `development` is a poor secret and a common word. */
const isOneOfAKind = (value: string) =>
  looksRandom(value) || (value.length >= 12 && /^[\w+/=-]+$/.test(value) && /\d.*[a-z]|[a-z].*\d\d|-.*-/i.test(value));

/** Secrets found in one place, to be masked wherever they recur. */
export class KnownSecrets {
  private readonly values = new Set<string>();
  private pattern?: RegExp;

  add(secrets: readonly { value: string }[]): this {
    for (const { value } of secrets) if (this.values.size < MOST_VALUES && isOneOfAKind(value)) this.values.add(value);
    this.pattern = undefined;
    return this;
  }

  mask(text: string): string {
    if (this.values.size === 0) return text;
    const longestFirst = () => [...this.values].sort((a, b) => b.length - a.length);
    this.pattern ??= new RegExp(longestFirst().map(escapeRegExp).join('|'), 'g');
    return text.replace(this.pattern, MASK);
  }
}
