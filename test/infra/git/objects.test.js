import { describe, expect, it, onTestFinished } from 'vitest';
import { ObjectStore } from '../../../src/infra/git/objects.ts';
import { openRepository, resolveCommit } from '../../../src/infra/git/repository.ts';
import { Repo } from '../../support/repo.js';

async function searchIn(files, search) {
  const repo = Repo.of(files);
  const objects = new ObjectStore(await openRepository(repo.dir));
  onTestFinished(() => objects.close());
  return objects.search(repo.git('rev-parse', 'HEAD'), search);
}

describe('a search', () => {
  it('gives every hit whole, however git’s output is cut into chunks', async () => {
    const lines = Array.from({ length: 6000 }, (_, at) => `prix ${'é'.repeat(at === 9 ? 100_000 : at % 50)} ${at}`);
    const paths = ['a\nb.txt', 'été.txt'];
    const files = Object.fromEntries(paths.map((path) => [path, `${lines.join('\n')}\n`]));
    expect(await searchIn(files, { pattern: 'prix' })).toEqual({
      hits: paths.flatMap((path) => lines.map((text, at) => ({ path, line: at + 1, text }))),
      cut: false,
    });
  });

  it('takes its folder literally, and what it leaves out as globs', async () => {
    const files = Object.fromEntries(['[a]/x.js', '[a]/x.test.js', 'a/x.js'].map((path) => [path, 'price\n']));
    const { hits } = await searchIn(files, { pattern: 'price', under: '[a]', except: ['**/*.test.*'] });
    expect(hits.map(({ path }) => path)).toEqual(['[a]/x.js']);
  });
});

it('gives each of the revisions that are resolved at once its own answer', async () => {
  const repo = Repo.of({ 'a.txt': 'one\n' });
  const [first, second] = [repo.git('rev-parse', 'HEAD'), repo.commit({ 'a.txt': 'two\n' })];
  repo.git('tag', '-am', 'First', 'v1', first);
  const repository = await openRepository(repo.dir);
  const names = ['HEAD', 'absent', 'v1', '@{upstream}', 'HEAD\nv1', '^HEAD', repo.git('rev-parse', 'HEAD:'), 'HEAD~1'];
  const ids = await Promise.all(names.map((name) => resolveCommit(repository, name)));
  expect(ids).toEqual([second, undefined, first, undefined, undefined, undefined, undefined, first]);
});
