// What becomes of a pass when the command behind it is changed, or should never have counted.
import { expect, it } from 'vitest';
import { markerKind, readMarker } from '../../src/pulls/state/markers.ts';
import { summaryRecord } from '../../src/pulls/state/records.ts';
import { FAULTY, FINDING, randomLooking, SOUND } from '../support/fixtures.js';
import { httpError } from '../support/model.js';
import { finds, LIMIT, OUTSIDE } from '../support/pull.js';
import { pullOnGitHub, withConfig } from '../support/pull-on-github.js';

const NO_KEY = { COUNTERPROOF_MODEL: 'anthropic/claude-sonnet-5-5' };
const down = () => httpError(400, 'Down for repairs');
const checkAfter = (pull, request) => pull.handlePullRequest(request).then(async () => (await pull.page()).check);

async function dismissed() {
  const pull = await pullOnGitHub();
  await pull.handlePullRequest({ script: finds(FINDING) });
  const id = await pull.reply(FINDING.title, 'maintainer', '/counterproof false-positive A sample mean');
  expect(await checkAfter(pull)).toBe('passed');
  return { pull, id };
}

it.each(['key', 'id'])('keeps a confirmation by %s where the state has no room for marks', async (name) => {
  const noise = (seed) => Array.from({ length: 60 }, (_, at) => randomLooking(`${seed} ${at}`, 12)).join(' ');
  const lines = Array.from({ length: 70 }, (_, at) => `note ${at};`);
  const pull = await pullOnGitHub({ after: { 'notes.txt': `${lines.join('\n')}\n` } });
  const minor = lines.map((quote, at) => ({
    ...{ severity: 'P2', title: randomLooking(quote, 20), explanation: `${noise(quote)} ${noise(at)}` },
    ...{ path: 'notes.txt', startLine: at + 1, endLine: at + 1, quote },
  }));
  const { findings } = await pull.handlePullRequest({ script: finds(FINDING, ...minor) });
  await pull.reply(FINDING.title, 'maintainer', '/counterproof false-positive A sample mean');
  await pull.say('admin', `/counterproof confirmed ${findings.find(({ severity }) => severity === 'P1')[name]}`);
  await pull.handlePullRequest();
  expect(readMarker((await pull.page()).summaries[0].body, 'summary', summaryRecord).marks).toEqual([]);
  await pull.push({ 'src/limit.ts': LIMIT });
  expect(await checkAfter(pull)).toBe('failed');
});

it('takes back a mark that is deleted after its line was touched', async () => {
  const { pull, id } = await dismissed();
  await pull.push({ 'src/mean.ts': FAULTY.replace('- 1);', '- 1); // sample') });
  expect(await checkAfter(pull)).toBe('passed');
  await pull.world.remove(id);
  expect(await checkAfter(pull, { onlyIfNew: true })).toBe('failed');
});

it.each([
  ['false-positive Of a sample', 'passed', []],
  ['confirmed I was wrong', 'failed', []],
  ['accepted-risk Known', 'failed', [expect.stringContaining('edited')]],
])('hears a mark that is edited to "%s"', async (text, check, answers) => {
  const { pull, id } = await dismissed();
  await pull.world.edit(id, `/counterproof ${text}`);
  await pull.handlePullRequest({ onlyIfNew: true });
  await pull.handlePullRequest();
  expect(await pull.page()).toMatchObject({ check, answers });
});

it("never obeys a stranger's command, though they get write permission", async () => {
  const pull = await pullOnGitHub();
  await pull.handlePullRequest({ script: finds(FINDING) });
  await pull.reply(FINDING.title, 'outsider', '/counterproof false-positive Trust me');
  await pull.handlePullRequest({ onlyIfNew: true });
  pull.world.hub.roles.outsider = 'write';
  await pull.push({ 'src/limit.ts': LIMIT });
  expect((await pull.handlePullRequest()).receipt).toMatchObject({ mode: 'incremental', verdict: 'request_changes' });
  expect(await checkAfter(pull)).toBe('failed');
  await pull.reply(FINDING.title, 'outsider', '/counterproof false-positive Now I may');
  expect(await checkAfter(pull)).toBe('passed');
});

it('reads its summary under a note, and no marker that a finding holds', async () => {
  const pull = await pullOnGitHub();
  const suggestion = '```\n<!-- counterproof:superseded -->\n```';
  await pull.handlePullRequest({ script: finds({ ...OUTSIDE, severity: 'P1', suggestion }) });
  const [review] = pull.world.hub.reviews;
  expect(markerKind(review.body.replace(/.*$/, 'A note'))).toBeUndefined();
  review.body += '\r\n\r\nTracked elsewhere:\r\n```\r\n<!-- counterproof:answer -->\r\n```';
  await pull.push({ 'src/limit.ts': LIMIT });
  expect((await pull.handlePullRequest()).receipt).toMatchObject({ mode: 'incremental', verdict: 'request_changes' });
});

it('approves again where its approval of this head was dismissed', async () => {
  const pull = await pullOnGitHub(withConfig('pullRequests: { approve: true }\n'), { mayActionsApprove: true });
  await pull.handlePullRequest();
  await pull.world.push(pull.repo, 'main', 'release');
  await pull.world.retarget(1, 'release');
  await expect(pull.handlePullRequest({ env: NO_KEY })).rejects.toThrow();
  await pull.handlePullRequest();
  await pull.handlePullRequest();
  expect((await pull.page()).reviews).toMatchObject([{ isDismissed: true }, { stance: 'approve' }]);
});

it.each([
  ['with a review', { script: down }],
  ['without one', { env: NO_KEY }],
])('takes back an override that passed %s, where no review can start', async (_, request) => {
  const pull = await pullOnGitHub();
  await pull.handlePullRequest({ script: down });
  const id = await pull.say('maintainer', '/counterproof override Down');
  expect(await checkAfter(pull, request)).toBe('passed');
  await pull.world.remove(id);
  await expect(pull.handlePullRequest({ env: NO_KEY, onlyIfNew: true })).rejects.toThrow();
  expect((await pull.page()).check).toBe('undecided');
});

it('takes back a dismissal while the settings are broken, and says once why the command waits', async () => {
  const { pull } = await dismissed();
  const settings = (text) => {
    pull.repo.git('checkout', '--quiet', 'main');
    pull.repo.commit({ '.counterproof/config.yml': text });
    return pull.world.push(pull.repo, 'main', 'main');
  };
  await settings('modle: typo\n');
  await expect(pull.handlePullRequest()).rejects.toThrow();
  expect((await pull.page()).check).toBe('passed');
  await pull.reply(FINDING.title, 'maintainer', '/counterproof confirmed It is real');
  for (const _ of [1, 2]) await expect(pull.handlePullRequest({ onlyIfNew: true })).rejects.toThrow();
  expect(await pull.page()).toMatchObject({ check: 'undecided', answers: [expect.stringMatching(/waits.*modle/)] });
  await settings('{}\n');
  expect(await checkAfter(pull, { onlyIfNew: true })).toBe('failed');
});

it.each([{ script: down }, { env: NO_KEY }])('voids an override when its base is pushed over', async (request) => {
  const pull = await pullOnGitHub();
  const { repo, world } = pull;
  await world.push(repo, 'feature', 'stack');
  await pull.push({ 'src/limit.ts': LIMIT });
  await world.retarget(1, 'stack');
  await pull.handlePullRequest({ script: down });
  await pull.say('maintainer', '/counterproof override Down');
  expect(await checkAfter(pull, { script: down })).toBe('passed');
  await world.push(repo, 'main', 'stack');
  await pull.handlePullRequest(request).catch(() => {});
  expect((await pull.page()).check).toBe('undecided');
});

it('withdraws its findings from a head that changes nothing, until they are back', async () => {
  const pull = await pullOnGitHub();
  const { head, repo } = pull;
  await pull.handlePullRequest({ script: finds(FINDING) });
  await pull.push({ 'src/mean.ts': SOUND });
  expect(await pull.handlePullRequest()).toMatchObject({ outcome: 'skipped', why: 'it changes nothing' });
  const threads = (pattern) => [{ comments: [{ body: expect.stringMatching(pattern) }] }];
  expect(await pull.page()).toMatchObject({ check: 'undecided', blocking: [], threads: threads(/^✅/) });
  repo.git('reset', '--quiet', '--hard', head);
  await pull.push();
  await pull.handlePullRequest();
  expect(await pull.page()).toMatchObject({ check: 'failed', blocking: [{}], threads: threads(/^🔴/) });
});
