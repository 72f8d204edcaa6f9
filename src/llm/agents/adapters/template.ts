import { type Adapter, mcpConfigFor } from './adapter.ts';

const PLACEHOLDERS = {
  folder: 'COUNTERPROOF_FOLDER',
  mcpConfig: 'COUNTERPROOF_MCP_CONFIG',
  model: 'COUNTERPROOF_AGENT_MODEL',
};

/** A command from the user's own config. A placeholder becomes a variable, so that the shell never parses its value. */
export const template = (name: string, command: string, known: Adapter[]): Adapter => ({
  program: '/bin/sh',
  advice: { install: 'a shell at /bin/sh', signIn: `its own sign-in, or list its variables in agents.${name}.env` },
  variables: () => /^$/,
  launch: ({ system, model = '', relay, folder, write }) => ({
    args: [
      '-c',
      Object.entries(PLACEHOLDERS).reduce(
        (text, [key, variable]) => text.replace(new RegExp(`(["']?)\\{${key}\\}\\1`, 'g'), () => `"$${variable}"`),
        command,
      ),
    ],
    env: {
      [PLACEHOLDERS.folder]: folder,
      [PLACEHOLDERS.mcpConfig]: write('mcp.json', mcpConfigFor(relay)),
      [PLACEHOLDERS.model]: model,
    },
    preamble: system,
  }),
  // It often wraps a known agent, and may have more to do after that one's last event.
  reader() {
    const readers = known.map((adapter) => adapter.reader());
    return (event) => {
      const reports = readers.flatMap((read) => read(event) ?? []);
      const report = reports.find(({ usage, error }) => usage?.inputTokens || error) ?? reports[0];
      return report && { ...report, isOver: false };
    };
  },
});
