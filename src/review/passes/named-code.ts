// The code that a finding's words point to, so that the verifier need not ask for it.
import { type LineRange, linesIn, spanOf } from '../../domain/citation.ts';
import type { Claim } from '../../domain/finding.ts';
import { byteLength, clip, showPath } from '../../util/text.ts';
import { numbered } from '../evidence/diff-rows.ts';
import type { Investigation } from '../evidence/investigation.ts';
import { blockAt } from '../evidence/leads/blocks.ts';
import { leadsNamedBy } from '../evidence/leads/named.ts';

const PLACE = /([\w./-]+\.\w+)(?::|,? lines? )(\d+)(?:-(\d+))?/g;
const REACH = 6;
const MAX_LINES = 50;

/** Its `path:line`s and then the declarations that it names, without those that `evidence` shows already. */
export async function namedCode(
  investigation: Investigation,
  finding: Claim,
  evidence: string,
  maxBytes: number,
): Promise<string> {
  const { head } = investigation.change;
  const places = [...finding.explanation.matchAll(PLACE)].flatMap(([, spelled = '', from, to = from]) => {
    const named = head.pathsNamed(spelled.replace(/.*\//, '')).filter((path) => `/${path}`.endsWith(`/${spelled}`));
    const [path] = head.hasFile(spelled) ? [spelled] : named.length === 1 ? named : [];
    const range = { startLine: Math.max(1, Number(from) - REACH), endLine: Number(to) + REACH };
    return path ? { path, rangeIn: (): LineRange => range } : [];
  });
  const declarations = (await leadsNamedBy(investigation, finding)).map(({ path, line }) => ({
    path,
    rangeIn: (lines: string[]) => blockAt(lines, line),
  }));

  let text = '';
  for (const { path, rangeIn } of [...places, ...declarations]) {
    const lines = (await head.read(path))?.lines ?? [];
    const range = rangeIn(lines);
    const rows = linesIn(lines, range)
      .slice(0, MAX_LINES)
      .map((line, at) => numbered(range.startLine + at, clip(line, 200)));
    const block = [`### ${showPath(path)}`, ...rows, ...(spanOf(range) > MAX_LINES ? ['@@'] : [])].join('\n ');
    const isShown = rows.every((row) => evidence.includes(row) || text.includes(row));
    if (!isShown && byteLength(text + block) <= maxBytes) text += `${block}\n\n`;
  }
  return text.trimEnd();
}
