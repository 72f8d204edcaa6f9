import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { readingTools } from '../../../src/review/evidence/tools.ts';
import { changeOf } from '../../support/change.js';
import { general, submit } from '../../support/model.js';
import { Repo } from '../../support/repo.js';
import { Reviewer } from '../../support/reviewer.js';

const plot = (seed) => createHash('shake256', { outputLength: 100_000 }).update(seed).digest('base64');

function notebook(code, run, indent = 1) {
  const cell = (source, outputs) => ({ cell_type: 'code', execution_count: run, metadata: {}, outputs, source });
  const figure = (name) => ({
    data: { 'image/png': plot(name + run), 'text/plain': ['<Figure>'] },
    output_type: 'display_data',
  });
  const cells = [
    cell(['import pandas\n', `${code}\n`, 'print(mean)'], []),
    ...['a', 'b', 'c'].map((name) => cell(`draw(${name})`, [figure(name)])),
  ];
  return JSON.stringify({ cells, metadata: {}, nbformat: 4 }, null, indent);
}

const [SOUND, FAULTY] = ['mean = df["x"].sum() / n', 'mean = df["x"].sum() / (n - 1)'];

async function toolsFor(text) {
  const [read, , grep] = readingTools(await changeOf(Repo.of({ 'a.md': 'a\n' }, { 'n.ipynb': text })));
  return {
    read: async (input, room = 24_000) => (await read.run({ path: 'n.ipynb', ...input }, room)).text,
    grep: async (pattern) => (await grep.run({ pattern }, 24_000)).text,
  };
}

describe('a notebook', () => {
  it.each([
    ['as Jupyter saves it', (code, run) => notebook(code, run), FAULTY],
    ['on one line', (code, run) => notebook(code, run, 0), FAULTY],
    ['that is not valid JSON', (code, run) => notebook(code, run).slice(0, -1), JSON.stringify(FAULTY).slice(1, -1)],
  ])('%s is reviewed without its plots, and cited at a line of the file', async (_, saved, shown) => {
    const after = saved(FAULTY, 2);
    const line = after.split('\n').findIndex((text) => text.includes('(n - 1)')) + 1;
    const finding = {
      severity: 'P2',
      title: 'The mean is too large',
      explanation: 'It divides by too little.',
      path: 'n.ipynb',
      startLine: line,
      endLine: line,
      quote: shown,
      suggestion: SOUND,
    };
    const reviewer = await Reviewer.of(Repo.of({ 'n.ipynb': saved(SOUND, 1) }, { 'n.ipynb': after }));
    const script = general(
      {
        calls: [
          ['read_file', { path: 'n.ipynb' }],
          ['grep', { pattern: 'n - 1' }],
        ],
      },
      submit([finding]),
    );
    const { requests, findings, coverage } = await reviewer.review({ script });

    expect(requests.map(({ pass }) => pass)).toEqual(['general', 'general', 'verifier']);
    const row = new RegExp(`${line}\\| +"?mean = .*\\(n - 1\\)`);
    for (const text of [requests[0].text, ...requests[1].results]) expect(text).toMatch(row);
    for (const { text } of requests) expect(text.length).toBeLessThan(15_000);
    expect(requests[1].text).not.toContain(plot('a2').slice(0, 40));
    expect(coverage.files).toMatchObject([{ status: 'reviewed' }]);
    expect(findings).toMatchObject([{ startLine: line, endLine: line }]);
    expect(findings[0].suggestion).toBeUndefined();
  });

  it('on one line is read on from where a result was cut', async () => {
    const source = Array.from({ length: 100 }, (_, index) => `step_${index}()\n`);
    const { read } = await toolsFor(JSON.stringify({ cells: [{ cell_type: 'code', source }] }));
    const first = await read({}, 800);
    const second = await read({ column: Number(/column=(\d+)/.exec(first)[1]) });
    expect((first + second).match(/step_\d+\(\)/g)).toEqual(source.map((line) => line.trim()));
  });

  it("has a secret masked that JSON's escapes would hide", async () => {
    const value = plot('secret').replace(/\W/g, '').slice(0, 26);
    const { read, grep } = await toolsFor(notebook(`password = "${value}"`, 1));
    expect(await read({})).toContain('password = "[MASKED_SECRET]"');
    expect(await grep(value.slice(0, 8))).toMatch(/^No matches/);
  });
});
