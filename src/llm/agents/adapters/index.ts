import { AGENTS, type AgentName, isKnownAgent, parseAgentName } from '../../../domain/model-name.ts';
import type { AgentSettings } from '../../../infra/config/agents.ts';
import { CannotRun } from '../../../util/errors.ts';
import { nearest } from '../../../util/text.ts';
import type { Adapter } from './adapter.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import { template } from './template.ts';

const ADAPTERS: Record<AgentName, Adapter> = { claude, codex, gemini, opencode };

export interface NamedAgent {
  adapter: Adapter;
  model?: string;
  /** The variables that the user's own file adds. */
  variables: string[];
  /** Its own tools are off, so it can touch nothing but through ours. */
  isConfined: boolean;
}

export function agentNamed(name: string, settings: AgentSettings = {}): NamedAgent {
  const { agent = '', model } = parseAgentName(name) ?? {};
  const { command, env: variables = [] } = new Map(Object.entries(settings)).get(agent) ?? {};
  if (isKnownAgent(agent)) return { adapter: ADAPTERS[agent], model, variables, isConfined: true };
  if (command)
    return { adapter: template(agent, command, Object.values(ADAPTERS)), model, variables, isConfined: false };
  const likely = nearest(agent, [...AGENTS, ...Object.keys(settings)]);
  throw new CannotRun(
    `unknown agent "${agent}": the nearest is "${likely}", of ${AGENTS.join(', ')} and those under \`agents\` in your own config file`,
  );
}

/** A reviewer reads text that anybody may have written. Any other provider passes. */
export function requireConfined(name: string, settings?: AgentSettings): void {
  if (parseAgentName(name) && !agentNamed(name, settings).isConfined)
    throw new CannotRun(`${name} can implement but not review, since its own access to the machine cannot be shut off`);
}
