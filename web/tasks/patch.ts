import { splitLines } from '../../src/util/text.ts';
import type { Row } from '../parts/code.tsx';

export interface FilePatch {
  name: string;
  /** What git says beside the lines: a mode, a rename, or that the file is binary. */
  notes: string[];
  rows: Row[];
}

/** Every line of content has a sign in front, so none can pose as a heading. */
export const parsePatch = (patch: string): FilePatch[] =>
  patch
    .split(/(?<=\n)(?=diff --git )/)
    .filter((section) => section.trim())
    .map((section) => {
      const [heading = '', ...hunks] = section.split(/(?<=\n)(?=@@ -)/);
      const [title = '', ...notes] = splitLines(heading);
      const paths = title.slice('diff --git '.length);
      const renamed = notes.find((note) => note.startsWith('rename to '));
      return {
        // Where nothing is renamed, the title has one path twice.
        name: renamed?.slice('rename to '.length) ?? paths.slice((paths.length + 1) / 2).replace('b/', ''),
        notes: notes.filter((note) => !/^(index|similarity|rename to|---|\+\+\+) /.test(note)),
        rows: hunks.flatMap(rowsOf),
      };
    });

function rowsOf(hunk: string): Row[] {
  const [range = '', ...lines] = splitLines(hunk);
  let [before = 0, after = 0] = /-(\d+)\S* \+(\d+)/.exec(range)?.slice(1).map(Number) ?? [];
  const aside = (text: string): Row => ({ numbers: [undefined, undefined], text, kind: 'break' });
  const rows = lines.map((line): Row => {
    const text = line.slice(1);
    if (line.startsWith('+')) return { numbers: [undefined, after++], text, kind: 'added' };
    if (line.startsWith('-')) return { numbers: [before++, undefined], text, kind: 'removed' };
    return line.startsWith('\\') ? aside(text.trim()) : { numbers: [before++, after++], text };
  });
  return [aside(range), ...rows];
}
