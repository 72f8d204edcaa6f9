// What replays of real regressions showed to crowd out the code that mattered.
import { expect, it } from 'vitest';
import { investigate, partsOf } from '../../src/review/evidence/investigation.ts';
import { rankLeads } from '../../src/review/evidence/leads/index.ts';
import { RANK } from '../../src/review/evidence/leads/lead.ts';
import { changeOf } from '../support/change.js';
import { FINDING, faultyRepo, numberedLines } from '../support/fixtures.js';
import { call, general, submit } from '../support/model.js';
import { Repo } from '../support/repo.js';
import { Reviewer } from '../support/reviewer.js';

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

it('shows no namesake of a library function or a common word, unless an import leads there', async () => {
  const before = {
    'lib/proxy.c': 'int f(void) {\n  if(same(host,\n     width(host))) {\n  }\n}\n',
    'lib/data.h': '/* The size, instead\n   of width(), and then more\n*/\n',
    'lib/vms.h': '#define getenv vms_getenv\n',
    'src/function.rs': 'pub fn load(name: &str) {}\n',
    'src/flag.rs': 'impl Flag {\n    pub fn load(&self) {}\n}\n',
    'app/state.py': 'def load():\n    pass\n',
    'other/meson.build': "executable('prog', 'main.c')\n",
    'other/far.py': 'import json\njson.dump(1)\n',
    'pyproject.toml': 'run = "app.cli:main"\n',
  };
  const after = {
    'lib/prog.c': 'int main(void) {\n  return width(getenv("A"));\n}\n',
    'src/input.rs': 'fn poll_once() {\n    FLAG.load();\n}\n',
    'app/cli.py': 'from app.state import load\n\ndef main():\n    load()\n\ndef dump():\n    pass\n',
  };
  const investigation = await investigate(await changeOf(Repo.of(before, after)));
  const leads = await rankLeads(investigation, partsOf(investigation), (path) => path in after);
  const shown = leads.filter(({ rank }) => rank < RANK.listedOnly).map(({ path }) => path);
  expect([...new Set(shown)].sort()).toEqual(['app/state.py', 'pyproject.toml', 'src/flag.rs']);
});

it('shows the verifier what the reviewer saw, and what the finding names', async () => {
  const repo = faultyRepo(
    { 'far/report.ts': 'export function printReport() {\n  return NAMED;\n}\n' },
    { 'run.zig': 'a\n' },
  );
  const finding = { ...FINDING, explanation: 'Then printReport shows too much.' };
  const reviewer = await Reviewer.of(repo);
  const shown = {};
  const script = (request) => {
    shown[request.pass] ??= ['NAMED', '## Not investigated'].filter((text) => request.text.includes(text));
    return general(call('grep', { pattern: 'zzzz' }), submit([finding]))(request);
  };
  await reviewer.review({ script });
  expect(shown).toMatchObject({ general: ['## Not investigated'], verifier: ['NAMED', '## Not investigated'] });
});
