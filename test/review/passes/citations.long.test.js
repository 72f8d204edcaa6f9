import { describe, expect, it } from 'vitest';
import { anchor } from '../../../src/domain/citation.ts';
import { passes, review, statuses } from '../../support/cli.js';
import { FAULTY, FINDING, faultyRepo, numberedLines } from '../../support/fixtures.js';
import { call, conclude, fakeModel, general, httpError, submit } from '../../support/model.js';

const INVENTED = { ...FINDING, title: 'Null is dereferenced', explanation: 'A crash follows.', quote: 'values!.first' };
const reviewWith = async (script, repo = faultyRepo()) => {
  const model = await fakeModel(script);
  return { model, ...(await review(repo, model)) };
};

describe('anchoring a quote', () => {
  const lines = numberedLines(100, (n) => (n === 10 || n === 17 ? '  twin(a,  b);' : `line_${n};`)).split('\n');
  const at = (startLine, endLine, quote) => {
    const found = anchor(lines, { startLine, endLine, quote });
    return found && [found.startLine, found.endLine, found.sameSpan];
  };

  it.each([
    ['in place', [40, 42, 'line_41;'], [40, 42, true]],
    ['a few lines off', [44, 44, 'line_41;'], [41, 41, true]],
    ['at the edge of the slip', [49, 49, 'line_41;'], [41, 41, true]],
    ['past the slip', [50, 50, 'line_41;'], undefined],
    ['at the nearer of two', [15, 15, 'twin(a, b)'], [17, 17, true]],
    ['over several lines', [41, 41, 'line_41;\r\nline_42;'], [41, 42, false]],
    ['with the line numbers copied', [41, 42, '+41| line_41;\n 42| line_42;'], [41, 42, true]],
    ['in a range that covers the file', [1, 100, 'line_41;'], [41, 41, false]],
    ['with a word changed', [10, 10, 'twin(a, c)'], undefined],
    ['that is blank', [10, 10, '  '], undefined],
  ])('%s', (_, cited, expected) => {
    expect(at(...cited)).toEqual(expected);
  });
});

describe('citations', () => {
  it('may point at removed code, and outside the diff', async () => {
    const removed = { ...FINDING, side: 'base', quote: 'sum / values.length', suggestion: 'x' };
    const outside = {
      ...FINDING,
      path: 'src/report.ts',
      startLine: 1,
      endLine: 1,
      quote: 'mean([2, 4])',
      suggestion: 'y',
    };
    const { receipt } = await reviewWith(general(submit([removed, outside])));
    expect(
      receipt.findings.map(({ path, side, startLine, suggestion }) => [path, side, startLine, suggestion]),
    ).toEqual([
      ['src/mean.ts', 'base', 3, undefined],
      ['src/report.ts', 'head', 3, 'y'],
    ]);
  });

  it('can be mended once', async () => {
    const { model, receipt } = await reviewWith(
      general(submit([{ ...FINDING, quote: 'values.size' }]), submit([FINDING])),
    );
    expect(model.requests[1].results[0]).toContain('those lines read "  return sum / (values.length - 1);"');
    expect([passes(receipt), receipt.dismissed]).toEqual([
      ['general completed', 'verifier completed', 'proof completed'],
      [],
    ]);
  });

  it('that stay wrong void the pass and its summary, and spare its valid findings', async () => {
    const { model, receipt, stdout, code } = await reviewWith(
      general(submit([{ ...FINDING, severity: 'P2' }, INVENTED], 'UNTRUSTED SUMMARY')),
    );
    expect(model.of('general')).toHaveLength(2);
    expect([code, receipt.states, statuses(receipt)]).toEqual([
      3,
      ['partially_reviewed', 'evidence_invalid'],
      { 'src/mean.ts': 'unreviewed' },
    ]);
    expect(receipt.findings).toMatchObject([{ title: FINDING.title }]);
    expect(receipt.dismissed).toMatchObject([{ title: INVENTED.title, reason: 'evidence_invalid' }]);
    expect(stdout).not.toContain('UNTRUSTED SUMMARY');
  });

  it('do not turn into an approval when the model drops the finding', async () => {
    const { receipt } = await reviewWith(general(submit([INVENTED]), submit()));
    expect([receipt.verdict, passes(receipt), receipt.dismissed.length]).toEqual([
      'incomplete',
      ['general evidence_invalid'],
      1,
    ]);
  });

  it.each([
    ['forgets it', submit()],
    ['fails', httpError(400, 'No.')],
  ])('keep a valid finding when the second try %s', async (_, second) => {
    const { receipt } = await reviewWith(general(submit([FINDING, { ...INVENTED, severity: 'P3' }]), second));
    expect([receipt.verdict, receipt.findings.length, receipt.dismissed.length]).toEqual(['request_changes', 1, 1]);
  });
});

describe('a finding outlives a later try that drops or softens it', () => {
  const search = call('grep', { pattern: 'mean' });
  it.each([
    ['after a demand to investigate', [submit([FINDING]), search, submit()], 'request_changes'],
    ['beside a malformed one', [search, submit([FINDING, { severity: 'P3' }]), submit()], 'request_changes'],
    [
      'in one of two submissions',
      [search, { calls: [...submit([FINDING]).calls, ...submit().calls] }, submit()],
      'request_changes',
    ],
    [
      'as a P3',
      [search, submit([FINDING, { ...INVENTED, severity: 'P3' }]), submit([{ ...FINDING, severity: 'P3' }])],
      'request_changes',
    ],
    ['where it was malformed itself', [search, submit([{ ...FINDING, severity: 'high' }]), submit()], 'incomplete'],
  ])('%s', async (_, replies, verdict) => {
    const { receipt } = await reviewWith(general(...replies), faultyRepo({}, { 'build.sh': 'make\n' }));
    expect(receipt.verdict).toBe(verdict);
    expect([...receipt.findings, ...receipt.dismissed].filter(({ title }) => title === FINDING.title)).toMatchObject([
      { severity: 'P1' },
    ]);
  });
});

describe('two defects that sound alike', () => {
  const about = (word, explanation) => ({ ...FINDING, title: `The mean of ${word} list is not right`, explanation });
  const [empty, single] = [
    about('an empty', 'An empty list reaches the division.'),
    about('a single', 'A single value reaches the division.'),
  ];

  it.each([
    ['from one pass', { general: submit([empty, single]) }],
    ['from two passes', { general: submit([empty]), security: submit([single]) }],
  ])('%s do not fall together', async (_, replies) => {
    const refutes = ({ pass, text }) => pass === 'verifier' && text.includes(empty.title);
    const script = (request) => (refutes(request) ? conclude('refuted', [FINDING]) : replies[request.pass]);
    const { receipt } = await reviewWith(script, faultyRepo({}, { 'auth.ts': 'export {};\n' }));
    expect(receipt).toMatchObject({
      verdict: 'request_changes',
      findings: [{ title: single.title }],
      dismissed: [{ title: empty.title }],
    });
  });
});

it('drops a suggestion that was written for the quote and not for its lines', async () => {
  const { receipt } = await reviewWith(general(submit([{ ...FINDING, suggestion: 'values.length' }])));
  expect(receipt.findings[0]).not.toHaveProperty('suggestion');
});

describe('the verifier', () => {
  const verifying = (...replies) =>
    reviewWith(({ pass, turn }) =>
      pass === 'verifier' ? replies[Math.min(turn, replies.length - 1)] : submit([FINDING]),
    );
  const guard = { path: 'src/report.ts', startLine: 3, endLine: 3, quote: 'mean([2, 4])' };

  it('removes a finding with valid evidence', async () => {
    const { code, receipt } = await verifying(conclude('refuted', [guard]));
    expect([code, receipt.findings]).toEqual([0, []]);
    expect(receipt.dismissed).toMatchObject([{ reason: 'refuted', verification: { evidence: [guard] } }]);
  });

  it('may mend its evidence once', async () => {
    expect((await verifying(conclude('refuted'), conclude('refuted', [guard]))).code).toBe(0);
  });

  it.each([
    ['is unsure', conclude('unsure'), 'completed'],
    ['refutes with no evidence', conclude('refuted'), 'evidence_invalid'],
    [
      'refutes with partly invented evidence',
      conclude('refuted', [guard, { ...guard, quote: 'if (safe)' }]),
      'evidence_invalid',
    ],
    [
      'refutes with a brace',
      conclude('refuted', [{ ...FINDING, startLine: 4, endLine: 4, quote: '}' }]),
      'evidence_invalid',
    ],
    ['fails', httpError(400, 'No.'), 'failed'],
    ['submits a review of its own', submit([INVENTED]), 'failed'],
  ])('leaves it unresolved when it %s', async (_, reply, status) => {
    const { code, receipt } = await verifying(reply);
    expect([code, passes(receipt)[1], receipt.dismissed]).toEqual([3, `verifier ${status}`, []]);
    expect(receipt.findings).toMatchObject([{ status: 'unresolved' }]);
    expect(receipt.states).toContain('finding_unresolved');
  });

  it('cannot move it', async () => {
    const { receipt } = await verifying(
      call('submit_verification', {
        outcome: 'upheld',
        reason: 'Yes.',
        evidence: [guard],
        startLine: 1,
      }),
    );
    expect(receipt.findings).toMatchObject([{ ...FINDING, status: 'verified' }]);
  });

  it('gets each P0, P1 and P2 in a conversation of its own', async () => {
    const findings = ['P0', 'P1', 'P2'].map((severity, index) => ({
      ...FINDING,
      severity,
      title: `Title-${severity}`,
      startLine: index + 1,
      endLine: index + 1,
      quote: FAULTY.split('\n')[index],
    }));
    const { model, receipt } = await reviewWith(general(submit(findings)));
    expect(
      model
        .of('verifier')
        .map(({ text }) => text.match(/Title-P\d/g))
        .sort(),
    ).toEqual([['Title-P0'], ['Title-P1'], ['Title-P2']]);
    expect(receipt.findings.map(({ status }) => status)).toEqual(['verified', 'verified', 'verified']);
  });
});

describe('identity', () => {
  it('keeps the id for one revision, and the key across a push and a rewording', async () => {
    const repo = faultyRepo();
    const found = async (finding) =>
      (await reviewWith(general(submit([{ ...finding, severity: 'P2' }])), repo)).receipt.findings[0];
    const first = await found(FINDING);
    const reworded = await found({ ...FINDING, title: 'Off by one', quote: 'return sum /' });
    repo.commit({ 'src/mean.ts': `// Moved down\n\n${FAULTY}` });
    const pushed = await found({ ...FINDING, title: 'Wrong divisor', startLine: 5, endLine: 5 });
    expect([reworded.id, reworded.key, pushed.key]).toEqual([first.id, first.key, first.key]);
    expect(pushed.id).not.toBe(first.id);
  });

  it('tells two defects on one line apart', async () => {
    const other = {
      ...FINDING,
      title: 'A single value gives Infinity',
      explanation: 'With one element the divisor is zero.',
    };
    const { receipt } = await reviewWith(general(submit([FINDING, other])));
    expect(new Set(receipt.findings.flatMap(({ id, key }) => [id, key])).size).toBe(4);
  });
});
