// The files that say which commands run.
import { posix } from 'node:path';
import type { FileVersion } from '../versions.ts';
import { listOf, type Table, tableOf } from './documents.ts';
import { github } from './github.ts';
import { gitlab } from './gitlab.ts';
import { type GateJob, type Jobs, type Script, SH, script } from './job.ts';
import { makefile } from './makefile.ts';

const gate = (version: FileVersion, name: string, scripts: Script[]): GateJob => ({
  name,
  scripts,
  version,
  isEntryPoint: true,
  isGate: true,
});

function packageScripts(version: FileVersion, manifest: Table): Jobs {
  const all = new Map(Object.entries(tableOf(manifest.scripts)));
  const scriptsOf = (name: string) =>
    [`pre${name}`, name, `post${name}`].flatMap((one) => (all.has(one) ? script(all.get(one)) : []));
  return { jobs: [...all.keys()].map((name) => ({ name, scripts: scriptsOf(name), version, isEntryPoint: true })) };
}

function tox(version: FileVersion, sections: Table): Jobs {
  const jobs = Object.entries(sections).map(([name, section]) => {
    const { commands = '', ignore_outcome: ignoresOutcome } = tableOf(section);
    const ignored = /true/i.test(String(ignoresOutcome)) ? '`ignore_outcome`' : undefined;
    const lines = String(commands)
      .replace(/\{posargs.*?\}/g, '')
      .replace(/\{env:\w+:([^{}]*)\}/g, '$1')
      .split('\n');
    return gate(
      version,
      name,
      lines.map((line) =>
        script(line.replace(/^-\s*/, ''), { swallowed: line.startsWith('-') ? 'a leading `-`' : ignored }),
      ),
    );
  });
  return { jobs };
}

function preCommit(version: FileVersion, { repos }: Table): Jobs {
  const hooks = listOf(repos).flatMap((repo) => listOf(tableOf(repo).hooks).map(tableOf));
  const jobs = hooks.map(({ id, entry, args, exclude, stages }) => {
    const command = [entry ?? String(id).replace(/^ruff(-check)?$/, 'ruff check'), ...listOf(args)].join(' ');
    const conditions = [
      ...(exclude ? [`exclude: ${exclude}`] : []),
      ...(listOf(stages).join() === 'manual' ? ['stages: manual'] : []),
    ];
    return { name: String(id), version, scripts: [script(command, { conditions })] };
  });
  return { jobs };
}

const ownGates = (version: FileVersion, { gates }: Table): Jobs => ({
  jobs: listOf(gates)
    .map(tableOf)
    .map(({ name, run }) => gate(version, String(name), [script(run)])),
});

export function shellScript(version: FileVersion): Jobs {
  const stopsOnError = /^#!.* -\w*e/.test(version.text) || version.path.includes('.husky');
  return {
    jobs: [gate(version, posix.basename(version.path), [script(version.text, { shell: { ...SH, stopsOnError } })])],
  };
}

const FORMATS: [path: RegExp, read: (version: FileVersion, value: Table) => Jobs][] = [
  [/^\.(github|gitea|forgejo)\/(workflows\/[^/]+|actions\/.+\/action)\.ya?ml$/, github],
  [/\.gitlab-ci\.ya?ml$|^(\.gitlab|\.?ci|\.gitlab\/ci)\/[^/]+\.ya?ml$/, gitlab],
  [/(^|\/)package\.json$/, packageScripts],
  [/(^|\/)(GNU)?[Mm]akefile$|\.mk$/, makefile],
  [/(^|\/)tox\.ini$/, tox],
  [/(^|\/)\.pre-commit-config\.ya?ml$/, preCommit],
  [/^\.counterproof\/config\.yml$/, ownGates],
  [/(^|\/)(\.husky\/[\w-]+|\.ci\/[\w-]+(\.sh)?|(run[_-]\w*)?(tests?|checks?|lint|ci|verify)\.(ba)?sh)$/, shellScript],
];

export const holdsJobs = (path: string): boolean => FORMATS.some(([pattern]) => pattern.test(path));

export const jobsOf = (version: FileVersion, value: unknown): Jobs =>
  FORMATS.find(([pattern]) => pattern.test(version.path))?.[1](version, tableOf(value)) ?? { jobs: [] };
