import { shellWord } from '../../../util/shell.ts';
import type { GateConfig } from '../schema.ts';

export interface GateProposal {
  setup?: string;
  gates: GateConfig[];
}

/** Gives a file's text, an empty one for a folder, and `undefined` where there is neither. */
export type Read = (name: string) => string | undefined;

export const inFolder = (folder: string, command: string): string =>
  `(cd ${shellWord(folder.replace(/^-/, './-'))} && ${command})`;
