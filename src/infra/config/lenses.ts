import type { LensConfig } from './schema.ts';

export interface Lens {
  name: string;
  paths: string[];
  content?: string;
  /** The maintainers' own question. A built-in lens asks it after its own. */
  prompt?: string;
}

const anyOf = (words: string) => `{${words.split(' ').join(',')}}`;

export const BUILT_IN_LENSES: Record<string, Required<Pick<LensConfig, 'paths' | 'content'>> | { paths: string[] }> = {
  security: {
    paths: [
      // "auth", but not "author".
      '*auth',
      '*auth[!o]*',
      '*authori[sz]*',
      `*${anyOf('session tenant tenancy permission security login password credential rbac webhook')}*`,
      anyOf('workflows acl iam policies .gitlab-ci.yml action.yml CODEOWNERS'),
    ],
    content: String.raw`\b(pull_request_target|authori[sz](e|ation)|is_?admin|has_?(role|permission)|jwt|csrf|set-cookie|access-control-allow-\w+)\b`,
  },
  data: {
    paths: [
      anyOf('migrat* alembic db database'),
      '*schema*',
      '*migration*',
      anyOf('*.sql *.prisma models.py'),
      '!.counterproof',
    ],
    content: String.raw`\b(select\s+(\*|distinct\s|[\w.()*]+\s*,|[\w.()*]+\s+from\b)|insert\s+into\s|update\s+\S+\s+set\s|delete\s+from\s|(create|alter|drop|truncate)\s+(unique\s+)?(table|index|column)\s)`,
  },
  product: { paths: [anyOf('components pages screens'), anyOf('*.tsx *.jsx *.vue *.svelte')] },
};
