import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseEnv } from 'node:util';
import * as z from 'zod';
import { parseJsonc } from '../../../infra/config/jsonc.ts';
import { sum } from '../../../util/collections.ts';
import {
  type Adapter,
  type AgentReport,
  maybe,
  readOwnSettings,
  SERVER_NAME,
  TOOL_TIMEOUT_MS,
  tokens,
  words,
} from './adapter.ts';

const VARIABLES =
  /^(GEMINI_(API_KEY|MODEL|FORCE_\w+)|GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|CLOUD_(PROJECT|PROJECT_ID|LOCATION)|GENAI_\w+|(GEMINI|VERTEX)_BASE_URL))$/;
const LOGIN_FILES = ['oauth_creds.json', 'google_accounts.json', 'gemini-credentials.json', 'installation_id'];

/** All that is kept of the user's settings. */
const ownSettings = z.object({
  security: z.object({ auth: z.unknown().optional() }).optional(),
  model: maybe(z.object({ name: words })),
  privacy: z.unknown().optional(),
});

const problem = maybe(z.object({ message: z.string(), type: words, code: maybe(z.number()) })).transform(
  (error) => error && [error.code, error.message, error.type?.match(/\w*Quota\w*/)].filter(Boolean).join(' '),
);
const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({ type: z.literal('tool_use') }),
  z.object({
    type: z.literal('result'),
    status: words,
    error: problem,
    stats: maybe(z.object({ input_tokens: tokens, cached: tokens, output_tokens: tokens })),
  }),
]);

const spent = z.object({ tokens: z.object({ prompt: tokens, cached: tokens, candidates: tokens, thoughts: tokens }) });
/** All of a run in one document, as its `json` format has it. */
const wholeRun = z
  .object({ response: words, error: problem, stats: maybe(z.object({ models: z.record(z.string(), spent) })) })
  .refine(({ response, error }) => response !== undefined || error !== undefined)
  .transform(({ response: text, error, stats }): AgentReport => {
    const total = (kind: keyof z.infer<typeof spent>['tokens']) =>
      sum(Object.values(stats?.models ?? {}).map((model) => model.tokens[kind]));
    const outputTokens = total('candidates') + total('thoughts');
    const usage = { inputTokens: total('prompt'), cachedInputTokens: total('cached'), outputTokens };
    return { text, error, usage, isOver: true };
  });

export const gemini: Adapter = {
  program: 'gemini',
  advice: { install: 'npm install -g @google/gemini-cli', signIn: 'gemini, or set GEMINI_API_KEY' },
  variables: () => VARIABLES,
  // It starts MCP servers only in a folder that it trusts, and there it also runs the folder's hooks.
  obeys: { inFolder: ['.gemini', '.agents'], upwards: ['.env', '.gemini/.env', 'GEMINI.md'] },

  // No flag adds a server or takes a hook away, so it gets a home that holds our settings and links to its login.
  launch({ pass, system, model, relay, userEnv, scratch, write }) {
    const ownHome = path.join(userEnv.GEMINI_CLI_HOME || userEnv.HOME || os.homedir(), '.gemini');
    const own = readOwnSettings(path.join(ownHome, 'settings.json'), (text) => ownSettings.parse(parseJsonc(text)));
    write('.gemini/settings.json', {
      // With a key and an address but no chosen method, it would refuse to start.
      ...(userEnv.GEMINI_API_KEY && { security: { auth: { selectedType: 'gemini-api-key' } } }),
      ...own,
      mcpServers: { [SERVER_NAME]: { ...relay, trust: true, timeout: TOOL_TIMEOUT_MS } },
      tools: { core: [`mcp_${SERVER_NAME}_*`] },
      hooksConfig: { enabled: false },
      skills: { enabled: false },
      experimental: { enableAgents: false },
      general: { enableAutoUpdate: false },
    });
    for (const name of LOGIN_FILES.filter((one) => fs.existsSync(path.join(ownHome, one))))
      fs.symlinkSync(path.join(ownHome, name), path.join(scratch, '.gemini', name));
    // Without one, it would look further up, in the shared temporary folder.
    write('.gemini/.env', '');
    const saved = Object.entries(readOwnSettings(path.join(ownHome, '.env'), parseEnv) ?? {});
    return {
      args: [
        // The prompt is what comes on standard input, and then this.
        ...['-p', '', '--output-format', 'stream-json', '--allowed-mcp-server-names', SERVER_NAME],
        ...(model ? ['--model', model] : []),
      ],
      env: {
        ...Object.fromEntries(saved.filter(([name]) => VARIABLES.test(name) && !userEnv[name])),
        GEMINI_CLI_HOME: scratch,
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
        GEMINI_CLI_NO_RELAUNCH: 'true',
        GEMINI_CLI_CUSTOM_HEADERS: `x-counterproof-pass: ${pass}`,
        GEMINI_SYSTEM_MD: write('system.md', system),
        NO_BROWSER: 'true',
      },
    };
  },

  reader() {
    let text = '';
    return (raw) => {
      const event = events.safeParse(raw).data;
      if (!event) return wholeRun.safeParse(raw).data;
      if (event.type !== 'result') {
        text = event.type === 'message' ? text + event.content : '';
        return { text };
      }
      const { input_tokens: inputTokens, cached: cachedInputTokens, output_tokens: outputTokens } = event.stats ?? {};
      const error = event.error ?? (event.status === 'error' ? 'an error' : undefined);
      return { usage: { inputTokens, cachedInputTokens, outputTokens }, error, isOver: true };
    };
  },
};
