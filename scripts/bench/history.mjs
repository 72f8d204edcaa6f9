import { execFileSync } from 'node:child_process';
import { review } from '../../test/support/cli.js';

/** The latest commits, one by one: how soon the first request leaves. */
export async function benchHistory(repo, model, commits) {
  const runs = [];

  for (const commit of repo.git('rev-list', '--first-parent', `--max-count=${commits}`, 'HEAD').split('\n')) {
    // A shared machine's speed drifts, and Node's own start-up shows by how much.
    const beforeNode = performance.now();
    execFileSync(process.execPath, ['-e', '0'], { env: repo.env });
    const startedAt = performance.now();
    const { code, receipt } = await review(
      repo,
      model,
      '--base',
      `${commit}^`,
      '--head',
      commit,
      '--full',
      '--context-tokens',
      '200000',
    );
    const [first] = model.requests.splice(0);
    const label = commit.slice(0, 10);
    if (receipt.error) console.log(`${label} exit ${code}: ${receipt.error}`);
    if (receipt.verdict === 'incomplete') console.log(`${label} incomplete`);
    for (const { severity, title, path, startLine } of receipt.findings ?? []) {
      console.log(`${label} ${severity} ${title} (${path}:${startLine})`);
    }
    const patchBytes = receipt.error ? 0 : Buffer.byteLength(repo.git('diff', receipt.mergeBase, commit));
    runs.push({
      nodeMs: startedAt - beforeNode,
      code,
      patchBytes,
      firstRequestMs: first && first.at - startedAt,
      requestBytes: first?.raw.length,
    });
  }

  const aboutEightKb = runs.filter(({ patchBytes }) => patchBytes >= 4000 && patchBytes <= 12_000);
  console.table({ all: summarise(runs), '4 to 12 KB': summarise(aboutEightKb) });
}

function summarise(group) {
  const at = (figure, share) => {
    const sorted = group.flatMap((run) => run[figure] ?? []).sort((a, b) => a - b);
    return Math.round(sorted[Math.ceil(sorted.length * share) - 1]);
  };
  return {
    commits: group.length,
    'could not run': group.filter(({ code }) => code === 2).length,
    'first request, median ms': at('firstRequestMs', 0.5),
    '95th percentile': at('firstRequestMs', 0.95),
    'bare node, median ms': at('nodeMs', 0.5),
    'median bytes': at('requestBytes', 0.5),
  };
}
