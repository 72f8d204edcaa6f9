// A verified P1 whose review the forge did not take, seen from runners that start empty.
import { expect, it } from 'vitest';
import { FINDING } from '../support/fixtures.js';
import { httpError } from '../support/model.js';
import { finds, fixesMean, LIMIT, MENDED } from '../support/pull.js';
import { pullOnGitHub } from '../support/pull-on-github.js';

const REVIEW = 'pulls/create-review';

async function unposted(operations, token = 'actions') {
  const pull = await pullOnGitHub();
  const env = pull.world.envFor(token);
  for (const operation of operations) pull.world.fail({ operation, status: 401, message: 'Bad credentials' });
  await expect(pull.attend({ script: finds(FINDING), env })).rejects.toThrow(/credentials/);
  return { pull, env };
}

it('stands on the check alone, through a run that cannot start and an override', async () => {
  const { pull } = await unposted([REVIEW, 'issues/create-comment']);
  expect((await pull.page()).answers).toEqual([]);
  await pull.say('maintainer', `/counterproof override ${pull.head} Down`);
  await expect(pull.attend({ env: { COUNTERPROOF_MODEL: 'anthropic/claude-sonnet-5-5' } })).rejects.toThrow();
  await pull.say('maintainer', `/counterproof override ${pull.head} Still down`);
  await pull.attend({ script: () => httpError(400, 'Down') });
  expect((await pull.page()).check).not.toBe('passed');
  await pull.attend();
  expect(await pull.page()).toMatchObject({ check: 'failed', threads: { length: 1 } });
});

it.each(['actions', 'personal'])('stands past a push until it is fixed, with the %s token', async (token) => {
  const { pull, env } = await unposted([REVIEW], token);
  await pull.push({ 'src/limit.ts': LIMIT });
  expect((await pull.attend({ env })).verdict).toBe('request_changes');
  await pull.push(MENDED);
  await pull.attend({ env, script: fixesMean });
  expect((await pull.attend({ env })).verdict).toBe('approve');
});
