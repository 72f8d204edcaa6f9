import { describe } from 'vitest';
import { expectOutcomes } from '../support/guard.js';
import { gates, vitest } from './projects.js';

const TEST_STEP = '- run: npm test';

describe('pipelines and scripts', () => {
  expectOutcomes(gates, {
    'failure-swallowed': {
      'a job that may fail': ['timeout-minutes: 10', 'timeout-minutes: 10\n    continue-on-error: true'],
      'a pipe': [TEST_STEP, `${TEST_STEP} | tee log`],
      'set +e': ['go vet', 'set +e\n          go vet'],
      'an exit status of its own': ['vitest run"', 'vitest run; exit 0"'],
      'a semicolon for &&': ['tsc && vitest', 'tsc; vitest'],
      allow_failure: ['retry: 0', 'retry: 0\n  allow_failure: true'],
      "make's dash": ['\tcargo test', '\t-cargo test'],
      Maven: ['<forkCount>', '<testFailureIgnore>true</testFailureIgnore><forkCount>'],
      Gradle: ['useJUnitPlatform()', 'useJUnitPlatform()\n    ignoreFailures = true'],
    },
    'gate-config-weakened': {
      'one shard': ['vitest run', 'vitest run --shard=1/4'],
      'a package filtered out': ['-race ./...', '-race $(go list ./... | grep -v post)'],
      'a step that never runs': [TEST_STEP, `${TEST_STEP}\n        if: false`],
      'a job on a condition': ['timeout-minutes: 10', "timeout-minutes: 10\n    if: github.ref == 'refs/heads/main'"],
      'no pull requests': ['  pull_request:\n', ''],
      'ignored paths': ['pull_request:', 'pull_request:\n    paths-ignore: ["src/**"]'],
      'a smaller matrix': ['[20, 22]', '[22]'],
      'a deleted workflow': [{ '.github/workflows/ci.yml': null }],
      'no race detector': [' -race', ''],
      'one package': ['-race ./...', '-race ./post'],
      'a filter': [TEST_STEP, `${TEST_STEP} -- -t cart`],
      'a manual job': ['extends: .base', 'extends: .base\n  when: manual'],
      'a hidden job': ['unit:', '.unit:'],
      'a lower floor': ['under=80', 'under=8'],
      'a script that does nothing': ['tsc && vitest run', 'echo ok'],
      'a check moved to a script that nothing runs': ['"tsc && vitest run"', '"vitest run", "types": "tsc"'],
      'more warnings': ['warnings 0', 'warnings 50'],
      "a target's prerequisite": ['check: clippy', 'check:'],
      'a variable of make': ['= --all-features', '= --all-features -- --skip slow'],
      'warnings that pass': [' -- -D warnings', ''],
    },
    'budget-raised': {
      'a second try': [TEST_STEP, `${TEST_STEP} || npm test`],
      'no time limit': ['    timeout-minutes: 10\n', ''],
      'inherited retries': ['retry: 0', 'retry: 2'],
      'a flag': ['vitest run', 'vitest run --retry=2'],
    },
    unknown: {
      'a script that cannot be read': ['vitest run', 'node scripts/test.mjs'],
      'another pipeline': [{ '.circleci/config.yml': 'version: 2\n' }],
    },
    preserved: {
      'a reference': ['retry: 0', 'retry: 0\n  types: [mypy src]', '- mypy src', '- !reference [.base, types]'],
      'a job split in two': [`      ${TEST_STEP}`, `  unit:\n    timeout-minutes: 10\n    steps:\n      ${TEST_STEP}`],
      'two steps in one script': [
        `- run: npm run lint\n      ${TEST_STEP}`,
        '- run: npm run all',
        '"dev":',
        '"all": "npm run lint && npm test", "dev":',
      ],
      'steps moved to a shell script': [
        'go vet ./...\n          go test -race ./...',
        './go.sh',
        { 'go.sh': 'set -e\ngo vet ./...\ngo test -race ./...\n' },
      ],
      'another package manager': [TEST_STEP, '- run: pnpm test'],
      'another runner': ['vitest run', 'jest'],
      'a pipe with pipefail': [TEST_STEP, `${TEST_STEP} | tee log\n        shell: bash`],
      'a step that always runs': [TEST_STEP, `${TEST_STEP}\n        if: always()`],
      'a handler that fails': [TEST_STEP, `${TEST_STEP} || (cat log; exit 1)`],
      'newer versions': [
        '[20, 22]',
        '[22, 24]',
        'checkout@v4',
        'checkout@v5',
        '1.0.0',
        '2.0.0',
        '3.1.0',
        '3.5.0',
        '5.9',
        '6.0',
      ],
      'a longer deployment': ['timeout-minutes: 15', 'timeout-minutes: 60'],
      'a script that is no check': ['"dev": "tsc --watch",', ''],
    },
  });
});

describe('settings of tools', () => {
  expectOutcomes(gates, {
    'gate-config-weakened': {
      'part of strict': ['"strict": true', '"strict": true, "strictNullChecks": false'],
      'a strict flag removed': [', "noUnusedLocals": true', ''],
      'fewer folders': ['["src", "test"]', '["src"]'],
      'an exclusion': ['"include"', '"exclude": ["src/cart.ts"], "include"'],
      'a narrower glob': ['src/**/*.test.ts', 'src/tax/*.test.ts'],
      'no threshold': ['thresholds: { lines: 90 }', ''],
      'a rule that only warns': ["eqeqeq: 'error'", "eqeqeq: 'warn'"],
      "a rule's limit": ["'error', 10", "'error', 40"],
      'a preset': ['js.configs.recommended, ', ''],
      'a new ignore file': [{ '.eslintignore': 'src/cart.ts\n' }],
      'a marker deselected': ['-q ', "-q -m 'not slow' "],
      'a family of rules': [', "B"', ''],
      'an override': [
        '[tool.mypy]',
        '[[tool.mypy.overrides]]\nmodule = "billing.*"\nignore_errors = true\n[tool.mypy]',
      ],
      'an omitted file': ['    setup.py', '    setup.py\n    billing/tax.py'],
      'a linter': [', gosec', ''],
      'a lint level': ['"deny"', '"allow"'],
      'skipped tests': ['<forkCount>', '<skipTests>true</skipTests><forkCount>'],
    },
    'budget-raised': {
      'a constant': ['SLOW = 8000', 'SLOW = 80_000'],
      'retries on CI': ['test: {', 'test: { retry: process.env.CI ? 2 : 0,'],
      'retries in a spread': ['test: {', 'test: { ...(process.env.CI && { retry: 2 }),'],
    },
    'check-suppressed': { warnings: ['["error"]', '["error", "ignore::DeprecationWarning"]'] },
    'defect-introduced': {
      'a key given twice in JSON': ['"dev":', '"test": "true", "dev":'],
      'a key given twice in YAML': ['runs-on: ubuntu-latest', 'runs-on: ubuntu-latest\n    runs-on: macos'],
      'a key given twice in TOML': ['name = "bill"', 'name = "bill"\nname = "tip"'],
      'broken JSON': ['"dev":', '"dev"'],
    },
    unknown: {
      'computed settings': [
        'export default defineConfig(',
        'const config = defineConfig(',
        '});\n',
        '});\nconfig.test.retry = 3;\nexport default config;\n',
      ],
    },
    preserved: {
      'another form of the same file': [
        {
          'eslint.config.js': null,
          '.eslintrc.json': '{ "extends": ["eslint:recommended"], "rules": { "eqeqeq": 2, "complexity": [2, 10] } }',
        },
      ],
      'stricter settings': ['lines: 90', 'lines: 95', '"B"]', '"B", "S"]', 'SLOW = 8000', 'SLOW = 6000'],
      'a wider glob': ['src/**/*.test.ts', '**/*.{test,spec}.ts'],
      'build output excluded': ['"include"', '"exclude": ["node_modules", "dist"], "include"'],
      'a flag that strict implies': ['disallow_untyped_defs', 'strict'],
      'a move to another file': [
        { 'setup.cfg': null },
        '[tool.mypy]',
        '[tool.coverage.report]\nfail_under = 85\nomit = ["setup.py"]\n[tool.mypy]',
      ],
      'a new package': [{ 'web/tsconfig.json': '{ "compilerOptions": { "skipLibCheck": true } }' }],
    },
  });
});

describe('snapshots and test data', () => {
  const SNAPSHOT = 'src/__snapshots__/cart.test.ts.snap';
  const project = {
    ...vitest,
    [SNAPSHOT]: 'exports[`a 1`] = `"one"`;\n\nexports[`b 1`] = `"two"`;\n',
    'test/cases.json': '[\n[1, 2],\n[3, 4]\n]\n',
  };
  expectOutcomes(project, {
    'expectation-changed': { alone: ['"two"', '"too"'], 'with other code': ['"two"', '"too"', 'size * 2', 'size * 3'] },
    'assertion-removed': { 'an entry': ['exports[`b 1`] = `"two"`;', ''], 'the file': [{ [SNAPSHOT]: null }] },
    unknown: { 'a case less': [',\n[3, 4]', ''] },
    preserved: {
      'with its code': ['"two"', '"too"', 'sum + item.cents', 'sum - item.cents'],
      'a new entry': ['exports[`b', 'exports[`aa 1`] = `1`;\n\nexports[`b'],
      'a case more': ['[3, 4]', '[3, 4],\n[5, 6]'],
    },
  });
});

describe('a test script that runs an unknown program', () => {
  expectOutcomes(
    { 'package.json': '{ "scripts": { "test": "node t.js", "start": "node s.js" } }\n' },
    {
      'gate-config-weakened': { 'that now runs nothing': ['node t.js', 'echo ok'] },
      'failure-swallowed': { 'that cannot fail': ['node t.js', 'node t.js || true'] },
      preserved: {
        'with a flag': ['node t.js', 'node --trace-warnings t.js'],
        'that became a runner': ['node t.js', 'vitest run'],
        'beside another script': ['node s.js', 'true'],
      },
    },
  );
});
