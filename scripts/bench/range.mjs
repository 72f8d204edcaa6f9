import fs from 'node:fs';
import path from 'node:path';
import { review } from '../../test/support/cli.js';
import { scratch } from '../../test/support/repo.js';

const FLAGS = ['--context-tokens', '200000', '--budget-tokens', '1000000000'];

/** One review of the branch `bench`, moved to `head`. */
export async function measure(repo, model, base, head) {
  repo.git('update-ref', 'refs/heads/bench', `${head}^{commit}`);
  const [probe, peak] = ['probe.cjs', 'peak'].map((name) => path.join(scratch(), name));
  const report = `require('fs').writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS))`;
  fs.writeFileSync(probe, `process.on('exit', () => ${report});`);
  const env = { ...model.env, NODE_OPTIONS: `--require ${JSON.stringify(probe)}` };

  const startedAt = performance.now();
  const { receipt } = await review(repo, { env }, '--base', base, '--head', 'bench', ...FLAGS);
  const seconds = (until) => Number(((until - startedAt) / 1000).toFixed(2));
  const total = seconds(performance.now());
  if (receipt.error) throw new Error(receipt.error);
  const requests = model.requests.splice(0);
  const megabytes = (bytes) => Number((bytes / 1e6).toFixed(2));
  return {
    mode: receipt.mode,
    verdict: receipt.verdict,
    'changed MB': megabytes(receipt.coverage.changedBytes),
    seconds: total,
    'to first request': requests[0] ? seconds(requests[0].at) : null,
    'peak MB': Math.round(Number(fs.readFileSync(peak, 'utf8')) / 1024),
    requests: requests.length,
    'sent MB': megabytes(requests.reduce((sum, { raw }) => sum + Buffer.byteLength(raw), 0)),
  };
}

export async function benchRange(repo, model, base, head, next) {
  console.table({
    first: await measure(repo, model, base, head),
    again: await measure(repo, model, base, head),
    ...(next && { next: await measure(repo, model, base, next) }),
  });
}
