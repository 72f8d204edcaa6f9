import { NO_USAGE } from '../../../src/domain/pass.ts';

export const hexOf = (number) => number.toString(16).padStart(12, '0');
export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

export const findingOf = (number, more) => ({
  ...{ id: hexOf(number), key: hexOf(number), pass: 'general', severity: 'P1', status: 'verified' },
  ...{ title: `Fault ${number}`, explanation: 'It is wrong.', path: 'a.js', startLine: 1, endLine: 1, quote: 'a' },
  ...more,
});

export const passOf = (name, model) => ({ name, model, status: 'completed', files: ['a.js'], usage: NO_USAGE });

export const receiptOf = (number, { costUsd = 0.5, ...more } = {}) => ({
  ...{ format: 1, id: hexOf(number), createdAt: daysAgo(0), fingerprint: '', headName: `branch-${number}` },
  ...{ base: 'b'.repeat(40), mergeBase: 'b'.repeat(40), head: hexOf(number).padEnd(40, 'c') },
  ...{ mode: 'full', modeReason: 'first', model: 'p/one', verdict: 'approve', states: ['reviewed'], summary: 'Read.' },
  ...{ passes: [passOf('general', 'p/one')], findings: [], dismissed: [], lessons: [] },
  coverage: { changedBytes: 10, reviewedBytes: 10, files: [] },
  investigation: { complete: true, gaps: [], cuts: [] },
  usage: { ...NO_USAGE, modelCalls: 1, inputTokens: 100, costUsd, wallMs: 60_000 },
  ...more,
});

export const roundOf = (number, more) => ({
  ...{ format: 1, id: hexOf(number), createdAt: daysAgo(0), kind: 'findings', changeName: `branch-${number}` },
  ...{ route: 'cleared', by: 'classifier', cause: 'classifier_approved', approved: 'a', head: hexOf(number) },
  ...{ obligations: [], follows: [], footprint: [], votes: [], audited: false, preparationMs: 0 },
  ...more,
});

export const handoverOf = (changeName) => ({ changeName, trees: '' });
