// What replays of real regressions showed to crowd out the code that mattered.
import { expect, it } from 'vitest';
import { investigate, partsOf } from '../../src/evidence/investigation.ts';
import { rankLeads } from '../../src/evidence/leads/index.ts';
import { changeOf } from '../support/change.js';
import { numberedLines } from '../support/fixtures.js';
import { Repo } from '../support/repo.js';

it('puts callers before old helpers, and leaves out far calls, translations and lists of paths', async () => {
  const source = (rate) =>
    `def find_rate(n):\n    far_helper(n)\n${'    n += 1\n'.repeat(70)}    near_helper(n)\n    return ${rate}\n`;
  const before = {
    'rate.py': source(1),
    'helpers.py': 'def far_helper(n):\n    pass\n\ndef near_helper(n):\n    pass\n',
    'users.py': `from rate import find_rate\n${numberedLines(3, (n) => `print(find_rate(${n}))`)}`,
    'po/de.po': '#: rate.py:1\nmsgid "find_rate"\n',
    '.gitattributes': 'rate.py eol=lf\n',
  };
  const investigation = await investigate(await changeOf(Repo.of(before, { 'rate.py': source(2) })));
  const leads = await rankLeads(investigation, partsOf(investigation), (path) => path === 'rate.py');
  expect(leads.map(({ path, line }) => `${path}:${line}`)).toEqual([
    'users.py:2',
    'users.py:3',
    'users.py:4',
    'helpers.py:4',
  ]);
});
