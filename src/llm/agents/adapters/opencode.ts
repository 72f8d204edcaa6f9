import path from 'node:path';
import * as z from 'zod';
import { addUsage, NO_USAGE } from '../../../domain/pass.ts';
import { escapeRegExp } from '../../../util/text.ts';
import { type Adapter, type AgentSetup, maybe, SERVER_NAME, TOOL_TIMEOUT_MS, tokens, words } from './adapter.ts';

/** Settings are merged by name, so this is one that the user's own have no reason to hold. */
const OURS = `${SERVER_NAME}-pass`;
const PERMISSION = { '*': 'deny', [`${OURS}_*`]: 'allow' };

const HINT = 'It says this where it lacks the model or a login for it: see `opencode models` and `opencode auth login`';

const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), part: z.object({ text: z.string() }) }),
  z.object({
    type: z.literal('step_finish'),
    part: z.object({
      cost: maybe(z.number()),
      tokens: z.object({
        ...{ input: tokens, output: tokens, reasoning: tokens },
        cache: z.object({ read: tokens, write: tokens }).catch({ read: 0, write: 0 }),
      }),
    }),
  }),
  z.object({
    type: z.literal('error'),
    error: z.object({
      name: words,
      message: words,
      data: maybe(z.object({ message: words, statusCode: maybe(z.number()) })),
    }),
  }),
]);

export const opencode: Adapter = {
  program: 'opencode',
  advice: { install: 'npm install -g opencode-ai', signIn: 'opencode auth login' },
  variables(model) {
    // It would use any provider whose key it finds, so it gets only that of the one which is named.
    const provider = escapeRegExp(model?.split('/')[0]?.toUpperCase() ?? 'OPENCODE');
    return new RegExp(`^(OPENCODE_(API_KEY|CONFIG|CONFIG_DIR)|${provider}_(GENERATIVE_AI_)?(API_KEY|BASE_URL))$`);
  },
  // It runs the plugins that it finds between its folder and a repository's root, whatever --pure and its variables say.
  obeys: {
    inFolder: [
      ...['bunfig.toml', '.agents', '.claude', 'AGENTS.md', 'CLAUDE.md', 'CONTEXT.md'],
      ...['', '.development', '.production', '.test'].flatMap((mode) => [`.env${mode}`, `.env${mode}.local`]),
    ],
    upwards: ['.opencode', 'opencode.json', 'opencode.jsonc'],
  },

  launch: ({ system, model, relay, write }) => ({
    args: ['run', '--format', 'json', '--pure', '--agent', OURS, '--title', OURS, ...(model ? ['--model', model] : [])],
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        agent: {
          [OURS]: {
            mode: 'primary',
            prompt: `{file:${write('system.md', system)}}`,
            permission: PERMISSION,
          },
        },
        mcp: { [OURS]: { type: 'local', command: [relay.command, ...relay.args], timeout: TOOL_TIMEOUT_MS } },
        ...{ share: 'disabled', autoupdate: false, snapshot: false, lsp: false, formatter: false },
      }),
      // Where it does not take to our agent, it falls back on its default one.
      OPENCODE_PERMISSION: JSON.stringify(PERMISSION),
      GIT_DIR: emptyRepository(write),
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
      OPENCODE_DISABLE_CLAUDE_CODE: '1',
      OPENCODE_DISABLE_EXTERNAL_SKILLS: '1',
      OPENCODE_DISABLE_AUTOCOMPACT: '1',
    },
  }),

  reader() {
    let usage = NO_USAGE;
    return (raw) => {
      const event = events.safeParse(raw).data;
      if (!event) return undefined;
      if (event.type === 'text') return { text: event.part.text };
      if (event.type === 'error') {
        const { name = 'an error', message = name, data } = event.error;
        return {
          error: [data?.statusCode, data?.message ?? message, name === 'UnknownError' && HINT]
            .filter(Boolean)
            .join(' '),
        };
      }
      const { input, output, reasoning, cache } = event.part.tokens;
      usage = addUsage(usage, {
        modelCalls: 1,
        inputTokens: input + cache.read + cache.write,
        cachedInputTokens: cache.read,
        outputTokens: output + reasoning,
        // It says 0 for a model whose price it does not know.
        costUsd: event.part.cost || null,
      });
      return { usage };
    };
  },
};

/** Ends that search before it reaches the shared temporary folder. */
function emptyRepository(write: AgentSetup['write']): string {
  for (const folder of ['objects', 'refs']) write(`.git/${folder}/.keep`, '');
  return path.dirname(write('.git/HEAD', 'ref: refs/heads/main\n'));
}
