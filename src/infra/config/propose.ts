// Guesses a project's setup and gates from its files.
import { stringify } from 'yaml';
import { proposeForNode } from './proposals/node.ts';
import type { GateProposal, Read } from './proposals/project.ts';
import { proposeForPython } from './proposals/python.ts';

export type { GateProposal };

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

/** `paths` are the files that git does not ignore. */
export function propose(read: Read, paths: readonly string[] = []): GateProposal {
  const others = Object.entries(BY_MANIFEST).flatMap(([file, proposal]) => (read(file) === undefined ? [] : proposal));
  const found = [proposeForNode(read, paths), ...proposeForPython(read, paths), ...others].flatMap((one) =>
    one?.gates.length ? one : [],
  );
  const target = /^(test|check)\s*:(?!=)/m.exec(read('Makefile') ?? '')?.[1];
  if (found.length === 0) return { gates: target ? [{ name: target, run: `make ${target}` }] : [] };
  const setup = found.flatMap((one) => one.setup ?? []).join(' && ');
  return { setup: setup || undefined, gates: found.flatMap(({ gates }) => gates) };
}

export const asYaml = (proposal: GateProposal): string => stringify(proposal, { lineWidth: 0 });
