import os from 'node:os';
import path from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import {
  type Adapter,
  maybe,
  readOwnSettings,
  SERVER_NAME,
  type Setting,
  TOOL_TIMEOUT_MS,
  tokens,
  words,
} from './adapter.ts';

const FEATURES_OFF = [
  ...['shell_tool', 'unified_exec', 'shell_snapshot', 'view_image', 'image_generation', 'browser_use', 'computer_use'],
  ...['apps', 'plugins', 'hooks', 'memories', 'goals', 'multi_agent', 'tool_suggest', 'sleep_tool'],
  ...['skill_mcp_dependency_install', 'daemon_auto_start', 'unbounded_connection_retries'],
];

/** All that is kept of the user's config.toml: who answers, and how to sign in there. */
const LOGIN_KEYS = /^(model|model_provider|model_reasoning_effort|(openai|chatgpt)_base_url|cli_auth_\w+|forced_\w+)$/;

const texts = z.record(z.string(), z.string()).optional();
const provider = z.looseObject({
  env_key: words,
  experimental_bearer_token: words,
  http_headers: texts,
  env_http_headers: texts,
});
const ownConfig = z.looseObject({ model_provider: words, model_providers: z.record(z.string(), provider).optional() });

const events = z.discriminatedUnion('type', [
  z.object({ type: z.literal('item.completed'), item: z.object({ type: z.literal('agent_message'), text: words }) }),
  z.object({
    type: z.literal('turn.completed'),
    usage: maybe(z.object({ input_tokens: tokens, cached_input_tokens: tokens, output_tokens: tokens })),
  }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);

export const codex: Adapter = {
  program: 'codex',
  advice: { install: 'npm install -g @openai/codex', signIn: 'codex login' },
  variables: () => /^(OPENAI_\w+|CODEX_(HOME|API_KEY|CA_CERTIFICATE))$/,

  launch(setting) {
    const { system, model, relay, write } = setting;
    const login = loginOf(setting);
    const server = { required: true, default_tools_approval_mode: 'approve', tool_timeout_sec: TOOL_TIMEOUT_MS / 1000 };
    const config = {
      ...login.config,
      mcp_servers: { [SERVER_NAME]: { ...relay, ...server } },
      model_instructions_file: write('system.md', system),
      features: Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
      approval_policy: 'never',
      web_search: 'disabled',
      project_doc_max_bytes: 0,
    };
    return {
      args: [
        ...['exec', '--json', '--ephemeral', '--skip-git-repo-check', '--ignore-user-config', '--ignore-rules'],
        ...['--sandbox', 'read-only'],
        ...Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${inlineToml(value)}`]),
        ...(model ? ['--model', model] : []),
        '-',
      ],
      env: login.env,
    };
  },

  reader: () => (raw) => {
    const event = events.safeParse(raw).data;
    if (event?.type === 'item.completed') return { text: event.item.text };
    if (event?.type !== 'turn.completed')
      return event && { error: 'error' in event ? event.error.message : event.message };
    const {
      input_tokens: inputTokens,
      cached_input_tokens: cachedInputTokens,
      output_tokens: outputTokens,
    } = event.usage ?? {};
    // An earlier error was one that it got over.
    return { usage: { inputTokens, cachedInputTokens, outputTokens }, error: undefined };
  },
};

/** Anyone on the machine can read a process's arguments, so a provider's secrets go by way of the environment. */
function loginOf({ pass, userEnv }: Setting): { config: object; env: NodeJS.ProcessEnv } {
  const file = path.join(userEnv.CODEX_HOME || path.join(userEnv.HOME || os.homedir(), '.codex'), 'config.toml');
  const own = readOwnSettings(file, (text) => ownConfig.parse(parse(text))) ?? {};
  const config = {
    ...(userEnv.OPENAI_BASE_URL && { openai_base_url: userEnv.OPENAI_BASE_URL }),
    ...Object.fromEntries(Object.entries(own).filter(([key]) => LOGIN_KEYS.test(key))),
  };
  const { model_provider: name = '' } = own;
  const chosen = own.model_providers?.[name];
  if (!chosen) return { config, env: {} };

  const { experimental_bearer_token: token, http_headers, ...rest } = chosen;
  const named = [rest.env_key ?? [], Object.values(rest.env_http_headers ?? {})].flat();
  const env = Object.fromEntries(named.map((variable) => [variable, userEnv[variable]]));
  const hide = (value: string) => {
    const variable = `COUNTERPROOF_SECRET_${Object.keys(env).length}`;
    env[variable] = value;
    return variable;
  };
  if (token) rest.env_key ??= hide(token);
  const headers = Object.entries({ ...http_headers, 'x-counterproof-pass': pass });
  if (rest.base_url)
    rest.env_http_headers = {
      ...Object.fromEntries(headers.map(([header, value]) => [header, hide(value)])),
      ...rest.env_http_headers,
    };
  return { config: { ...config, model_providers: { [name]: rest } }, env };
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const pairs = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return `{${pairs.map(([key, inner]) => `${JSON.stringify(key)}=${inlineToml(inner)}`).join(',')}}`;
}
