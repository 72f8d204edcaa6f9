import { APICallError } from 'ai';
import * as z from 'zod';
import type { PassFailure } from '../../domain/pass.ts';
import { MASK, maskText } from '../../secrets/mask.ts';
import { CannotRun, messageOf } from '../../util/errors.ts';
import { clip, oneLine } from '../../util/text.ts';
import type { ApiModel } from '../model.ts';
import type { ModelReply } from './send.ts';
import { StreamError } from './stream.ts';
import { Silence } from './transport.ts';

export interface Retry {
  /** A `glitch` is gone at the next try or never, a `fault` may last seconds, and an `outage` minutes. */
  kind: 'glitch' | 'fault' | 'outage';
  afterMs?: number;
}

export interface Diagnosis extends PassFailure {
  /** Set where the same request may succeed later. */
  retry?: Retry;
  /** The server's own words, where they may say what to send instead. Not masked, and never shown. */
  complaint?: string;
  isUnreadableStream?: boolean;
  /** Of credit, a quota or a rate. */
  isLimit?: boolean;
}

// Each provider words this differently, and all use 400 or 413.
export const OVERFLOW =
  /context.(length|window|size|limit)|available context|prompt is too long|maximum (prompt|input) length|input token count.*exceeds|too many (input )?tokens|input is too long/i;
// OpenAI, with 429: "Request too large for … on tokens per min (TPM)". No wait makes it fit.
const OVER_RATE = /request too large/i;
// Ollama: "… does not support tools". OpenRouter: "No endpoints found that support tool use". vLLM and llama.cpp name a flag.
const NO_TOOLS =
  /(not|n't) support (tool|function)|support tool use|(tools?|function calling).{0,20}not (supported|enabled)|enable-auto-tool-choice|requires --jinja/i;
// These come as 429 or 400, and waiting does not help.
const OUT_OF_CREDIT = /insufficient_quota|enforced_spend_limit_reached|credit balance is too low/i;
const USAGE_LIMIT = /usage.limit/i;
// Google answers a bad key with 400.
const BAD_KEY = /API_KEY_INVALID|API key not valid/i;
// Groq, with 400. Ollama and llama.cpp, with 500. The body quotes the model, so nothing else in it can be trusted.
const MALFORMED_CALL = /tool_use_failed|output_parse_failed|(error parsing|failed to parse) (tool call|input)/i;
// The codes of Azure and OpenAI, and OpenRouter's words.
const SAFETY_REFUSAL = /"(content_filter|content_policy_violation|cyber_policy|invalid_prompt)"|requires moderation/;
const OVERLOADED = /overloaded|throttl|unavailable/i;
const NO_SUCH_SERVER = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|CONNECT_TIMEOUT|CERT|SSL|SELF_SIGNED|UNABLE_TO/;

interface Rejection {
  status: number;
  body: string;
  message: string;
  headers: Record<string, string>;
}

const errorStatus = z.coerce.number().min(400).max(599).optional().catch(undefined);
const errorEvent = z.object({ message: z.string().optional(), statusCode: errorStatus, code: errorStatus });

function rejectionIn(error: unknown): Rejection | undefined {
  if (error instanceof StreamError) {
    const body = JSON.stringify(error.event) ?? '';
    const { message = body, statusCode, code } = errorEvent.safeParse(error.event).data ?? {};
    return { status: statusCode ?? code ?? 500, body, message, headers: {} };
  }
  if (!APICallError.isInstance(error) || error.statusCode === undefined) return undefined;
  const { statusCode: status, responseBody: body = '', responseHeaders: headers = {} } = error;
  return { status, body, headers, message: error.data === undefined && body ? body : error.message };
}

function codesOf(error: unknown): string {
  return error instanceof Error ? `${'code' in error ? error.code : ''} ${codesOf(error.cause)}` : '';
}

export async function diagnose(error: unknown, model: ApiModel): Promise<Diagnosis> {
  const { name, endpoint, learned } = model;
  // Providers echo a rejected key.
  const safe = async (text: string) =>
    clip(oneLine(await maskText(endpoint.secrets.reduce((rest, one) => rest.replaceAll(one, MASK), text))), 300);
  const passing = (reason: string, kind: Retry['kind']) =>
    ({ kind: 'other', cause: 'outage', reason, retry: { kind } }) as const;

  if (error instanceof Silence) return passing(`${name} ${error.message}`, 'glitch');
  if (error instanceof CannotRun) return { kind: 'setup', reason: `${name} ${await safe(error.message)}` };
  const rejection = rejectionIn(error);
  if (rejection && rejection.status >= 300) return explain(rejection, await safe(rejection.message), model);

  const said = await safe(rejection?.message ?? messageOf(error));
  const codes = codesOf(error);
  if (!/UND_ERR|\bE[A-Z]/.test(codes) && (rejection || !APICallError.isInstance(error))) {
    const isUnreadableStream = !rejection;
    return { ...passing(`${name} gave no usable answer: ${said}`, 'glitch'), isUnreadableStream };
  }
  // An address that has answered before is not a wrong one.
  const kind = learned.hasAnswered ? 'outage' : NO_SUCH_SERVER.test(codes) ? 'glitch' : 'fault';
  return passing(`cannot reach ${name} at ${endpoint.baseUrl}: ${said}`, kind);
}

function explain({ status, body, message, headers }: Rejection, said: string, { name, endpoint }: ApiModel): Diagnosis {
  const answer = `${status}: ${said}`;
  const afterMs = askedWait(headers, body);
  if (MALFORMED_CALL.test(body))
    return { kind: 'other', reason: `${name} wrote a malformed tool call (${answer})`, retry: { kind: 'glitch' } };
  const code = SAFETY_REFUSAL.exec(body);
  if (code) {
    const categories = [...body.matchAll(/"(\w+)":\s*\{[^{}]*"filtered":\s*true/g)].map(([, category]) => category);
    return refusal(name, `${categories.join(', ') || (code[1] ?? 'moderation')}; ${answer}`);
  }
  const { credential, keyVariable } = endpoint;
  if (status === 401 || BAD_KEY.test(body)) {
    const problem = credential ? `rejected ${credential}` : `needs a key in ${keyVariable}`;
    return { kind: 'setup', reason: `${name} ${problem} (${answer})` };
  }
  const atLimit = (reason: string) =>
    ({
      kind: 'setup',
      cause: 'outage',
      isLimit: true,
      reason: `the account for ${name} ${reason} (${answer})`,
    }) as const;
  if (status === 402 || OUT_OF_CREDIT.test(body)) return atLimit('is out of credit');
  if (USAGE_LIMIT.test(body) && afterMs === undefined) return atLimit('is at its usage limit');
  if (status === 413 || (status === 429 ? OVER_RATE : OVERFLOW).test(body)) {
    const reason = /per min|TPM/.test(body)
      ? `the request exceeds the tokens a minute that ${name} allows (${answer})`
      : `the request does not fit the context of ${name}: set contextTokens to its real size (${answer})`;
    return { kind: 'overflow', reason, complaint: body };
  }

  const isOutage = [408, 409, 429].includes(status) || status > 501 || (status === 500 && OVERLOADED.test(body));
  const complaint = isOutage ? undefined : message;
  const setup = (reason: string) => ({ kind: 'setup', complaint, reason: `${name} ${reason} (${answer})` }) as const;
  if (status === 403 && !USAGE_LIMIT.test(body))
    return setup(`refused access: check ${credential ?? `the key in ${keyVariable}`} and what it may use`);
  if (NO_TOOLS.test(body)) return setup('does not support tools, which a review needs: name another model');
  if (status === 404) return setup(`was not found at ${endpoint.baseUrl}: check the name and the address`);
  return {
    kind: 'other',
    reason: `${name} answered ${answer}`,
    complaint,
    isLimit: status === 429,
    ...((isOutage || status === 500) && { cause: 'outage', retry: { kind: isOutage ? 'outage' : 'fault', afterMs } }),
  };
}

function askedWait(headers: Record<string, string>, body: string): number | undefined {
  const after = headers['retry-after'] ?? '';
  const waits = [
    Number.parseFloat(headers['retry-after-ms'] ?? ''),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
    // Google puts it in the body, as a `RetryInfo`.
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ];
  return waits.find(Number.isFinite);
}

const refusal = (name: string, details: string): PassFailure => ({
  kind: 'other',
  cause: 'refusal',
  reason: `${name} refused to answer (${details})`,
});

const category = z.object({ category: z.string(), blocked: z.boolean().nullish() });
const safetyDetails = z.object({ stopDetails: category.nullish(), safetyRatings: z.array(category).nullish() });

/** Where a reply that came with 200 is a safety refusal. Anthropic and Google name its category. */
export function refusalIn({ finishReason, rawFinishReason, finalStep }: ModelReply, name: string) {
  if (finishReason !== 'content-filter' && rawFinishReason !== 'refusal') return undefined;
  const categories = Object.values(finalStep.providerMetadata ?? {}).flatMap((metadata) => {
    const { stopDetails, safetyRatings } = safetyDetails.safeParse(metadata).data ?? {};
    return [stopDetails, ...(safetyRatings ?? []).filter(({ blocked }) => blocked)].map((one) => one?.category);
  });
  const details = [...new Set([rawFinishReason, ...categories])].filter(Boolean).join(': ');
  return refusal(name, clip(oneLine(details || 'content filter'), 200));
}
