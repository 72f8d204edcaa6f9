import fs from 'node:fs';
import { BUILT_IN_LENSES, type Lens } from '../config/lenses.ts';
import { assetPath } from '../domain/assets.ts';
import { memoize } from '../domain/collections.ts';
import { digest } from '../domain/digest.ts';

const template = memoize((name: string) => fs.readFileSync(assetPath(`#prompts/${name}.md`), 'utf8').trim());

/** Fills in one go, so that `{{…}}` inside a value stays as it is. */
export const prompt = (name: string, values: Record<string, string> = {}): string =>
  template(name).replace(/\{\{(\w+)\}\}/g, (_, key: string) => {
    const value = values[key];
    if (value === undefined) throw new Error(`the prompt ${name} needs a value for ${key}`);
    return value;
  });

export function lensPrompt({ name, prompt: own }: Lens): string {
  const builtIn = Object.hasOwn(BUILT_IN_LENSES, name) ? template(`lenses/${name}`) : undefined;
  return prompt('lens', { name, question: [builtIn, own].filter(Boolean).join('\n\n') });
}

export const promptsDigest = (lenses: readonly Lens[]): string =>
  digest(['reviewer', 'general', 'moved', 'open-findings', 'verifier', 'verify'].map(template), lenses.map(lensPrompt));
