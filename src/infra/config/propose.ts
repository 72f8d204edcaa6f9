// Guesses a project's setup and gates from the files in its root.
import { stringify } from 'yaml';
import type { GateConfig } from './schema.ts';

export interface GateProposal {
  setup?: string;
  gates: GateConfig[];
}

/** Gives a file's text, an empty one for a folder, and `undefined` where there is neither. */
type Read = (name: string) => string | undefined;

const MANAGERS = [
  { lock: 'pnpm-lock.yaml', name: 'pnpm', install: 'pnpm install --frozen-lockfile' },
  { lock: 'yarn.lock', name: 'yarn', install: 'yarn install --frozen-lockfile' },
  { lock: 'bun.lock', name: 'bun', install: 'bun install --frozen-lockfile' },
  { lock: 'package-lock.json', name: 'npm', install: 'npm ci' },
];
const SCRIPTS = { handoff: ['lint', 'typecheck', 'test'], integration: ['build', 'test:integration', 'test:e2e'] };

function manifestIn(text = ''): Record<string, Record<string, unknown> | undefined> | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

function node(read: Read): GateProposal | undefined {
  const manifest = manifestIn(read('package.json'));
  if (!manifest) return undefined;
  const manager = MANAGERS.find(({ lock }) => read(lock) !== undefined);
  const name = manager?.name ?? 'npm';
  const hasDependencies = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
  // `npm init` writes a test script that only fails.
  const isReal = (script: unknown) => typeof script === 'string' && !script.includes('no test specified');
  const gates = (['handoff', 'integration'] as const).flatMap((stage) =>
    SCRIPTS[stage]
      .filter((script) => isReal(manifest.scripts?.[script]))
      .map((script) => ({
        name: script,
        // `bun test` is bun's own runner, and not the script.
        run: script === 'test' && name !== 'bun' ? `${name} test` : `${name} run ${script}`,
        ...(stage === 'integration' && { stage }),
      })),
  );
  return { setup: manager?.install ?? (hasDependencies ? 'npm install --no-package-lock' : undefined), gates };
}

function python(read: Read): GateProposal | undefined {
  const has = (name: string) => read(name) !== undefined;
  const isPackage = /^\[(project|build-system)\]/m.test(read('pyproject.toml') ?? '') || has('setup.py');
  const requirements = ['requirements.txt', 'requirements-dev.txt'].filter(has);
  const isPython = isPackage || requirements.length > 0 || ['pyproject.toml', 'pytest.ini'].some(has);
  if (!isPython || !['tests', 'test', 'pytest.ini', 'conftest.py'].some(has)) return undefined;
  const proposal = (setup: string, run: string) => ({ setup, gates: [{ name: 'pytest', run }] });
  if (has('uv.lock')) return proposal('uv sync --frozen', 'uv run --no-sync pytest');
  if (has('poetry.lock')) return proposal('poetry install', 'poetry run pytest');
  const wanted = [...requirements.map((file) => `-r ${file}`), ...(isPackage ? ['-e .'] : []), 'pytest'];
  return proposal(`python3 -m venv .venv && .venv/bin/pip install ${wanted.join(' ')}`, '.venv/bin/python -m pytest');
}

const BY_MANIFEST: Record<string, GateProposal> = {
  'Cargo.toml': { setup: 'cargo fetch', gates: [{ name: 'cargo-test', run: 'cargo test --offline' }] },
  'go.mod': {
    setup: 'go mod download',
    gates: [
      { name: 'go-vet', run: 'go vet ./...' },
      { name: 'go-test', run: 'go test ./...' },
    ],
  },
};

export function propose(read: Read): GateProposal {
  const others = Object.entries(BY_MANIFEST).flatMap(([file, proposal]) => (read(file) === undefined ? [] : proposal));
  const found = [node(read), python(read), ...others].flatMap((one) => (one?.gates.length ? one : []));
  const target = /^(test|check)\s*:(?!=)/m.exec(read('Makefile') ?? '')?.[1];
  if (found.length === 0) return { gates: target ? [{ name: target, run: `make ${target}` }] : [] };
  const setup = found.flatMap((one) => one.setup ?? []).join(' && ');
  return { setup: setup || undefined, gates: found.flatMap(({ gates }) => gates) };
}

export const asYaml = (proposal: GateProposal): string => stringify(proposal, { lineWidth: 0 });
