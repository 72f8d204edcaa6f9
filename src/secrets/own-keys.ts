import { MASK } from './mask.ts';

/** A log may print the very keys that this process holds, in a shape that no scanner knows. */
export function withoutOwnKeys(text: string, env: NodeJS.ProcessEnv): string {
  const keys = Object.entries(env).flatMap(([name, value = '']) =>
    /KEY|TOKEN|SECRET|PASSWORD/i.test(name) && value.trim().length >= 8 ? value.trim() : [],
  );
  return keys.reduce((masked, key) => masked.replaceAll(key, MASK), text);
}
