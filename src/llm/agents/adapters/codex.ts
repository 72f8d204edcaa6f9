import * as z from 'zod';
import { type Adapter, maybe, SERVER_NAME, TOOL_TIMEOUT_MS, tokens, words } from './adapter.ts';
import { loginOf, skillsOf } from './codex-home.ts';

const FEATURES_OFF = [
  ...['shell_tool', 'unified_exec', 'shell_snapshot', 'view_image', 'image_generation', 'browser_use', 'computer_use'],
  ...['apps', 'plugins', 'hooks', 'memories', 'goals', 'multi_agent', 'tool_suggest', 'sleep_tool'],
  ...['skill_mcp_dependency_install', 'daemon_auto_start', 'unbounded_connection_retries'],
];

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
    // It would attach any skill that the prompt names after a $, and the prompt holds the change.
    const skills = skillsOf(setting).map((path) => ({ path, enabled: false }));
    const server = { required: true, default_tools_approval_mode: 'approve', tool_timeout_sec: TOOL_TIMEOUT_MS / 1000 };
    const config = {
      ...login.config,
      ...under(`mcp_servers.${SERVER_NAME}`, { ...relay, ...server, omit_tools_from: ['deferred', 'code_mode'] }),
      model_instructions_file: write('system.md', system),
      ...Object.fromEntries(FEATURES_OFF.map((name) => [`features.${name}`, false])),
      // apply_patch has no switch, and under --sandbox read-only its errors tell whether any file holds a given line.
      default_permissions: SERVER_NAME,
      permissions: { [SERVER_NAME]: { filesystem: { ':minimal': 'read' } } },
      agents: { enabled: false },
      skills: { include_instructions: false, bundled: { enabled: false }, config: skills },
      project_root_markers: [],
      approval_policy: 'never',
      web_search: 'disabled',
      project_doc_max_bytes: 0,
    };
    return {
      args: [
        ...['exec', '--json', '--ephemeral', '--skip-git-repo-check', '--ignore-user-config', '--ignore-rules'],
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
    if (event?.type === 'turn.failed') return { error: event.error.message, isOver: true };
    if (event?.type !== 'turn.completed') return event && { error: event.message };
    const {
      input_tokens: inputTokens,
      cached_input_tokens: cachedInputTokens,
      output_tokens: outputTokens,
    } = event.usage ?? {};
    // An earlier error was one that it got over.
    return { usage: { inputTokens, cachedInputTokens, outputTokens }, error: undefined, isOver: true };
  },
};

/** As the dotted keys of Codex's manual. */
const under = (table: string, values: object) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [`${table}.${key}`, value]));

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const pairs = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return `{${pairs.map(([key, inner]) => `${JSON.stringify(key)}=${inlineToml(inner)}`).join(',')}}`;
}
