import { describe, expect, it } from 'vitest';
import { connectForge } from '../../../src/infra/forge/connect.ts';
import { locate } from '../../../src/infra/forge/locate.ts';
import { CannotRun } from '../../../src/util/errors.ts';

const ORIGIN = 'https://github.com/acme/shop.git';
const found = (clues) => locate({ env: {}, remoteUrl: ORIGIN, ...clues });

describe('the repository and the number', () => {
  it.each([
    ORIGIN,
    'https://x-access-token:secret@github.com/acme/shop/',
    'git@github.com:acme/shop.git',
    'GitHub.com:acme/shop',
    'ssh://git@ssh.github.com:443/acme/shop.git\n',
  ])('come from the remote %j', (remoteUrl) => {
    expect(found({ remoteUrl })).toMatchObject({ repository: 'acme/shop', site: { api: 'https://api.github.com' } });
  });

  it.each([
    '12',
    ' #12\r\n',
    'https://github.com/Acme/Shop/pull/12/files?w=1#r3',
    'https://www.github.com/acme/shop/pull/12',
  ])('come from the target %j', (target) =>
    expect(found({ target })).toMatchObject({ repository: 'acme/shop', number: 12 }),
  );

  it('come from GITHUB_REPOSITORY before the remote, and from a URL where there is neither', () => {
    expect(found({ env: { GITHUB_REPOSITORY: 'a/b' }, remoteUrl: 'git@work:acme/shop' }).repository).toBe('a/b');
    expect(found({ remoteUrl: undefined, target: 'https://github.com/a/b.js/pull/1' }).repository).toBe('a/b.js');
  });

  it.each([
    ...['', '0', '-1', '1.5', '12abc', 'https://github.com/acme/shop/issues/12'].map((target) => [
      { target },
      /neither the number/,
    ]),
    [{ target: 'https://github.com/acme/other/pull/1' }, /is in acme\/other, but origin names acme\/shop/],
    [
      { target: 'https://github.com/a/b/pull/1', env: { GITHUB_REPOSITORY: 'a/c' } },
      /but GITHUB_REPOSITORY names a\/c/,
    ],
    [
      { target: 'https://elsewhere.example/acme/shop/pull/1' },
      /on elsewhere.example, but the forge in use is github.com/,
    ],
    [
      { remoteUrl: 'https://me:secret@git.example/acme/shop' },
      /^origin is on git.example, .*GITHUB_SERVER_URL.*GITEA_URL/,
    ],
    [{ remoteUrl: undefined }, /set GITHUB_REPOSITORY/],
    [{ remoteUrl: '/srv/acme/shop.git' }, /origin is a folder/],
    [{ env: { GITHUB_REPOSITORY: '../user' } }, /OWNER\/NAME/],
    [{ env: { GITHUB_API_URL: 'api.github.com' } }, /GITHUB_API_URL must be an http/],
    [{ env: { GITEA_URL: 'https://me:secret@git.example' } }, /no password/],
    [{ env: { GH_TOKEN: 'secret\nmore' } }, /GH_TOKEN holds a character/],
    [{ target: 'https://me:secret@github.com/acme' }, /neither the number/],
  ])('are refused for %j', async (clues, message) => {
    const error = await connectForge({ env: {}, remoteUrl: ORIGIN, ...clues }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(CannotRun);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain('secret');
  });
});

describe('the forge', () => {
  const siteOf = (env, clues) => locate({ env: { GITHUB_REPOSITORY: 'acme/shop', ...env }, ...clues }).site;

  it.each([
    [{ GITHUB_API_URL: '' }, 'https://api.github.com', 'https://api.github.com/graphql', 'https://github.com'],
    [
      { GITHUB_SERVER_URL: 'https://ghe.example/' },
      'https://ghe.example/api/v3',
      'https://ghe.example/api/graphql',
      'https://ghe.example',
    ],
    [
      { GITHUB_API_URL: 'https://ghe.example/api/v3/' },
      'https://ghe.example/api/v3',
      'https://ghe.example/api/graphql',
      'https://ghe.example',
    ],
    [
      { GITHUB_SERVER_URL: 'https://acme.ghe.com' },
      'https://api.acme.ghe.com',
      'https://api.acme.ghe.com/graphql',
      'https://acme.ghe.com',
    ],
  ])('is the GitHub that %j names', (env, api, graphql, web) => {
    expect(siteOf(env)).toMatchObject({ kind: 'github', api, graphql, web });
  });

  it('is Gitea where the API is at /api/v1, under a path too', () => {
    const site = siteOf({ GITHUB_API_URL: 'https://example.com/git/api/v1', GITHUB_TOKEN: 'of-actions' });
    expect(site).toMatchObject({ kind: 'gitea', web: 'https://example.com/git', token: 'of-actions' });
  });

  it("never gives one forge's token to the other", () => {
    const env = { GITEA_URL: 'https://git.example', GITHUB_TOKEN: 'of-github' };
    expect(siteOf(env)).toMatchObject({ kind: 'gitea', token: undefined });
    expect(siteOf({ ...env, GITEA_TOKEN: 'of-gitea' }, { remoteUrl: ORIGIN })).toMatchObject({
      kind: 'github',
      token: 'of-github',
    });
    expect(siteOf({ GITEA_TOKEN: 'of-gitea' }).token).toBeUndefined();
  });

  it("offers git the token for the environment's host alone", async () => {
    const access = async (env, remoteUrl) => (await connectForge({ env, remoteUrl })).forge.gitAccess();
    const env = { GH_TOKEN: ' t ', GITHUB_REPOSITORY: 'acme/shop' };
    expect(await access(env, 'https://elsewhere.example/acme/shop')).toEqual({
      origin: 'https://github.com',
      authorization: `Basic ${btoa('x-access-token:t')}`,
    });
    expect((await access({ GH_TOKEN: 't', GITHUB_API_URL: 'https://gateway.example' }, ORIGIN)).origin).toBe(
      'https://gateway.example',
    );
    expect(await access({}, ORIGIN)).toBeUndefined();
  });
});
