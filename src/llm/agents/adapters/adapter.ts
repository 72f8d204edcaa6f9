import fs from 'node:fs';
import * as z from 'zod';
import type { Usage } from '../../../domain/pass.ts';
import { CannotRun, messageOf } from '../../../util/errors.ts';

export const SERVER_NAME = 'counterproof';
/** The pass has a clock of its own, so the agent must not give up on a slow command first. */
export const TOOL_TIMEOUT_MS = 86_400_000;

/** The command that connects an agent to our tools. */
export interface Relay {
  command: string;
  args: string[];
}

export interface AgentSetup {
  pass: string;
  system: string;
  model?: string;
  relay: Relay;
  /** Where it runs. */
  folder: string;
  /** All of it. The agent gets only its own part. */
  userEnv: NodeJS.ProcessEnv;
  /** The run's private folder, which lies above an empty `folder`. */
  scratch: string;
  /** Writes a file there, and gives its path. */
  write(name: string, content: string | object): string;
}

/** What an agent's structured output has said so far. */
export interface AgentReport {
  usage?: Partial<Usage>;
  /** Its latest words. */
  text?: string;
  error?: string;
  /** It has printed its last event, and has only to exit. */
  isOver?: boolean;
}

/** How to run one agent with none of its own tools or a project's settings, and how to read what it prints. */
export interface Adapter {
  program: string;
  /** What to do where it is missing or signed out. */
  advice: { install: string; signIn: string };
  /** The variables that belong to its own login. */
  variables(model?: string): RegExp;
  /** What no switch keeps it from reading as it starts: in its folder, and there or in any folder above. */
  obeys?: { inFolder: string[]; upwards: string[] };
  /** `preamble` goes before the prompt. */
  launch(setting: AgentSetup): { args: string[]; env?: NodeJS.ProcessEnv; preamble?: string };
  /** Gives a function that takes each event of one run, and says what it adds to the report. */
  reader(): (event: unknown) => AgentReport | undefined;
}

// Events differ between versions, and one odd field must not hide the rest.
export const tokens = z.number().nonnegative().catch(0);
export const maybe = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);
export const words = maybe(z.string());

export const mcpConfigFor = (relay: Relay) => ({ mcpServers: { [SERVER_NAME]: { type: 'stdio', ...relay } } });

/** An agent's own settings. One that cannot be read is an error, since it may say where code is allowed to go. */
export function readOwnSettings<T>(file: string, parse: (text: string) => T): T | undefined {
  try {
    return fs.existsSync(file) ? parse(new TextDecoder().decode(fs.readFileSync(file))) : undefined;
  } catch (error) {
    // The rest of the message may quote the file.
    throw new CannotRun(`cannot read ${file}: ${messageOf(error).split('\n')[0]}`);
  }
}
