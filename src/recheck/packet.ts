// What the classifier is shown. The same repair always gives the same bytes.
import { sum } from '../util/collections.ts';
import { digest } from '../util/digest.ts';
import { byteLength, clip, listSome } from '../util/text.ts';

/** Jev takes 32k tokens for the state and a question. It ships no tokenizer, and 2.5 bytes a token is cautious for code. */
export const MAX_PACKET_BYTES = 32_000 * 2.5 - 2000;
const MAX_OMISSIONS_NAMED = 20;

export interface Section {
  /** What the list of omissions calls it. */
  name: string;
  /** Missing where it cannot be shown at all, as for a binary file. */
  text?: string;
  /** Context can be dropped, the lowest rank first. Without a section that has no rank, nothing is cleared. */
  rank?: number;
}

export interface Packet {
  text: string;
  hash: string;
  omitted: string[];
  /** Whether all but context is in it. */
  isWhole: boolean;
}

const bytesOf = ({ text = '' }: Section) => byteLength(text) + 2;

const noticeOf = (names: string[]) =>
  `## Left out of this packet\n${listSome(
    names.map((name) => clip(name, 120)),
    MAX_OMISSIONS_NAMED,
  )}`;

export function fitPacket(
  sections: readonly Section[],
  maxBytes = MAX_PACKET_BYTES,
  { withContext = true } = {},
): Packet {
  const isWanted = ({ text, rank }: Section) => text !== undefined && (withContext || rank === undefined);
  const kept = new Set(sections.filter(isWanted));
  let bytes = sum([...kept].map(bytesOf));
  const longestFirst = sections
    .map(({ name }) => name)
    .sort((a, b) => byteLength(clip(b, 120)) - byteLength(clip(a, 120)));
  const capacity =
    bytes <= maxBytes && kept.size === sections.length ? maxBytes : maxBytes - byteLength(noticeOf(longestFirst));
  const order = (section: Section) => section.rank ?? Number.MAX_SAFE_INTEGER;
  for (const section of [...kept].sort((a, b) => order(a) - order(b) || bytesOf(b) - bytesOf(a))) {
    if (bytes <= capacity) break;
    kept.delete(section);
    bytes -= bytesOf(section);
  }

  const left = sections.filter((section) => !kept.has(section));
  const omitted = left.map(({ name }) => name);
  const notice = omitted.length > 0 ? [noticeOf(omitted)] : [];
  const text = [...[...kept].map((section) => section.text), ...notice].join('\n\n');
  return { text, hash: digest(text), omitted, isWhole: left.every(({ rank }) => rank !== undefined) };
}
