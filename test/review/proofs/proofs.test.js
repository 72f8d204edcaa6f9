import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { renderMarkdown } from '../../../src/report/markdown.ts';
import { renderSarif } from '../../../src/report/sarif.ts';
import { renderTerminal } from '../../../src/report/terminal.ts';
import { c } from '../../../src/review/proofs/c.ts';
import { go } from '../../../src/review/proofs/go.ts';
import { java } from '../../../src/review/proofs/java.ts';
import { javascript } from '../../../src/review/proofs/javascript.ts';
import { python } from '../../../src/review/proofs/python.ts';
import { parseReceipt } from '../../../src/review/proofs/receipt-proofs.ts';
import { rust } from '../../../src/review/proofs/rust.ts';
import { alwaysFails } from '../../../src/review/proofs/vacuous.ts';
import { cli, passes } from '../../support/cli.js';
import { useEnv } from '../../support/gates.js';
import { conclude, httpError, prove, submit } from '../../support/model.js';
import { attempt, findingAt } from '../../support/proofs.js';
import { Repo, scratch } from '../../support/repo.js';
import { Reviewer } from '../../support/reviewer.js';
import { needsSandbox } from '../../support/sandbox.js';

const total = (body) => `exports.total = (prices) => {\n  return ${body};\n};\n`;
const [RIGHT, WRONG] = ['prices[0]', 'prices.slice(1).length'];
const CHECK = "require('assert').equal(require('./cart.js').total([5]), 5);\n";

const changedRepo = (files) => Repo.of({ 'cart.js': total(RIGHT), ...files }, { 'cart.js': total(WRONG) });
const proofOf = ({ findings }) => findings[0].proof;
const asked = ({ requests }) => requests.map(({ pass }) => pass);

/** `answers` has a reply, or a function that gives one, by pass. */
async function reviewed(answers, options, repo = changedRepo()) {
  const reviewer = await Reviewer.of(repo);
  const all = { general: submit([findingAt(repo, 'cart.js', WRONG)]), proof: prove('javascript', CHECK), ...answers };
  const script = (request) =>
    typeof all[request.pass] === 'function' ? all[request.pass](request) : all[request.pass];
  const again = (more) => reviewer.review({ script, proofs: 'write', ...options, ...more });
  return { repo, again, receipt: await again() };
}

describe('writing', () => {
  it.each([
    ['prose', { prose: 'No small proof exists.' }],
    ['a rejected key', httpError(401, 'Bad key')],
  ])('loses nothing to %s, and does not ask again', async (_, proof) => {
    const { receipt, again } = await reviewed({ proof });
    expect(receipt).toMatchObject({ verdict: 'request_changes', states: ['reviewed', 'finding_verified'] });
    expect(receipt.refusal).toBeUndefined();
    expect(proofOf(receipt).outcome).toBe('unavailable');
    expect(receipt.usage.modelCalls).toBe(receipt.requests.length);
    expect(asked(receipt)).toEqual(['general', 'verifier', 'proof']);
    expect(await again()).toMatchObject({ mode: 'reused', requests: [], findings: receipt.findings });
  });

  it('gives way to the budget', async () => {
    const verifier = { ...conclude('upheld'), usage: { prompt_tokens: 90_000, completion_tokens: 50 } };
    const { receipt } = await reviewed({ verifier }, { budget: { tokens: 100_000 } });
    expect(asked(receipt)).toEqual(['general', 'verifier']);
    expect(receipt.states).toEqual(['reviewed', 'finding_verified']);
  });

  it('is not asked for a mild finding, or for a file in another language', async () => {
    const repo = Repo.of({ 'cart.js': total(RIGHT) }, { 'cart.js': total(WRONG), 'notes.md': 'Free of charge\n' });
    const general = submit([
      { ...findingAt(repo, 'cart.js', WRONG), severity: 'P2' },
      findingAt(repo, 'notes.md', 'Free'),
    ]);
    expect(asked((await reviewed({ general }, {}, repo)).receipt)).toEqual(['general', 'verifier', 'verifier']);
  });

  it('spends nothing where there is no sandbox', async () => {
    const [repo, bin] = [changedRepo(), scratch()];
    const git = process.env.PATH.split(':').map((folder) => path.join(folder, 'git'));
    fs.symlinkSync(git.find(fs.existsSync), path.join(bin, 'git'));
    useEnv({ ...repo.env, PATH: bin });
    const { receipt } = await reviewed({}, { proofs: 'run' }, repo);
    expect(asked(receipt)).toEqual(['general', 'verifier']);
    expect(proofOf(receipt)).toEqual({
      outcome: 'unavailable',
      reason: expect.stringContaining('bwrap was not found'),
    });
  });
});

describe('running', () => {
  needsSandbox();

  it('takes an unresolved finding back to the verifier, and runs the program again after a push', async () => {
    const { repo, receipt, again } = await reviewed(
      {
        proof: ({ turn }) => prove('javascript', turn === 0 ? "require('./basket.js');" : CHECK),
        verifier: ({ text }) => conclude(text.includes('0 == 5') && text.includes(CHECK) ? 'upheld' : 'unsure'),
      },
      { proofs: 'run' },
    );
    expect(asked(receipt)).toEqual(['general', 'verifier', 'proof', 'proof', 'verifier']);
    expect(receipt.requests[3].results[0]).toContain("Cannot find module './basket.js'");
    expect(passes(receipt)).toContain('proof completed');
    expect(receipt.findings).toMatchObject([{ status: 'verified', proof: { outcome: 'reproduced', code: CHECK } }]);
    const shown = [
      renderTerminal(receipt, { columns: 100 }),
      renderMarkdown(receipt),
      JSON.stringify(renderSarif(receipt)),
    ];
    for (const text of shown) expect(text).toMatch(/total\(\[5\]\), 5\).*0 == 5/s);
    expect(await again()).toMatchObject({ requests: [], findings: receipt.findings });

    repo.commit({ 'cart.js': `// Prices\n${total('prices.at(0)')}` });
    const pushed = await again({ script: () => undefined });
    expect(asked(pushed)).toEqual(['general']);
    expect(pushed.findings).toMatchObject([{ status: 'verified', proof: { outcome: 'not_reproduced', code: CHECK } }]);
  });

  it.each([
    [
      'tells the revisions apart',
      "require('./cart.js');\nrequire('assert').equal(require('./cart.js').total.toString().includes('slice'), false);",
      'without running',
    ],
    [
      'reads the source',
      `require('assert')(!require('fs').readFileSync('cart.js').includes('slice'));\n${CHECK}`,
      'looks at',
    ],
    ['crashes by itself', "if (!require('./cart.js').total([5])) null.length;", 'no assertion'],
  ])('takes nothing from a program that %s', async (_, code, reason) => {
    const repo = changedRepo();
    const proof = await attempt(repo, findingAt(repo, 'cart.js', WRONG), 'javascript', code);
    expect(proof.outcome).not.toBe('reproduced');
    expect(proof.reason).toContain(reason);
  });

  it('keeps credentials from the program, and its output masked and short', async () => {
    const secret = ['q8Zr4Lw9', 'Xk27Vb5Tn', 'M3pYc6H'].join('');
    const repo = changedRepo({ '.env': 'PIN=opensesame\n', 'db.js': `exports.password = '${secret}';\n` });
    const code = `console.log(require('fs').readdirSync('.').join(), require('./db.js').password, 'more '.repeat(5000));`;
    const { output } = await attempt(repo, findingAt(repo, 'cart.js', WRONG), 'javascript', code);
    expect(output).toMatch(/^\.git,cart\.js,\S+ \[MASKED_SECRET\] more/);
    expect(output.length).toBeLessThan(4100);
  });

  it("runs a receipt's programs later, in a clone that lacks the commits, with no model", async () => {
    const { repo, receipt } = await reviewed();
    expect(proofOf(receipt)).toMatchObject({ outcome: 'unavailable', language: 'javascript', code: CHECK });
    const clone = repo.clone('--depth=1', '--branch=main');
    clone.write({ 'receipt.json': JSON.stringify(receipt) });
    const { code, stdout } = await cli(clone, ['prove', 'receipt.json', '--format', 'markdown']);
    expect(stdout).toMatch(/1 of 1 finding reproduced.*Proof \(reproduced\).*0 == 5/s);
    expect(code).toBe(0);
  });
});

it.each([
  [true, 'javascript', "const due = () => f([5]);\ndue();\nthrow new Error('if');"],
  [true, 'javascript', 'for (const one of [1]) { f(one); }\nprocess.exit(1);'],
  [true, 'javascript', "async function main() { f(); assert.equal('a', 'b'); }\nmain();"],
  [false, 'javascript', "if (f() !== 5)\n  throw new Error('wrong')"],
  [false, 'javascript', "if (f() === 5) { log('ok') } else throw new Error('wrong')"],
  [false, 'javascript', 'if (f() === 5) process.exit(0);\nprocess.exit(1);'],
  [false, 'javascript', 'process.exit(f() === 5 ? 0 : 1);'],
  [false, 'javascript', "const db = { get() { throw new Error('down'); } };\nassert.equal(f(db), 5);"],
  [false, 'javascript', "assert.equal(f('a'), 'b');\nassert(f({ a: 1 }));"],
  [true, 'python', 'def main():\n    f()\n    assert False\nif __name__ == "__main__":\n    main()\n'],
  [true, 'python', 'for one in [1]:\n    f(one)\nsys.exit("wrong")\n'],
  [false, 'python', 'try:\n    f()\nexcept ValueError:\n    pass\nelse:\n    assert False\n'],
  [false, 'python', 'def main():\n    if f():\n        return\n    raise Exception()\nmain()\n'],
  [false, 'python', 'if f() != 5: raise Exception()\nassert "a" == f()\n'],
  [true, 'python', 'f()\nassert 1 + 1 == 3, "wrong"\n'],
  [false, 'python', 'assert [\n    5,\n] == f()\nassert (\n    f()\n)\nassert [\n    5\n][0] == f()\n'],
  [true, 'javascript', 'f();\nassert.equal([].length, 1 + 2);'],
  [false, 'javascript', `assert.equal(\`$\{f()}\`, '5');\nassert.deepEqual({ a: 1 }, f());`],
  [true, 'rust', 'fn main() { f(); assert_eq!(1 + 1, 3) }'],
  [true, 'go', 'func main() {\n\tfor range 2 {\n\t\tF()\n\t}\n\tpanic("wrong")\n}'],
  [false, 'go', 'func main() {\n\tif got := F([]int{5}); got != 5 {\n\t\tpanic("wrong")\n\t}\n}'],
  [false, 'go', 'func main() {\n\tif F() != 5 {\n\t\tpanic("wrong")\n\t}\n}'],
  [false, 'javascript', 'function main() { if (f() !== 5) { throw new Error() } }\nmain();'],
  [false, 'javascript', 'process.exit(5 - f());'],
  [false, 'javascript', 'process.exitCode = 1;\nif (f() === 5) process.exitCode = 0;'],
  [true, 'rust', 'fn main() { f(); std::process::exit(1); }'],
  [true, 'c', '#include <assert.h>\nint main(void) { f(); assert(0 && "wrong"); return 0; }'],
  [true, 'c', 'int main(void) { f(); return EXIT_FAILURE; }'],
  [false, 'c', 'int main(void) { if (f() == 5) return 0;\n return 1; }'],
  [false, 'c', 'int main(void) { if (f() != 5) return 1;\n return 0; }'],
  [false, 'c', '#define FAIL() abort()\nint main(void) { assert(f() == 5 && "wrong"); }'],
  [true, 'java', 'class A { public static void main(String[] a) throws Exception { f(); assert false : "x"; } }'],
  [false, 'java', 'class A { public static void main(String[] a) { if (f()) throw new Error(); } }'],
  [false, 'rust', 'fn main() { match f() { 5 => (), _ => panic!("wrong") } }'],
  [false, 'rust', 'fn main() { f().unwrap_or_else(|_| panic!("wrong")); }'],
])('says %s of whether the %s %j always fails', (expected, language, code) => {
  expect(alwaysFails({ language, code }, { c, java, javascript, python, go, rust }[language])).toBe(expected);
});

describe('a receipt from a file', () => {
  const id = 'a'.repeat(40);
  const receipt = { format: 1, id: 'ab12', base: id, mergeBase: id, head: id, findings: [] };

  it.each(['utf8', 'utf16le'])('is read as %s with a BOM', (encoding) => {
    expect(parseReceipt(Buffer.from(`\ufeff${JSON.stringify(receipt)}\r\n`, encoding), 'r.json')).toEqual(receipt);
  });

  it.each([
    ['', 'r.json is not JSON'],
    [JSON.stringify({ ...receipt, head: '--all' }), 'head: expected a whole commit id'],
    [JSON.stringify({ ...receipt, findings: [{}] }), 'findings.0.id'],
  ])('is refused with the cause', (text, message) => {
    expect(() => parseReceipt(Buffer.from(text), 'r.json')).toThrow(message);
  });
});
