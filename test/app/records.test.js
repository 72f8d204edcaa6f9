// Histories, marks and messages, with the store and the commands in this process.
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { keysOf, nameChange, priorState } from '../../src/app/review/history.ts';
import { loadSettings } from '../../src/app/settings/settings.ts';
import { run as mark } from '../../src/entry/cli/records/mark.ts';
import { run as missed } from '../../src/entry/cli/records/missed.ts';
import { ObjectStore } from '../../src/infra/git/objects.ts';
import { openLocalStore } from '../../src/infra/store/sqlite.ts';
import { whySkipped } from '../../src/review/evidence/skipping.ts';
import { maskSecrets } from '../../src/secrets/mask.ts';
import { FAULTY, FINDING, faultyRepo, randomLooking } from '../support/fixtures.js';
import { conclude, general, submit } from '../support/model.js';
import { Reviewer } from '../support/reviewer.js';

const SECRET = randomLooking('records', 24);
const reporting = (...findings) => ({ script: general(submit(findings)) });

afterEach(() => vi.restoreAllMocks());

/** Reviews the tip of `feature`, under that name or `byId`, from and into the repository's store. */
async function storedReviews(repo) {
  const reviewer = await Reviewer.of(repo);
  const { repository } = reviewer;
  const store = await openLocalStore(repository.commonDir);
  const objects = new ObjectStore(repository);
  onTestFinished(() => Promise.all([store.close(), objects.close()]));
  const review = async ({ byId, ...options } = {}) => {
    const [mergeBase, head, ...ids] = repo.git('rev-parse', 'main', 'feature', 'main:', 'feature:').split('\n');
    const [pin, trees] = [{ mergeBase, head, headName: byId ? head : 'feature' }, ids.join('..')];
    const change = { store, objects, pinned: pin, name: await nameChange(repository, pin), trees };
    reviewer.state = await priorState(change);
    const receipt = await reviewer.review(options);
    await store.facts.add(reviewer.state.facts);
    await store.facts.saveLedger(reviewer.state.ledger, await keysOf(change));
    await store.saveReceipt(reviewer.last, await keysOf(change));
    return receipt;
  };
  return { review, store };
}

it('a bare commit goes on from the nearest reviewed commit, and not the one reviewed last', async () => {
  const repo = faultyRepo();
  const { review } = await storedReviews(repo);
  await review({ byId: true });
  const second = repo.commit({ 'src/mean.ts': `${FAULTY}// Note\n` });
  const { findings } = await review({ byId: true, ...reporting(FINDING) });
  repo.git('reset', '--quiet', '--hard', 'HEAD~1');
  await review({ byId: true });
  repo.git('reset', '--quiet', '--hard', second);
  repo.commit({ 'notes.md': 'Notes\n' });
  expect((await review({ byId: true })).findings).toMatchObject([{ key: findings[0].key }]);
});

it('a branch takes in what a review of its commit found, under a key of its own', async () => {
  const { review } = await storedReviews(faultyRepo());
  await review(reporting({ ...FINDING, severity: 'P3', title: 'Needless brackets', explanation: 'Style.' }));
  await review({ byId: true, full: true, ...reporting(FINDING) });
  const { mode, verdict, findings } = await review();
  expect([mode, verdict, new Set(findings.map(({ key }) => key)).size]).toEqual(['reused', 'request_changes', 2]);
});

it('undoing a push costs nothing', async () => {
  const repo = faultyRepo();
  const { review } = await storedReviews(repo);
  await review();
  repo.commit({ 'src/mean.ts': `${FAULTY}// Note\n` });
  await review();
  repo.git('reset', '--quiet', '--hard', 'HEAD~1');
  expect(await review()).toMatchObject({ mode: 'reused', verdict: 'approve', requests: [] });
});

it('mark and missed mask what the review masks, and mark says what it cannot do', async () => {
  const repo = faultyRepo({}, { 'config.ts': `const API_KEY = '${SECRET}';\n`, 'use.ts': `use('${SECRET}');\n` });
  const { review, store } = await storedReviews(repo);
  const script = ({ pass }) => (pass === 'verifier' ? conclude('refuted', [FINDING]) : submit([FINDING]));
  const [{ id }] = (await review({ script })).dismissed;
  vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  const notices = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const options = { C: repo.dir };
  await mark({ ...options, note: `See ${SECRET}` }, id, 'confirmed');
  await missed(options, 'use.ts:1', `Holds ${SECRET}`);
  const records = [...(await store.marks()), ...(await store.misses())];
  expect(records).toMatchObject([{ note: 'See [MASKED_SECRET]' }, { quote: "use('[MASKED_SECRET]');" }]);
  expect(JSON.stringify(records)).not.toContain(SECRET);
  expect(notices).toHaveBeenCalledWith(expect.stringContaining('the verifier refuted this finding'));
  await expect(mark(options, id, 'fp')).rejects.toThrow('the nearest is "false-positive"');
  await expect(mark(options, id, 'fixed')).rejects.toThrow('use one of');
});

it.each([
  'https://host.test/p.tgz?token=*',
  'https://host.test/p.tgz?v=1&X-Amz-Signature=*#0a1b2c',
  'git+https://*@host.test/p.git',
  'p@npm:1::__archiveUrl=https%3A%2F%2Fhost.test%2Fp.tgz%3Ftoken%3D*',
])('masks the token of %s in a lock file, and no digest', async (address) => {
  const lock = (token) =>
    `auth-token:\n  resolved "${address.replace('*', token)}"\n  integrity sha512-${randomLooking('sum', 40)}\n`;
  expect((await maskSecrets(lock(SECRET), 'yarn.lock')).text).toBe(lock('[MASKED_SECRET]'));
});

it('advises only `exclude` where the file that is too large is on the base', () => {
  const huge = { path: 'data.csv', id: 'a', form: 'oversized' };
  const reasonFor = (before, after) => whySkipped(before, after, () => undefined).reason;
  expect(reasonFor(huge, undefined)).toMatch(/cannot be read; list it under `exclude`/);
  expect(reasonFor(undefined, huge)).toContain('make it smaller');
});

it('says in plain words what a flag must be', () => {
  expect(() => loadSettings({ budgetTokens: 0 })).toThrow('--budget-tokens: must be more than 0');
  expect(() => loadSettings({ budgetMinutes: 5000 })).toThrow('--budget-minutes: must be at most 1440');
});
