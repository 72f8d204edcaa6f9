import fc from 'fast-check';
import { expect, it } from 'vitest';
import { measureCoverage, settle, stretchesOf, unreadRecord } from '../../../src/review/evidence/coverage.ts';
import { diffRows } from '../../../src/review/evidence/diff-rows.ts';
import { pack, unitBytes } from '../../../src/review/evidence/units.ts';
import { changeOf } from '../../support/change.js';
import { Repo } from '../../support/repo.js';

// Lines that look like the parts of a patch.
const line = fc.oneof(
  fc.constantFrom(
    '',
    ' ',
    '}',
    '--- a/x',
    '+++ b/x',
    '@@ -1 +1 @@',
    'index 1..2',
    'diff --git a/x b/x',
    '\\ No newline at end of file',
    'é日本',
    'crlf\r',
    '\tx',
  ),
  fc.stringMatching(/^[a-f ]{1,30}$/),
  fc.constant('long '.repeat(150)),
);
const name = fc.constantFrom('a.md', 'b c.md', 'dir/é.md', 'dir/"q".md', 'tab\t.md', 'new\nline.md', '[x].md');
const edit = fc.record({ at: fc.nat(40), removed: fc.nat(3), added: fc.array(line, { maxLength: 3 }) });
const file = fc.record({
  name,
  lines: fc.array(line, { maxLength: 40, size: 'max' }),
  edits: fc.array(edit, { maxLength: 4 }),
  endings: fc.tuple(fc.constantFrom('\n', ''), fc.constantFrom('\n', '')),
  fate: fc.constantFrom('edited', 'edited', 'added', 'deleted', 'renamed'),
});
const files = fc.uniqueArray(file, { selector: (one) => one.name, minLength: 1 });

function repoFor(files) {
  const [before, after] = [{}, {}];
  for (const { name, lines, edits, endings, fate } of files) {
    const edited = edits.reduce((all, { at, removed, added }) => all.toSpliced(at, removed, ...added), lines);
    if (fate !== 'added') before[name] = lines.join('\n') + endings[0];
    if (fate === 'deleted' || fate === 'renamed') after[name] = null;
    if (fate !== 'deleted') after[fate === 'renamed' ? `moved/${name}` : name] = edited.join('\n') + endings[1];
  }
  return Repo.of(before, after);
}

/** What git itself counts, by path. */
function numstat(repo) {
  const rows = repo
    .git('diff', '--numstat', '-z', '-M', 'main', 'feature')
    .matchAll(/(\d+)\t(\d+)\t(?:\0[^\0]+\0)?([^\0]+)\0/g);
  return Object.fromEntries([...rows].map(([, added, removed, path]) => [path, [Number(added), Number(removed)]]));
}

it('reads every change as git does, and puts every changed line into exactly one unit', async () => {
  const property = fc.asyncProperty(files, fc.integer({ min: 500, max: 4000 }), async (generated, unitSize) => {
    const repo = repoFor(generated);
    const change = await changeOf(repo);
    const parts = change.files.map((file) => ({ file, rows: diffRows(file), isWhole: true }));
    const marked = (rows, mark) => rows.filter((row) => row.mark === mark);

    const counts = parts.map(({ file, rows }) => [file.path, [marked(rows, '+').length, marked(rows, '-').length]]);
    expect(Object.fromEntries(counts)).toEqual(numstat(repo));

    for (const { file, rows } of parts) {
      const [before, after] = [file.before?.lines ?? [], file.after?.lines ?? []];
      const removed = new Set(marked(rows, '-').map(({ line }) => line));
      const patched = before.filter((_, index) => !removed.has(index + 1));
      for (const { line, text } of marked(rows, '+')) patched.splice(line - 1, 0, text);
      expect(patched).toEqual(after);
      for (const { line, text } of marked(rows, ' ')) expect(text).toBe(after[line - 1]);
    }

    const units = pack(parts, unitSize);
    for (const unit of units) expect(unitBytes(unit)).toBeLessThanOrEqual(unitSize);
    for (const { file, rows } of parts) {
      const packed = units
        .flat()
        .filter((part) => part.file === file)
        .flatMap((part) => part.rows);
      for (const mark of '+-')
        expect(
          marked(packed, mark)
            .map(({ text }) => text)
            .join(''),
        ).toBe(
          marked(rows, mark)
            .map(({ text }) => text)
            .join(''),
        );
    }

    const failed = units.at(-1)?.map(({ file }) => file.path) ?? [];
    const readings = units.map((unit, index) => ({
      pass: 'general',
      stretches: stretchesOf(unit),
      failure: index === units.length - 1 ? 'failed' : undefined,
    }));
    const records = settle(
      parts.map((part) => unreadRecord(part.file, part)),
      readings,
    );
    for (const { path, status } of measureCoverage(records, readings).files) {
      expect(status === 'reviewed').toBe(!failed.includes(path));
    }
  });
  await fc.assert(property, { seed: 20261231, numRuns: 60 });
});
