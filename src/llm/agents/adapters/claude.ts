import * as z from 'zod';
import { addUsage, NO_USAGE, type Usage } from '../../../domain/pass.ts';
import { type Adapter, maybe, mcpConfigFor, SERVER_NAME, TOOL_TIMEOUT_MS, tokens, words } from './adapter.ts';

const counts = z
  .object({
    input_tokens: tokens,
    cache_creation_input_tokens: tokens,
    cache_read_input_tokens: tokens,
    output_tokens: tokens,
  })
  .transform((used) => ({
    inputTokens: used.input_tokens + used.cache_creation_input_tokens + used.cache_read_input_tokens,
    cachedInputTokens: used.cache_read_input_tokens,
    outputTokens: used.output_tokens,
  }));

const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('assistant'), message: z.object({ id: z.string(), usage: counts }) }),
  z.object({ type: z.literal('rate_limit_event'), rate_limit_info: z.object({ status: words }) }),
  z.object({
    type: z.literal('result'),
    subtype: words,
    is_error: maybe(z.boolean()),
    result: words,
    errors: maybe(z.array(z.string())),
    api_error_status: maybe(z.number()),
    usage: maybe(counts),
    num_turns: maybe(z.number()),
    total_cost_usd: maybe(z.number()),
  }),
]);

export const claude: Adapter = {
  program: 'claude',
  advice: { install: 'npm install -g @anthropic-ai/claude-code', signIn: 'claude auth login' },
  variables: () => /^(ANTHROPIC_\w+|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+|MAX_RETRIES))$/,

  launch: ({ pass, system, model, relay, userEnv, write }) => ({
    args: [
      ...['-p', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
      ...['--tools', '', '--allowedTools', `mcp__${SERVER_NAME}`, '--permission-mode', 'dontAsk'],
      ...['--mcp-config', write('mcp.json', mcpConfigFor(relay)), '--strict-mcp-config'],
      // --restricted would drop the user's own settings too, and with them a gateway or a key helper.
      ...['--setting-sources', 'user', '--settings', write('settings.json', { disableAllHooks: true })],
      ...['--disable-slash-commands', '--system-prompt-file', write('system.md', system)],
      ...(model ? ['--model', model] : []),
    ],
    env: {
      ANTHROPIC_CUSTOM_HEADERS: [userEnv.ANTHROPIC_CUSTOM_HEADERS, `x-counterproof-pass: ${pass}`].join('\n').trim(),
      // It would attach any file that the prompt names after an @, and the prompt holds the change.
      CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
      CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      MCP_TOOL_TIMEOUT: String(TOOL_TIMEOUT_MS),
    },
  }),

  reader() {
    // A reply is printed once for each of its blocks.
    const replies = new Map<string, Usage>();
    const total = () => [...replies.values()].reduce(addUsage, NO_USAGE);
    let isAtLimit = false;
    return (raw) => {
      const event = events.safeParse(raw).data;
      if (!event) return undefined;
      if (event.type === 'rate_limit_event') {
        isAtLimit = event.rate_limit_info.status === 'rejected';
        return undefined;
      }
      if (event.type === 'assistant') {
        replies.set(event.message.id, { ...event.message.usage, modelCalls: 1, costUsd: null });
        return { usage: total() };
      }
      const { is_error, subtype, result, errors = [], api_error_status: status, num_turns, total_cost_usd } = event;
      const usage = { ...total(), ...event.usage, modelCalls: replies.size || num_turns, costUsd: total_cost_usd };
      if (!is_error && !subtype?.startsWith('error')) return { usage, text: result, isOver: true };
      // Its words for a limit differ with the plan.
      const said = [status ?? (isAtLimit && 429), result, ...errors].filter(Boolean).join(' ');
      return { usage, error: said || subtype || 'an error', isOver: true };
    };
  },
};
