import { KnownSecrets, MASK } from './known-secrets.ts';
import { findNamedValues } from './named-values.ts';
import { withoutOwnKeys } from './own-keys.ts';
import { findPrivateKeys } from './private-keys.ts';
import { findRandomTokens } from './random-tokens.ts';
import { findInRegistryAddresses } from './registry-addresses.ts';
import { findByShape } from './shapes.ts';
import type { SecretSpan } from './span.ts';

export { MASK };

export interface Secret {
  line: number;
  kind: string;
  certain: boolean;
  maskOnly?: boolean;
  value: string;
}

export interface Masked {
  /** Has the same lines as the original. */
  text: string;
  secrets: Secret[];
}

/** For one text. What comes after is masked without asking. */
const MAX_LOOKUPS = 20;

/** Part of whatever secretlint finds. Its rules cost more than all of ours, and few texts have anything for them. */
export const PROVIDER_SIGN =
  /secret_?access|x-oauth-basic|_authToken=|hooks\.slack|xox\w-|xapp-|T3BlbkFJ|sk-ant-|glpat-|tskey-|SG\.\w+\.|hv[sbr]\.|dapi[\da-f]{32}|ops_ey|(npm|gsk|hf|lin_api|ntn|shp\w\w|k_live|k_test|gh[pousr]|_pat|glc|glsa|vc[piark]|figd|cfk|cf[ua]t)_/i;

const findByProvider = async (text: string, path: string) => [
  ...(PROVIDER_SIGN.test(text) ? await (await import('./secretlint.ts')).findBySecretlint(text, path) : []),
  ...findPrivateKeys(text),
];

export const findByLook = (text: string, path: string): SecretSpan[] => [
  ...findByShape(text),
  ...findNamedValues(text, path),
  ...findRandomTokens(text, path),
  ...findInRegistryAddresses(text, path),
];

/** Masks a whole text. Slice only afterwards: a slice of a private key does not look like one. */
export const maskSecrets = async (text: string, path = ''): Promise<Masked> =>
  withMasks(text, [...(await findByProvider(text, path)), ...findByLook(text, path)]);

/** What only looks like a secret is masked where `isReal` says so. A provider's key is masked in any case. */
export async function maskUnlessInvented(text: string, isReal: (value: string) => Promise<boolean>): Promise<string> {
  const spans = await findByProvider(text, '');
  for (const [index, span] of findByLook(text, '').entries())
    if (span.certain || index >= MAX_LOOKUPS || (await isReal(text.slice(span.start, span.end)))) spans.push(span);
  return withMasks(text, spans).text;
}

function withMasks(text: string, spans: SecretSpan[]): Masked {
  const secrets: Secret[] = [];
  let [masked, copied, line] = ['', 0, 1];
  for (const { start, end, ...judged } of merged(spans)) {
    const before = text.slice(copied, start);
    line += before.split('\n').length - 1;
    masked += before + MASK;
    secrets.push({ line, ...judged, value: text.slice(start, end) });
    copied = end;
  }
  return { text: new KnownSecrets().add(secrets).mask(masked + text.slice(copied)), secrets };
}

/** Spans that overlap become one, which the surest of them names. */
function merged(spans: SecretSpan[]): SecretSpan[] {
  const sureness = ({ certain, maskOnly }: SecretSpan) => (certain ? 2 : maskOnly ? 0 : 1);
  const result: SecretSpan[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (!last || span.start >= last.end) result.push(span);
    else {
      const surest = sureness(span) > sureness(last) ? span : last;
      result[result.length - 1] = { ...surest, start: last.start, end: Math.max(last.end, span.end) };
    }
  }
  return result;
}

/** For text that is no file: an error, a log or what a person typed. */
export const maskText = async (text: string): Promise<string> =>
  (await maskSecrets(withoutOwnKeys(text, process.env))).text;
