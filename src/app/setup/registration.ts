// What each agent's project settings need so that it can call us, as edits of their text.

import { isDeepStrictEqual } from 'node:util';
import { applyEdits, type FormattingOptions, format, type JSONPath, modify, parseTree } from 'jsonc-parser';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import type { AgentName } from '../../domain/model-name.ts';
import { parseJsonc } from '../../infra/config/jsonc.ts';
import { PROVIDER_VARIABLES } from '../../llm/providers/endpoints.ts';
import { shellWord } from '../../util/shell.ts';

export interface SettingsEdit {
  /** The first that exists, or else the last. */
  files: string[];
  /** Gives the text back as it is where ours is there already, in whatever form the user has given it. */
  apply(text: string): string;
}

export interface Registration {
  edits: SettingsEdit[];
  /** What the agent will ask of the user before it obeys them. */
  note: string;
  /** A setting that turns every hook off, and the project's files that may hold it, the strongest first. */
  hookSwitch?: { files: string[]; path: string[]; off: boolean };
}

const NAME = 'counterproof';
const HOOK = 'guard --worktree --stop-hook';
const CALL_SECONDS = 3600;
/** Codex and Gemini CLI keep these from a server unless they are named. */
const VARIABLES = [
  ...PROVIDER_VARIABLES,
  ...['COUNTERPROOF_MODEL', 'COUNTERPROOF_DATABASE_URL', 'TYPESAFE_API_KEY', 'TYPESAFE_BASE_URL', 'XDG_CONFIG_HOME'],
  ...['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]),
  ...['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'GIT_SSL_CAINFO'],
];
/** Gemini CLI withholds only what looks secret, which includes a proxy's address with a password in it. */
const LOOKS_SECRET = /KEY|TOKEN|SECRET|CREDENTIAL|CERTS$|CERTIFICATE|^HTTPS?_PROXY$/;

/** `start` is the program, with any arguments, that starts Counterproof. */
export function registrationFor(agent: AgentName, start: string[]): Registration {
  const [command, ...args] = [...start, 'mcp'];
  const hook = `${start.map(shellWord).join(' ')} ${HOOK}`;
  const timeout = CALL_SECONDS * 1000;
  switch (agent) {
    case 'claude':
      return {
        edits: [
          { files: ['.mcp.json'], apply: addServer('mcpServers', { type: 'stdio', command, args }) },
          { files: ['.claude/settings.json'], apply: addHook('Stop', hook) },
        ],
        note: 'Claude Code asks you to approve the server when it next starts here.',
        hookSwitch: {
          files: ['.claude/settings.local.json', '.claude/settings.json'],
          path: ['disableAllHooks'],
          off: true,
        },
      };
    case 'codex':
      return {
        edits: [
          {
            files: ['.codex/config.toml'],
            apply: addTable({ command, args, tool_timeout_sec: CALL_SECONDS, env_vars: VARIABLES }),
          },
          { files: ['.codex/hooks.json'], apply: addHook('Stop', hook) },
        ],
        note: 'Codex obeys these once you trust this project, and the hook under /hooks.',
      };
    case 'gemini': {
      const env = Object.fromEntries(
        VARIABLES.filter((name) => LOOKS_SECRET.test(name)).map((name) => [name, `\${${name}:-}`]),
      );
      const withServer = addServer('mcpServers', { command, args, timeout, env });
      return {
        edits: [{ files: ['.gemini/settings.json'], apply: (text) => addHook('AfterAgent', hook)(withServer(text)) }],
        note: 'Gemini CLI obeys these once you trust this folder.',
        hookSwitch: { files: ['.gemini/settings.json'], path: ['hooksConfig', 'enabled'], off: false },
      };
    }
    case 'opencode':
      return {
        edits: [
          {
            files: ['opencode.jsonc', 'opencode.json'],
            apply: addServer('mcp', { type: 'local', command: [command, ...args], timeout }),
          },
        ],
        note: 'OpenCode has no stop hook, so ask it to call guard.',
      };
  }
}

const lineEndIn = (text: string) => (text.includes('\r\n') ? '\r\n' : '\n');

export function valueAt(settings: unknown, path: string[]): unknown {
  return path.reduce((value, key, depth) => {
    if (value === undefined) return undefined;
    if (typeof value === 'object' && value !== null && !Array.isArray(value)) return Reflect.get(value, key);
    throw new Error(`${path.slice(0, depth).join('.') || 'it'} is not an object`);
  }, settings);
}

function insert(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length, eol: lineEndIn(text) };
  // Comments with no settings stay on top.
  const before = parseTree(text) ? text : [text.trimEnd(), '{}', ''].join(lineEndIn(text)).trimStart();
  const after =
    insertBelowComment(before, path, value, formattingOptions) ??
    applyEdits(before, modify(before, path, value, { formattingOptions }));
  if (isDeepStrictEqual(parseJsonc(after), parseJsonc(before)))
    throw new Error('it has a key twice, and the second would hide what is added');
  return after;
}

/** `modify` writes right after the last entry, and so would take the comment that ends that entry's line. */
function insertBelowComment(text: string, path: JSONPath, value: unknown, options: FormattingOptions) {
  const [edit] = modify(text, path, value, {});
  if (edit?.length !== 0) return undefined;
  const [rest, comma] = /^[ \t]*(,?)[ \t]*(?:\/\/.*|\/\*.*\*\/[ \t]*)(?=[\r\n])/.exec(text.slice(edit.offset)) ?? [];
  if (!rest) return undefined;
  const separator = edit.content.startsWith(',') && !comma ? ',' : '';
  const above = text.slice(0, edit.offset) + separator + rest + options.eol;
  const indent = /[ \t]*/.exec(text.slice(text.lastIndexOf('\n', edit.offset) + 1))?.[0] ?? '';
  const entry = indent + edit.content.replace(/^,/, '') + comma;
  const edited = above + entry + text.slice(edit.offset + rest.length);
  return applyEdits(edited, format(edited, { offset: above.length, length: entry.length }, options));
}

const addServer = (key: string, server: object) => (text: string) =>
  valueAt(parseJsonc(text), [key, NAME]) === undefined ? insert(text, [key, NAME], server) : text;

const addHook = (event: string, command: string) => (text: string) => {
  const present = valueAt(parseJsonc(text), ['hooks', event]);
  const entry = { hooks: [{ type: 'command', command }] };
  if (present === undefined) return insert(text, ['hooks', event], [entry]);
  if (!Array.isArray(present)) throw new Error(`hooks.${event} is not a list`);
  return / guard [^"]*--stop-hook/.test(JSON.stringify(present)) ? text : insert(text, ['hooks', event, -1], entry);
};

const addTable = (server: object) => (text: string) => {
  if (valueAt(parseToml(text), ['mcp_servers', NAME]) !== undefined) return text;
  const gap = text === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n';
  const table = `${gap}${stringifyToml({ mcp_servers: { [NAME]: server } }).trim()}\n`;
  const edited = text + table.replaceAll('\n', lineEndIn(text));
  try {
    parseToml(edited);
  } catch {
    throw new Error('mcp_servers is written on one line, and cannot be added to: give each server a [table]');
  }
  return edited;
};
