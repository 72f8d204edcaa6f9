// V8's defaults suit a program that runs for long.
import v8 from 'node:v8';

const MAX_FILES_UNOPTIMISED = 20;

/** It would collect garbage while there is hardly any, and optimise a grammar after a few small files. */
export const tuneForShortRuns = (): void =>
  v8.setFlagsFromString('--semi-space-growth-factor=16 --wasm-tiering-budget=30000000');

/** Takes effect only before a grammar loads. */
export function tuneForFiles(count: number): void {
  if (count <= MAX_FILES_UNOPTIMISED) v8.setFlagsFromString('--liftoff-only');
}
