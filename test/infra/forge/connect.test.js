import { describe, expect, it } from 'vitest';
import { connectForge } from '../../../src/infra/forge/connect.ts';
import { locate } from '../../../src/infra/forge/locate.ts';
import { ForgeRegistry } from '../../../src/infra/forge/registry.ts';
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
    [
      { env: { GITLAB_URL: 'https://git.example' }, target: 'https://git.example:8443/acme/shop/-/merge_requests/1' },
      /on git.example:8443, but the forge in use is git.example\./,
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

describe('GitLab', () => {
  const own = { GITLAB_URL: 'https://git.example/gitlab/', GITLAB_TOKEN: 'of-gitlab' };
  const inCi = { GITLAB_CI: 'true', CI_SERVER_URL: 'https://git.example', CI_PROJECT_PATH: 'someone/fork' };

  it.each([
    [{ remoteUrl: 'git@gitlab.com:acme/web/shop.git' }, 'https://gitlab.com'],
    [{ target: 'https://gitlab.com/acme/web/shop/-/merge_requests/12/diffs#note_1' }, 'https://gitlab.com'],
    [{ remoteUrl: 'ssh://git@altssh.gitlab.com:443/acme/web/shop.git' }, 'https://gitlab.com'],
    [{ env: { GITLAB_PROJECT: 'acme/web/shop' }, target: '!12' }, 'https://gitlab.com'],
    [
      { env: { GITLAB_PROJECT: '9001' }, target: 'https://gitlab.com/acme/web/shop/-/merge_requests/12' },
      'https://gitlab.com',
    ],
    [{ env: own, remoteUrl: 'https://oauth2:t@git.example/gitlab/acme/web/shop.git' }, 'https://git.example/gitlab'],
    [{ env: own, remoteUrl: 'ssh://git@git.example:2222/acme/web/shop.git' }, 'https://git.example/gitlab'],
    [{ env: own, target: 'https://git.example/gitlab/acme/web/shop/merge_requests/12' }, 'https://git.example/gitlab'],
    [
      { env: { GITLAB_URL: 'https://git.example/api/v4' }, remoteUrl: 'git.example:acme/web/shop' },
      'https://git.example',
    ],
    [{ env: { ...inCi, CI_MERGE_REQUEST_PROJECT_PATH: 'acme/web/shop' } }, 'https://git.example'],
  ])('and a nested project come from %j', (clues, web) => {
    expect(locate({ env: {}, ...clues })).toMatchObject({
      site: { kind: 'gitlab', web, api: `${web}/api/v4` },
      repository: 'acme/web/shop',
      number: clues.target && 12,
    });
  });

  it.each([
    [{ env: own, remoteUrl: 'git@gitlab.com:acme/shop' }, /origin is on gitlab.com/],
    [{ env: own, target: 'https://gitlab.com/acme/shop/-/merge_requests/1' }, /is on gitlab.com/],
    [{ env: { GITLAB_TOKEN: 't', GITLAB_PROJECT: 'acme/shop' }, remoteUrl: 'git@git.example:acme/shop' }, /GITLAB_URL/],
    [
      { env: { ...own, GITLAB_PROJECT: '9001' }, target: 'https://gitlab.com/a/b/-/merge_requests/1' },
      /is on gitlab.com/,
    ],
    [{ env: { ...own, GITLAB_PROJECT: 'acme/../user' } }, /GITLAB_PROJECT must have the form GROUP\/PROJECT/],
  ])('is refused for %j, so that its token goes to no other host', (clues, message) => {
    expect(() => locate(clues)).toThrow(message);
  });

  it.each([
    [{ GITLAB_TOKEN: 't' }, 'git@gitlab.com:acme/mirror'],
    [own, 'git@alias:acme/shop'],
    [inCi, 'https://git.example/acme/mirror.git'],
  ])('leaves a repository that GITHUB_REPOSITORY names to GitHub, under %j', (env, remoteUrl) => {
    const { site } = locate({ env: { ...env, GITHUB_REPOSITORY: 'acme/shop' }, remoteUrl });
    expect(site).toMatchObject({ kind: 'github', token: undefined });
  });

  it("serves no other instance's project as gitlab.com's", () => {
    const keyOf = (cloneUrl) =>
      new ForgeRegistry({ GITLAB_TOKEN: 't' }, {}).keyOf({ forge: 'gitlab', id: 7, cloneUrl });
    expect(keyOf('https://gitlab.com/acme/shop.git')).toBe('gitlab.com/7');
    expect(() => keyOf('https://gitlab.com.example/acme/shop.git')).toThrow(/set GITLAB_URL/);
  });
});
