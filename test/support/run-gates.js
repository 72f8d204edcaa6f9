// A program that runs gates one after another as the given user, and prints their results.
import { runGate } from '../../src/gates/run-gate.ts';
import { resolveSettings } from '../../src/infra/config/settings.ts';
import { ObjectStore } from '../../src/infra/git/objects.ts';
import { openRepository } from '../../src/infra/git/repository.ts';

const { uid, setup, runs } = JSON.parse(process.argv[2]);
if (uid) {
  process.setgroups([]);
  process.setgid(uid);
  process.setuid(uid);
}
const repository = await openRepository(process.cwd());
const objects = new ObjectStore(repository);
const settings = resolveSettings([{ values: { setup } }]);
const results = [];
for (const [revision, run] of runs)
  results.push(await runGate({ repository, objects, settings, revision, gate: { name: 'unit', run } }));
objects.close();
console.log(JSON.stringify(results));
