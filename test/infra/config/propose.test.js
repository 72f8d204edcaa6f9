import { expect, it } from 'vitest';
import { propose } from '../../../src/infra/config/propose.ts';

function proposed(files) {
  const read = (name) => (typeof files[name] === 'object' ? JSON.stringify(files[name]) : files[name]);
  const { setup, gates } = propose(read, Object.keys(files));
  return [setup, ...gates.map(({ run }) => run)];
}

const scripts = { build: 'tsc', test: 'node --test' };
const MEMBERS = {
  'packages/api/package.json': {
    name: 'api',
    main: 'dist/main.js',
    scripts,
    dependencies: { client: '*', plain: '*' },
  },
  'packages/client/package.json': {
    name: 'client',
    exports: { '.': './lib/index.js' },
    scripts,
    dependencies: { core: '*' },
  },
  'packages/core/package.json': { name: 'core', main: './dist/index.js', scripts },
  'packages/plain/package.json': { name: 'plain', main: 'index', scripts },
  'packages/plain/index.js': '',
};

it('builds the packages that others import, in the order of their imports', () => {
  expect(proposed({ 'package.json': { workspaces: ['./packages/*/'] }, 'package-lock.json': '', ...MEMBERS })).toEqual([
    'npm ci && (cd packages/core && npm run build) && (cd packages/client && npm run build)',
    'npm run test --workspaces --if-present',
    'npm run build --workspaces --if-present',
  ]);
});

it("reads pnpm's list of members, and falls back on the root's build", () => {
  const files = {
    ...{ 'package.json': { scripts }, 'pnpm-lock.yaml': '', ...MEMBERS },
    'pnpm-workspace.yaml': 'packages:\r\n  - packages/*\r\n  - "!packages/client"\r\n',
  };
  expect(proposed(files)[0]).toBe('pnpm install --frozen-lockfile');
  files['pnpm-workspace.yaml'] = 'packages: ["packages/**"]';
  files['packages/core/package.json'] = { name: 'core', main: 'dist/index.js' };
  expect(proposed(files)[0]).toBe('pnpm install --frozen-lockfile && pnpm run build');
});

it('gives a nested Python service an environment of its own, and passes over samples', () => {
  expect(
    proposed({
      'package.json': { scripts: { test: 'node --test' } },
      ...{ 'pyproject.toml': '[tool.ruff]', test: '', 'test/cart.test.js': '' },
      "services/bob's api/pyproject.toml": '[project]\n[project.optional-dependencies]\ntest = ["httpx"]',
      "services/bob's api/tests/test_api.py": '',
      ...{ 'examples/demo/requirements.txt': '', 'scripts/requirements.txt': '' },
    }),
  ).toEqual([
    String.raw`(cd 'services/bob'\''s api' && python3 -m venv .venv && .venv/bin/pip install -e '.[test]' pytest)`,
    'npm test',
    String.raw`(cd 'services/bob'\''s api' && .venv/bin/python -m pytest)`,
  ]);
});

it("keeps a service's tests out of the root's", () => {
  const project = (at) => ({
    [`${at}pyproject.toml`]: '[project]',
    [`${at}uv.lock`]: '',
    [`${at}tests/test_a.py`]: '',
  });
  expect(proposed({ ...project(''), ...project('worker/') })).toEqual([
    'uv sync --frozen && (cd worker && uv sync --frozen)',
    'uv run --no-sync pytest --ignore=worker',
    '(cd worker && uv run --no-sync pytest)',
  ]);
});
