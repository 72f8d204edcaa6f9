import { describe, expect, it } from 'vitest';
import { resolveSettings } from '../../../src/infra/config/settings.ts';
import { lensesFor } from '../../../src/review/plan/lenses.ts';
import { passes, review } from '../../support/cli.js';
import { FINDING, faultyRepo } from '../../support/fixtures.js';
import { fakeModel, httpError, submit } from '../../support/model.js';

const LOGIN = { 'src/auth/login.ts': 'export const allowed = true;\n' };

it.each([
  ['src/auth/login.ts', '', ['security']],
  ['src/OAuthClient.java', '', ['security']],
  ['app/tenants.py', '', ['security']],
  ['.github/workflows/ci.yml', '', ['security']],
  ['db/migrate/001_add.rb', '', ['data']],
  ['prisma/schema.prisma', '', ['data']],
  ['src/orders.go', 'rows := q("SELECT id, total FROM orders")', ['data']],
  ['src/orders.go', 'q("update orders set paid = 1")', ['data']],
  ['web/components/Cart.ts', '', ['product']],
  ['web/pages/session.tsx', '', ['security', 'product']],
  ['src/author.ts', '// select the first one from the list', []],
  ['docs/guide.md', 'SELECT * FROM orders', []],
])('a change to %s with %j calls for %j', (path, text, expected) => {
  const unit = [{ file: { path }, rows: [{ mark: '+', line: 1, text }] }];
  expect(lensesFor(unit, resolveSettings([]).lenses).map(({ name }) => name)).toEqual(expected);
});

describe('a lens', () => {
  it('follows the general pass, shares its prefix, and does not see its findings', async () => {
    const model = await fakeModel(({ pass }) => (pass === 'general' ? submit([FINDING]) : undefined));
    const { receipt } = await review(faultyRepo({}, LOGIN), model);
    const [first, lens] = model.requests;
    const prefix = ({ body, text }) => JSON.stringify(body.tools) + text.slice(0, text.lastIndexOf('## Your task'));
    expect(passes(receipt)).toEqual(['general', 'security', 'verifier', 'proof'].map((pass) => `${pass} completed`));
    expect(prefix(lens)).toBe(prefix(first));
    expect(lens.text).toContain('SSRF');
    expect(lens.text).not.toContain(FINDING.title);
    expect(receipt.verdict).toBe('request_changes');
  });

  it('merges its duplicate into one finding, at the graver severity', async () => {
    const reworded = {
      ...FINDING,
      title: 'Mean is divided by too few values',
      explanation: 'It gives 6 for [2, 4], where 3 is right.',
    };
    const replies = { general: submit([{ ...FINDING, severity: 'P2' }]), security: submit([reworded]) };
    const model = await fakeModel(({ pass }) => replies[pass]);
    const { receipt } = await review(faultyRepo({}, LOGIN), model);
    expect(receipt.findings).toMatchObject([{ severity: 'P1', pass: 'security', alsoFoundBy: ['general'] }]);
    expect(model.of('verifier')).toHaveLength(1);
  });

  it('that fails leaves the review incomplete', async () => {
    const model = await fakeModel(({ pass }) => (pass === 'security' ? httpError(400, 'No.') : undefined));
    const { code, receipt } = await review(faultyRepo({}, LOGIN), model);
    expect([code, receipt.states]).toEqual([3, ['reviewed', 'specialist_failed']]);
  });

  it('can be moved, turned off, added, and given its own model', async () => {
    const config = `
model: compatible/main
models: { numbers: compatible/careful }
lenses:
  security: { enabled: false }
  data: { paths: [mean.ts] }
  numbers: { paths: ["src/**"], prompt: "Is the {{arithmetic}} right?" }
`;
    const model = await fakeModel();
    await review(faultyRepo({ '.counterproof/config.yml': config }, LOGIN), {
      env: { ...model.env, COUNTERPROOF_MODEL: '' },
    });
    expect(model.requests.map(({ pass, body }) => `${pass} ${body.model}`).sort()).toEqual([
      'data main',
      'general main',
      'numbers careful',
    ]);
    expect(model.of('numbers')[0].text).toContain('Is the {{arithmetic}} right?');
  });
});
