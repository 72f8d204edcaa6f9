// The three makers' streaming protocols, as far as the agents need them. A reply is `{ text }` or `{ name, input }`.
const USED = { input: 1000, output: 50 };

const sse = (events) =>
  events.map((one) => `${one.type ? `event: ${one.type}\n` : ''}data: ${JSON.stringify(one)}\n\n`).join('');

const anthropic = {
  turn: ({ messages }) => messages.filter(({ role }) => role === 'assistant').length,
  tools: ({ tools = [] }) => tools.map(({ name }) => name),
  reply({ text, name, input }, id, { model }) {
    const usage = { input_tokens: USED.input, output_tokens: 1 };
    const [block, delta] = name
      ? [
          { type: 'tool_use', id: `toolu_${id}`, name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text },
        ];
    return sse([
      {
        type: 'message_start',
        message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      {
        type: 'message_delta',
        delta: { stop_reason: name ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: USED.output },
      },
      { type: 'message_stop' },
    ]);
  },
};

const declared = ({ tools = [], input }) => [...tools, ...input.flatMap((item) => item.tools ?? [])];

const openai = {
  turn: ({ input }) => input.filter(({ type, role }) => role === 'assistant' || /_call$/.test(type)).length,
  tools: (body) =>
    declared(body).flatMap(({ name, type, tools }) =>
      tools ? tools.map((one) => `${name}.${one.name}`) : (name ?? type),
    ),
  reply({ text, name, input }, id) {
    const [, namespace, bare] = /^(?:(.*)\.)?(.*)$/.exec(name ?? '');
    const call = { call_id: `call_${id}`, namespace, name: bare };
    const item = !name
      ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }
      : typeof input === 'string'
        ? { type: 'custom_tool_call', ...call, input }
        : { type: 'function_call', ...call, arguments: JSON.stringify(input) };
    const usage = { input_tokens: USED.input, output_tokens: USED.output, total_tokens: USED.input + USED.output };
    return sse([
      { type: 'response.created', response: { id: `resp_${id}` } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: `resp_${id}`, usage } },
    ]);
  },
};

const google = {
  turn: ({ contents }) => contents.filter(({ role }) => role === 'model').length,
  tools: ({ tools = [] }) =>
    tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),
  reply: ({ text, name, input }) =>
    sse([
      {
        candidates: [
          {
            content: { role: 'model', parts: [name ? { functionCall: { name, args: input } } : { text }] },
            finishReason: 'STOP',
          },
        ],
        usageMetadata: {
          promptTokenCount: USED.input,
          candidatesTokenCount: USED.output,
          totalTokenCount: USED.input + USED.output,
        },
      },
    ]),
};

export function protocolAt(url) {
  if (/\/messages(\?|$)/.test(url)) return anthropic;
  if (url.endsWith('/responses')) return openai;
  return url.includes(':streamGenerateContent') ? google : undefined;
}
