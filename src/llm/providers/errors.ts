import { APICallError } from 'ai';
import type { PassFailure } from '../../domain/pass.ts';
import { MASK, maskText } from '../../secrets/mask.ts';
import { messageOf } from '../../util/errors.ts';
import { clip, oneLine } from '../../util/text.ts';
import type { ApiModel } from '../model.ts';

export interface Diagnosis extends PassFailure {
  /** Set where the same request may succeed later. */
  retry?: { afterMs?: number };
  /** The server knows the output limit by another name, or allows only a lower one. */
  rejectsOutputLimit?: true;
  /** Of credit, a quota or a rate. */
  isLimit?: boolean;
}

// Each provider words this differently, and all use 400 or 413.
export const OVERFLOW =
  /context.(length|window|size)|available context|prompt is too long|maximum (prompt|input) length|input token count.*exceeds|too many (input )?tokens|input is too long/i;
// Ollama: "… does not support tools". OpenRouter: "No endpoints found that support tool use". vLLM and llama.cpp name a flag.
const NO_TOOLS =
  /(not|n't) support (tool|function)|support tool use|(tools?|function calling).{0,20}not (supported|enabled)|enable-auto-tool-choice|requires --jinja/i;
// These come as 429 or 400, and waiting does not help.
const OUT_OF_CREDIT = /insufficient_quota|enforced_spend_limit_reached|credit balance is too low/i;
const USAGE_LIMIT = /usage.limit/i;
// Google answers a bad key with 400.
const BAD_KEY = /API_KEY_INVALID|API key not valid/i;

export async function diagnose(error: unknown, model: ApiModel): Promise<Diagnosis> {
  const { name, endpoint } = model;
  // Providers echo a rejected key.
  const safe = async (text: string) =>
    clip(oneLine(await maskText(endpoint.apiKey ? text.replaceAll(endpoint.apiKey, MASK) : text)), 300);
  if (!APICallError.isInstance(error))
    return { kind: 'other', reason: `${name} gave no usable answer: ${await safe(messageOf(error))}`, retry: {} };

  const { statusCode: status, responseBody = '', responseHeaders = {} } = error;
  const said = await safe(error.data === undefined && responseBody ? responseBody : error.message);
  if (status === undefined)
    return { kind: 'other', reason: `cannot reach ${name} at ${endpoint.baseUrl}: ${said}`, retry: {} };

  const answer = `${status}: ${said}`;
  if (status === 403 && !USAGE_LIMIT.test(responseBody) && !OUT_OF_CREDIT.test(responseBody)) {
    return {
      kind: 'setup',
      reason: `${name} refused access: check the key in ${endpoint.keyVariable} and what it may use (${answer})`,
    };
  }
  if (status === 401 || BAD_KEY.test(responseBody)) {
    const problem = endpoint.apiKey
      ? `rejected the key in ${endpoint.keyVariable}`
      : `needs a key in ${endpoint.keyVariable}`;
    return { kind: 'setup', reason: `${name} ${problem} (${answer})` };
  }
  if (NO_TOOLS.test(responseBody))
    return {
      kind: 'setup',
      reason: `${name} does not support tools, which a review needs: name another model (${answer})`,
    };
  if (status === 402 || OUT_OF_CREDIT.test(responseBody))
    return { kind: 'setup', reason: `the account for ${name} is out of credit (${answer})`, isLimit: true };
  if (USAGE_LIMIT.test(responseBody) && askedWait(responseHeaders, responseBody) === undefined)
    return { kind: 'setup', reason: `the account for ${name} is at its usage limit (${answer})`, isLimit: true };
  if (status === 404)
    return {
      kind: 'setup',
      reason: `${name} was not found at ${endpoint.baseUrl}: check the name and the address (${answer})`,
    };
  if (status === 413 || (status !== 429 && OVERFLOW.test(responseBody))) {
    return {
      kind: 'overflow',
      reason: `the request does not fit the context of ${name}: set contextTokens to its real size (${answer})`,
    };
  }
  if (status === 400 && /max_?(output_?)?tokens/i.test(responseBody)) {
    return { kind: 'other', reason: `${name} answered ${answer}`, rejectsOutputLimit: true };
  }
  // A 200 gets here when its body broke off or was not the provider's.
  const isPassing = status < 300 || status === 408 || status === 409 || status === 429 || status >= 500;
  return {
    kind: 'other',
    reason: `${name} answered ${answer}`,
    isLimit: status === 429,
    ...(isPassing && { retry: { afterMs: askedWait(responseHeaders, responseBody) } }),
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
