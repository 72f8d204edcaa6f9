// How often a finding whose code has landed is taken for a part of a later change. Each commit of a real history
// gets a verified P1 on one of its new lines, and is then checked against the findings of all commits before it.
// Usage: node scripts/bench-landed-findings.mjs CLONE [COMMITS]
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { buildSync } from 'esbuild';

const PARTS =
  'review/evidence/change review/evidence/listing infra/git/objects infra/git/repository domain/finding domain/paths review/findings/open';
const [clone, limit = '400'] = process.argv.slice(2);

const outfile = 'dist/bench/findings.js';
const contents = PARTS.replace(/\S+/g, "export * from './src/$&.ts';");
buildSync({
  stdin: { contents, resolveDir: '.' },
  outfile,
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
const core = await import(`../${outfile}`);

const log = execFileSync('git', ['-C', clone, 'log', '--first-parent', '--reverse', `-${limit}`, '--format=%H %P']);
const objects = new core.ObjectStore(await core.openRepository(clone));
const facts = [];
const counts = { commits: 0, planted: 0, blocked: 0, putToVerifier: 0 };

for (const [head, mergeBase] of `${log}`
  .trim()
  .split('\n')
  .map((row) => row.split(' '))) {
  const change = await core.openChange(await core.listChange(objects, { base: mergeBase, mergeBase, head }, []));
  if (change.listed.length > 30) continue;
  const { findings, open } = await core.openFindings(change, facts, []);
  const standing = findings.open.map(({ finding }) => finding);
  counts.commits++;
  if (standing.some(({ status }) => status === 'verified')) counts.blocked++;
  else if (standing.length > 0) counts.putToVerifier++;
  for (const { status, path, startLine, title, quote } of standing)
    console.error(`${head.slice(0, 8)} ${status} ${path}:${startLine} ${quote}\n    ${title}`);

  const files = await open(change.listed.map(({ path }) => path).filter((path) => core.kindOf(path) === 'code'));
  const lines = files.flatMap((file) =>
    file.hunks.flatMap(({ added, head: { startLine } }) =>
      added.flatMap((text, at) => (startLine && /\w\(/.test(text) ? { file, text, line: startLine + at } : [])),
    ),
  );
  if (lines.length === 0) continue;
  const { file, text, line } = lines[createHash('sha1').update(head).digest().readUInt32BE() % lines.length];
  const cited = { path: file.path, side: 'head', startLine: line, endLine: line, quote: text.trim() };
  const title = `${head.slice(0, 8)} ${file.path}:${line} ${cited.quote}`;
  const frame = core.frameAround(file.head, cited);
  facts.push(...findings.report([{ ...cited, frame, pass: 'general', severity: 'P1', title, explanation: '' }], files));
  const verification = { outcome: 'upheld', reason: '', evidence: [] };
  for (const report of findings.awaiting(true).filter(({ finding }) => finding.title === title))
    facts.push(...findings.recordVerification(report, { ...report.finding, status: 'verified', verification }));
  counts.planted++;
}
await objects.close();
console.log(counts);
