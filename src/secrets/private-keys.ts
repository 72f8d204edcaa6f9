import { looksRandom } from './randomness.ts';
import type { SecretSpan } from './span.ts';

const HEADER = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** `-----BEGIN` in base64, as a Kubernetes Secret holds it. */
const WRAPPED = /LS0tLS1CRUdJTi[A-Za-z0-9+/=]{60,}/g;
const WEB_KEY_PART = /["'](?:d|p|q|dp|dq|qi|k)["']\s*:\s*["']([\w-]{22,})["']/dg;
const MAX_KEY_BYTES = 20_000;
const MAX_GAP = 200;
/** PEM writes 64 characters a line, and few identifiers reach this. */
const FULL_LINE = 48;

const kind = 'private key';

export function findPrivateKeys(text: string): SecretSpan[] {
  const wrapped = [...text.matchAll(WRAPPED)]
    .filter(([value]) => Buffer.from(value.slice(0, 60), 'base64').includes('PRIVATE KEY'))
    .map(({ 0: value, index }) => ({ start: index, end: index + value.length, kind, certain: true }));
  const webKeyParts = [...(/\bkty\b/.test(text) ? text.matchAll(WEB_KEY_PART) : [])].map(({ indices }) => {
    const [start, end] = indices?.[1] ?? [0, 0];
    return { start, end, kind, certain: false };
  });
  const bodies = [...text.matchAll(HEADER)].flatMap(({ 0: header, index }) => bodyAfter(text, index + header.length));
  return [...bodies, ...wrapped, ...webKeyParts];
}

/** The base64 runs after a PEM header, however the code around them quotes, indents or joins them. */
function bodyAfter(text: string, offset: number): SecretSpan[] {
  const [body = ''] = text.slice(offset, offset + MAX_KEY_BYTES).split('-----', 1);
  const runs: { start: number; end: number }[] = [];
  const isFullLine = ({ start, end }: (typeof runs)[number]) => end - start >= FULL_LINE;
  // The first alternative steps over `\n` escapes, whose letter is no part of the key.
  for (const { 1: run, index } of body.matchAll(/\\+[rn]|([A-Za-z0-9+/=]+)/g)) {
    const [start, previous] = [offset + index, runs.at(-1)];
    if (start - (previous?.end ?? offset) > MAX_GAP) break;
    if (!run || /^[(.]/.test(body.slice(index + run.length, index + run.length + 1))) continue;
    const isLastLine = previous !== undefined && isFullLine(previous) && run.length % 4 === 0;
    if (run.length >= FULL_LINE || looksRandom(run) || isLastLine) runs.push({ start, end: start + run.length });
  }
  const certain = runs.some((run) => isFullLine(run) && new Set(text.slice(run.start, run.end)).size > 8);
  return runs.map((run) => ({ ...run, kind, certain }));
}
