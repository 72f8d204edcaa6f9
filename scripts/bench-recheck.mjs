// Times a clear from start to exit, against a loopback classifier that answers at once, so all of it is our own time.
import { execFileSync } from 'node:child_process';
import { vitest } from '../test/guard/projects.js';
import { fakeClassifier, PINNED } from '../test/support/classifier.js';
import { cli } from '../test/support/cli.js';
import { stopServers } from '../test/support/model.js';
import { Repo, removeScratch } from '../test/support/repo.js';
import { median, timed } from './timing.mjs';

const RUNS = 21;
const CART = 'src/cart.ts';
const approved = vitest[CART].replace('5000', '4000');
const REPAIRS = [
  approved,
  `// Prices are in cents.\n${approved}`,
  approved.replace('sum + item.cents', '$& * item.qty'),
];

const classifier = await fakeClassifier();
const rows = [];
for (const repair of REPAIRS) {
  const repo = Repo.of(vitest, { [CART]: approved });
  repo.commit({ [CART]: repair });
  const args = [
    'recheck',
    '--base',
    'main',
    '--approved',
    'HEAD~1',
    '--failed-check',
    'unit',
    '--classifier',
    PINNED,
    '--json',
  ];
  const [node, ours] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    node.push(await timed(() => execFileSync(process.execPath, ['-e', '0'], { env: repo.env })));
    ours.push(await timed(() => cli(repo, args, classifier.env)));
  }
  const { route, by } = JSON.parse(ours[0].result.stdout);
  rows.push({
    route,
    by,
    'bare node, ms': median(node.map(({ ms }) => ms)),
    'recheck, ms': median(ours.map(({ ms }) => ms)),
  });
}
console.table(rows);
stopServers();
removeScratch();
