// A program that runs one request as the given user, and prints the result.
import { runSandboxed } from '../../src/infra/sandbox/sandbox.ts';

const { uid, ...request } = JSON.parse(process.argv[2]);
if (uid) {
  process.setgroups([]);
  process.setgid(uid);
  process.setuid(uid);
}
console.log(JSON.stringify(await runSandboxed(request)));
