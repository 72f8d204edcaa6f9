// What some servers refuse, and what is sent to them instead. The evidence is each server's own error message.

type Json = Record<string, unknown>;
/** A chat completions request. */
type Body = Json & { messages?: Json[] };

interface Quirk {
  says: RegExp;
  /** Ends the sentence "MODEL …". */
  note: string;
  /** Without it, `send.ts` leaves the feature out. */
  edit?(body: Body): Body;
}

const inReplies = (edit: (message: Json) => Json) => (body: Body) => ({
  ...body,
  messages: body.messages?.map((message) => (message.role === 'assistant' ? edit(message) : message)),
});

/** The first that matches is tried first. */
const TABLE = {
  // DeepSeek: "Missing `reasoning_content` field in the assistant message", "… must be passed back to the API".
  needsReasoningBack: {
    says: /(missing|must include).{0,20}reasoning_content|reasoning_content.{0,60}(missing|passed back|required)/i,
    note: 'needs reasoning_content in every earlier reply',
    edit: inReplies((message) => ({ reasoning_content: '', ...message })),
  },
  // Groq and Cerebras: "property 'reasoning_content' is unsupported".
  refusesReasoningBack: {
    says: /reasoning_content/,
    note: 'refuses reasoning_content in the history, so it is left out',
    edit: inReplies(({ reasoning_content: _, ...message }) => message),
  },
  // Servers whose schema has no null there, as in "messages.2.content: Input should be a valid string".
  needsContent: {
    says: /\bcontent\b.{0,60}(valid string|be a string|required|null)/i,
    note: 'refuses a reply without content in the history, so it is sent empty',
    edit: inReplies((message) => ({ ...message, content: message.content ?? '' })),
  },
  // OpenAI and Azure: "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
  renamesOutputLimit: {
    says: /use .?max_completion_tokens/i,
    note: 'takes its output limit as max_completion_tokens',
    edit: ({ max_tokens, ...body }) => ({ ...body, max_completion_tokens: max_tokens }),
  },
  // Strict schemas name the field that they do not know.
  refusesStreamOptions: {
    says: /stream_options/,
    note: 'refuses stream_options, so its token counts may be estimates',
    edit: ({ stream_options: _, ...body }) => body,
  },
  // OpenAI: "Your organization must be verified to generate reasoning summaries."
  refusesSummaries: { says: /reasoning.summar/i, note: 'gives no reasoning summaries' },
  // OpenAI: "… must be verified to stream this model". Bedrock: "… doesn't support tool use in streaming mode", and a
  // policy that lacks InvokeModelWithResponseStream. llama.cpp: "Cannot use tools with stream".
  refusesStreaming: {
    says: /(verified|support|cannot use|unknown|unrecognized).{0,40}\bstream|\bstream(ing)?\b.{0,40}(not|un)[ -]?(supported|implemented|allowed|permitted|available)|InvokeModelWithResponseStream/i,
    note: 'cannot stream, so whole replies are asked for',
  },
  // LiteLLM: "does not support parameters: ['reasoning_effort']". Ollama: "does not support thinking". A gateway that
  // drops Claude's signed blocks: "Expected `thinking` or `redacted_thinking`".
  refusesReasoning: {
    says: /reasoning.?(effort|config)|support.{0,20}(thinking|reasoning)|redacted_thinking|thinking.?(type|level|budget|config)|\bthinking.{0,30}not (supported|permitted)/i,
    note: 'refuses the reasoning effort, so none is asked for',
  },
  // Any other complaint about the limit. One that states a lower limit is obeyed in `limits.ts`.
  refusesOutputLimit: {
    says: /max_?(output_?|completion_)?tokens/i,
    note: 'refuses the output limit, so none is sent',
  },
} satisfies Record<string, Quirk>;

export type QuirkName = keyof typeof TABLE;
export const QUIRKS: Record<QuirkName, Quirk> = TABLE;

export const quirkIn = (complaint: string, known: ReadonlySet<QuirkName>): QuirkName | undefined =>
  (Object.keys(QUIRKS) as QuirkName[]).find((name) => !known.has(name) && QUIRKS[name].says.test(complaint));

export function withQuirks(body: string, quirks: ReadonlySet<QuirkName>): string {
  const edits = [...quirks].flatMap((name) => QUIRKS[name].edit ?? []);
  return edits.length === 0 ? body : JSON.stringify(edits.reduce((edited, edit) => edit(edited), JSON.parse(body)));
}
