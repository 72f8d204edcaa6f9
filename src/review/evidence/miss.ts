import { type LineRange, linesIn } from '../../domain/citation.ts';
import { frameAround } from '../../domain/finding.ts';
import type { Miss } from '../../domain/mark.ts';
import { clip } from '../../util/text.ts';
import type { Change } from './change.ts';
import { maskRemark } from './masking.ts';
import type { SourceFile } from './source-file.ts';

/** The lines that a person says hold a bug, and their words, both masked. */
export async function citeMiss(
  source: SourceFile,
  { startLine, endLine }: LineRange,
  words: string,
  change: Change | undefined,
): Promise<Omit<Miss, 'id' | 'outcome' | 'by' | 'at' | 'head'>> {
  const place = { path: source.path, startLine, endLine };
  return {
    ...place,
    text: await maskRemark(words, place, change),
    quote: clip(linesIn(source.lines, place).join('\n').trim(), 2000),
    ...(source.form === 'text' && { frame: frameAround(source.lines, place) }),
  };
}
