import { languageOf } from '../../infra/syntax/parser.ts';
import type { Framework } from './framework.ts';
import { go } from './go.ts';
import { java } from './java.ts';
import { javascript } from './javascript/index.ts';
import { python } from './python.ts';
import { rust } from './rust.ts';

const BY_FAMILY: Record<string, Framework> = { javascript, python, go, rust };

export function frameworkOf(path: string): Framework | undefined {
  const language = languageOf(path);
  // Kotlin is of Java's family, and has a syntax of its own.
  return language?.grammar === 'java' ? java : BY_FAMILY[language?.family ?? ''];
}
