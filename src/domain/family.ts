import { parseAgentName, parseModelName } from './model-name.ts';

/** Each is looked for at the start of a word, since hosts put their own words in front: `us.anthropic.claude-…`. */
const FAMILIES = Object.entries({
  // First, as its distilled models also bear the name of the one that they were made from.
  deepseek: 'deepseek',
  claude: 'claude|opus|sonnet|haiku',
  gpt: '(chat)?gpt|codex|o\\d(?![a-z\\d])',
  gemini: 'gemini|(code)?gemma',
  qwen: '(code)?qwen|qwq',
  llama: '(code)?llama',
  mistral: '(mi[sx]|code?s|devs|magis|minis|pix)tral',
  grok: 'grok',
  kimi: 'kimi',
  glm: 'glm',
  minimax: 'minimax',
  nova: 'nova-(\\d|micro|lite|pro|premier)',
  command: 'command-[ar]',
  phi: 'phi-?\\d',
}).map(([family, words]) => ({ family, pattern: new RegExp(`(^|[^a-z\\d])(${words})`) }));

/** It comes from the id, whichever provider serves it. An unknown id is a family of its own. */
export function familyOf(model: string): string {
  const id = parseModelName(model).id.toLowerCase();
  const name = id.slice(id.lastIndexOf('/') + 1);
  const known = (text = '') => FAMILIES.find(({ pattern }) => pattern.test(text))?.family;
  // An agent takes short names for its maker's models, as in `cli/gemini/flash`.
  return known(name) ?? known(parseAgentName(model)?.agent.toLowerCase()) ?? name;
}
