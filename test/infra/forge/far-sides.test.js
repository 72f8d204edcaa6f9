// Servers that say less than GitHub does, or something else.
import { expect, it } from 'vitest';
import { Unsure } from '../../../src/infra/forge/forge.ts';
import { forgeFor } from '../../support/forge.js';
import { never, serve } from '../../support/model.js';

const HEAD = 'a'.repeat(40);
const PULL = { base: { ref: 'main' }, head: { sha: HEAD } };
const NOT_FOUND = { status: 404, body: { message: 'Not Found' } };

async function forgeAt(respond, retryPolicy) {
  const env = { GITHUB_API_URL: await serve(respond), GITHUB_TOKEN: 'the-token', GITHUB_REPOSITORY: 'acme/shop' };
  return forgeFor(env, { wait: async () => {}, ...retryPolicy });
}

it('makes do with the least that a server can say', async () => {
  const answers = {
    '/repos/acme/shop/pulls/1': PULL,
    '/repos/acme/shop/pulls/1/comments': [
      { id: 1 },
      { id: 2, in_reply_to_id: 1, user: null },
      { id: 3, in_reply_to_id: 2 },
    ],
    [`/repos/acme/shop/statuses/${HEAD}`]: '',
  };
  const forge = await forgeAt(({ url }) => {
    const body = answers[url.split('?')[0]];
    return body === undefined ? NOT_FOUND : { body };
  });
  expect(await forge.self()).toBe('github-actions[bot]');
  expect(await forge.pull(1)).toMatchObject({
    head: HEAD,
    state: 'open',
    isFork: false,
    defaultBranch: 'main',
    labels: [],
  });
  const [thread] = await forge.threads(1);
  expect(thread.comments).toMatchObject([{ id: 1 }, { id: 2, author: 'ghost' }, { id: 3 }]);
  expect(await forge.setResolved(1, thread, true)).toBe(false);
  await forge.setCheck({ name: 'ours', commit: HEAD, outcome: 'passed', title: '', summary: '' });
  expect(await forge.checks(HEAD)).toEqual([]);
});

it('turns pages without a Link, and stops where the page is ignored', async () => {
  const all = Array.from({ length: 150 }, (_, at) => ({ id: at + 1 }));
  const paging = await forgeAt(({ url }) => ({ body: url.endsWith('page=1') ? all.slice(0, 100) : all.slice(100) }));
  const ignoring = await forgeAt(() => ({ body: all }));
  expect([(await paging.comments(1)).length, (await ignoring.comments(1)).length]).toEqual([150, 150]);
});

it('follows a renamed repository, and neither a Link nor a redirect to another origin', async () => {
  const strays = [];
  const other = await serve((request) => strays.push(request) && { body: [] });
  const forge = await forgeAt(({ url }) => {
    if (url.endsWith('/pulls/1')) return { status: 301, headers: { location: '/repositories/7/moved' } };
    if (url.endsWith('/moved')) return { body: { ...PULL, base: { ref: 'main', repo: { default_branch: 'main' } } } };
    if (url.endsWith('/pulls/2')) return { status: 307, headers: { location: `${other}/pulls/2` } };
    if (url.endsWith('?after=1')) return { body: [{ id: 2 }] };
    return { body: [{ id: 1 }], headers: { link: `<${other}/more?after=1>; rel="next"` } };
  });
  expect((await forge.pull(1)).head).toBe(HEAD);
  await expect(forge.pull(2)).rejects.toThrow(/redirect that is not followed/);
  expect(await forge.comments(1)).toHaveLength(2);
  expect(strays).toEqual([]);
});

it.each([
  ['a page for people', { body: '<html>Sign in</html>' }, /the address of an API\?/],
  [
    'a head that is no commit',
    { body: { ...PULL, head: { sha: '--upload-pack=x' } } },
    /head\.sha is missing or malformed/,
  ],
  [
    'the token and a line break',
    { status: 401, body: { message: 'Bad the-token\n::error::x' } },
    /"401 Bad \[token\] ::error::x": GITHUB_TOKEN is wrong/,
  ],
])('names the cause when the answer holds %s', async (_, reply, message) => {
  await expect((await forgeAt(() => reply)).pull(1)).rejects.toThrow(message);
});

it('gives up on a silent server, and is unsure of a write to it', async () => {
  const forge = await forgeAt(never, { timeoutMs: 20 });
  await expect(forge.pull(1)).rejects.toThrow(/pulls\/1 failed at .*timeout/);
  await expect(forge.comment(1, 'Hello')).rejects.toThrow(Unsure);
});
