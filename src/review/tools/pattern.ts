import type { Search } from '../../infra/git/objects.ts';

/** Models write Perl's shorthands by habit, and an extended expression would read `\d` as the letter. */
export function asExtended(pattern: string): Search {
  const translated = pattern
    .replace(/^\(\?i\)/, '')
    .replace(/\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|\(\?:|\$/g, (token) => {
      if (token.startsWith('[')) return token.replace(/\\([dsw])/g, (_, name: 'd' | 's' | 'w') => CLASSES[name]);
      return SHORTHANDS[token] ?? token;
    });
  return { pattern: translated, ignoreCase: pattern.startsWith('(?i)') };
}

// Lines are shown without the CR that git sees at their end.
const SHORTHANDS: Record<string, string> = { '\\d': '[0-9]', '(?:': '(', $: '\r?$' };
const CLASSES = { d: '0-9', s: '[:space:]', w: '[:alnum:]_' };
