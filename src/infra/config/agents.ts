import * as z from 'zod';
import { isKnownAgent } from '../../domain/model-name.ts';

/** By name. Only the user's own file has them. */
export type AgentSettings = Record<string, { command?: string; env?: string[] }>;

export const agentsConfig = (variableNames: z.ZodType<string[]>) =>
  z
    .record(
      z.string(),
      z.strictObject({
        command: z.string().trim().min(1).optional().describe('A command for sh -c, with the prompt on its input.'),
        env: variableNames.optional().describe('More variables that the agent gets.'),
      }),
    )
    .superRefine((agents, context) => {
      for (const [name, { command }] of Object.entries(agents)) {
        const message = problemOf(name, command);
        if (message) context.addIssue({ code: 'custom', path: [name], message });
      }
    });

function problemOf(name: string, command?: string): string | undefined {
  if (!/^\w[\w.-]*$/.test(name)) return 'an agent is named with letters, digits and dashes';
  // A repository may name a built-in agent, and must not reach a command that way.
  if (isKnownAgent(name)) return command && 'it is built in: give your own command another name';
  return command ? undefined : 'an agent of your own needs a `command`';
}
