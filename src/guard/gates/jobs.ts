// What runs commands: CI jobs, package scripts, make targets and shell scripts, in one form.
import { posix } from 'node:path';
import type { Version } from '../versions.ts';
import { isTable, listOf, type Table, tableOf } from './documents.ts';
import { amountOf } from './rules.ts';
import { flatten, type Setting } from './settings.ts';
import type { Shell } from './shell.ts';

export interface Conditions {
  /** The setting by which a failure is let through. */
  swallowed?: string;
  /** Each makes it run less often. */
  conditions: string[];
  limits: Record<string, number | undefined>;
}

export interface Script extends Conditions {
  text: string;
  shell: Shell;
  /** An action or hook, which is known only by its name. */
  isNamed?: boolean;
  /** Arguments that reach its programs through the environment. */
  extraArgs?: string[];
  folder?: string;
}

export interface Job {
  name: string;
  scripts: Script[];
  version: Version;
  /** Whether it stands for itself, as a package script does. A pipeline's jobs are only a way to arrange its checks. */
  isEntryPoint?: boolean;
}

export interface Jobs {
  jobs: Job[];
  settings?: Setting[];
}

const PLAIN: Conditions = { conditions: [], limits: {} };
const SH: Shell = { stopsOnError: false, pipefail: false };
const script = (text: unknown, more: Partial<Script> = {}): Script => ({
  ...PLAIN,
  text: String(text),
  shell: SH,
  ...more,
});
const isSet = (value: unknown) => value !== undefined && value !== false && value !== 'false';
const argumentsIn = (...tables: unknown[]) =>
  tables
    .flatMap((table) => Object.entries(tableOf(table)))
    .flatMap(([name, value]) =>
      /^(PYTEST_ADDOPTS|(GO|RUST|RUSTDOC)FLAGS|MAVEN_ARGS)$/.test(name) ? String(value).split(/\s+/) : [],
    );

/** `always()` and `!cancelled()` make a step run more often. */
const githubConditions = (value: unknown): string[] =>
  value === undefined
    ? []
    : String(value)
        .replace(/^\s*\$\{\{|\}\}\s*$/g, '')
        .split('&&')
        .map((one) => one.trim())
        .filter((one) => !/^(true|always\(\)|success\(\)|!\s*cancelled\(\))$/.test(one))
        .map((one) => `if: ${one}`);

function matrixSize(matrix: unknown): number | undefined {
  const { include, exclude, ...axes } = tableOf(matrix);
  if (!isTable(matrix) || !Object.values(axes).every(Array.isArray)) return undefined;
  const product =
    Object.keys(axes).length === 0
      ? 0
      : Object.values(axes).reduce<number>((size, axis) => size * listOf(axis).length, 1);
  return product + listOf(include).length - listOf(exclude).length;
}

function github(version: Version, workflow: Table): Jobs {
  const all = workflow.runs ? { action: workflow.runs } : tableOf(workflow.jobs);
  const jobs = Object.entries(all).map(([name, value]): Job => {
    const job = tableOf(value);
    const steps = job.uses ? [{ uses: job.uses }] : listOf(job.steps).map(tableOf);
    const scripts = steps.map((step: Table) => {
      const defaults = { ...tableOf(tableOf(workflow.defaults).run), ...tableOf(tableOf(job.defaults).run), ...step };
      const [shell, inputs] = [String(defaults.shell ?? ''), tableOf(step.with)];
      const tolerance = [step, job].map((one) => one['continue-on-error']).find(isSet);
      const command = step.run ?? (/retry/.test(String(step.uses)) ? (inputs.command ?? inputs.run) : undefined);
      return script(command ?? `${String(step.uses ?? '').replace(/@.*/, '')} ${inputs.args ?? ''}`, {
        isNamed: command === undefined,
        shell: {
          stopsOnError: !shell.includes('{0}') || /\s-\w*e/.test(shell),
          pipefail: shell === 'bash' || shell.includes('pipefail'),
        },
        swallowed: tolerance === undefined ? undefined : `\`continue-on-error: ${tolerance}\``,
        conditions: [...githubConditions(job.if), ...githubConditions(step.if)],
        limits: {
          'timeout-minutes': Math.min(...[job, step].map((one) => amountOf(one['timeout-minutes'] ?? 360) ?? 360)),
          attempts: step.run || !command ? 1 : amountOf(inputs.max_attempts ?? inputs.attempt_limit ?? 3),
        },
        extraArgs: argumentsIn(workflow.env, job.env, step.env),
        folder: defaults['working-directory'] === undefined ? undefined : String(defaults['working-directory']),
      });
    });
    return { name, scripts, version };
  });
  const triggers = isTable(workflow.on)
    ? workflow.on
    : Object.fromEntries(listOf(workflow.on).map((event) => [String(event), {}]));
  const gating = Object.entries(triggers).filter(([event]) =>
    /^(pull_request|push|merge_group|workflow_call)/.test(event),
  );
  const filters = gating.map(([event, value]) => {
    const { branches, types = ['opened', 'synchronize', 'reopened'], ...rest } = tableOf(value);
    return [
      event,
      { ...rest, inputs: undefined, branches_only: branches, types: event.startsWith('pull') ? types : undefined },
    ];
  });
  const matrices = Object.entries(all).map(([name, job]) => [
    name,
    {
      matrix_size: matrixSize(tableOf(tableOf(job).strategy).matrix),
      needs: listOf(tableOf(job).needs).filter((need) => String(need) in all),
    },
  ]);
  const values = {
    on: { events: gating.map(([event]) => event), ...Object.fromEntries(filters) },
    jobs: Object.fromEntries(matrices),
  };
  return { jobs, settings: flatten(values, []).map((setting) => ({ ...setting, tool: 'github', version })) };
}

function gitlab(version: Version, pipeline: Table): Jobs {
  const inherited = (job: Table, depth = 0): Table =>
    Object.assign(
      {},
      ...(depth < 10 ? listOf(job.extends).map((name) => inherited(tableOf(pipeline[String(name)]), depth + 1)) : []),
      job,
    );
  const restrictions = (job: Table) => {
    const rules = listOf(job.rules).map(tableOf);
    const isOpen =
      rules.length === 0 ||
      rules.some((rule) => !rule.if && !rule.changes && !rule.exists && !/never|manual/.test(String(rule.when)));
    const held = [job, ...rules]
      .filter(({ when }) => /^(manual|never|on_failure)$/.test(String(when)))
      .map(({ when }) => `when: ${when}`);
    const onEveryRequest =
      rules.some((rule) => /merge_request/.test(String(rule.if))) || listOf(job.only).includes('merge_requests');
    return [
      ...held,
      ...(isOpen && !job.only ? [] : onEveryRequest ? ['rules'] : ['rules', 'no merge requests']),
      ...listOf(job.except).map((one) => `except: ${one}`),
      ...(rules.some(({ changes }) => changes) ? ['changes'] : []),
    ];
  };
  const jobs = Object.entries(pipeline).flatMap(([name, value]): Job[] => {
    const job = { ...tableOf(pipeline.default), ...inherited(tableOf(value)) };
    if (name.startsWith('.') || name === 'default' || !job.script) return [];
    const tolerance = [job, ...listOf(job.rules).map(tableOf)].some((one) => isSet(one.allow_failure));
    const text = [...listOf(job.before_script), ...listOf(job.script)].join('\n');
    const limits = {
      timeout: (amountOf(job.timeout ?? '1h') ?? 0) / 60_000,
      retry: amountOf(tableOf(job.retry).max ?? job.retry ?? 0),
    };
    const conditions = [...restrictions(job), ...restrictions(tableOf(pipeline.workflow))];
    const how = {
      shell: { stopsOnError: true, pipefail: true },
      swallowed: tolerance ? '`allow_failure`' : undefined,
      conditions,
      limits,
      extraArgs: argumentsIn(pipeline.variables, job.variables),
    };
    return [{ name, version, scripts: [script(text, how)] }];
  });
  return { jobs };
}

function makefile(version: Version): Jobs {
  const lines = version.text.replace(/\\\n\s*/g, ' ').split('\n');
  const variables = new Map<string, string>();
  for (const line of lines) {
    const [, name, operator, value = ''] = /^(?:export |override )?([\w.]+)\s*([:?+]*)=\s*([^#]*)/.exec(line) ?? [];
    if (name) variables.set(name, `${operator === '+' ? (variables.get(name) ?? '') : ''} ${value}`.trim());
  }
  const expand = (text: string, depth = 0): string =>
    text.replace(/\$[({](\w+)[)}]/g, (all, name: string) =>
      depth < 4 && variables.has(name) && text.length < 10_000 ? expand(variables.get(name) ?? '', depth + 1) : all,
    );
  const ignored = /^\.IGNORE\s*:(.*)/m.exec(version.text)?.[1]?.trim();
  const shell = {
    ...SH,
    pipefail: /pipefail/.test(`${variables.get('SHELL')} ${variables.get('.SHELLFLAGS')}`),
    stopsOnError: /-\w*e/.test(variables.get('.SHELLFLAGS') ?? ''),
  };
  const jobs = new Map<string, Job>();
  let current: Job[] = [];
  for (const line of lines) {
    const [, targets, needs = '', inline] = /^([^\s#=:][^#=:]*)::?(?!=)([^#;=]*)(?:;(.*)|#.*)?$/.exec(line) ?? [];
    if (targets) {
      current = targets
        .trim()
        .split(/\s+/)
        .filter((name) => !name.startsWith('.'))
        .map((name) => jobs.get(name) ?? { name, version, scripts: [], isEntryPoint: true });
      for (const job of current)
        jobs
          .set(job.name, job)
          .get(job.name)
          ?.scripts.push(...(needs.trim() ? [script(`make ${expand(needs)}`)] : []));
    }
    const [, prefix = '', command] = /^([@+\s-]*)(.*)/.exec(inline ?? (line.startsWith('\t') ? line : '')) ?? [];
    for (const job of command ? current : []) {
      const isIgnored =
        ignored === '' ||
        ignored?.split(/\s+/).includes(job.name) ||
        /(^|\s)(-i|--ignore-errors)\b/.test(variables.get('MAKEFLAGS') ?? '');
      const swallowed = prefix.includes('-')
        ? 'a leading `-`'
        : isIgnored
          ? "make's setting to ignore errors"
          : undefined;
      job.scripts.push(script(expand(command ?? '').replaceAll('$$', '$'), { shell, swallowed }));
    }
  }
  return { jobs: [...jobs.values()] };
}

const entryPoints = (version: Version, entries: [name: string, scripts: Script[]][]): Jobs => ({
  jobs: entries.map(([name, scripts]) => ({ name, scripts, version, isEntryPoint: true })),
});

const FORMATS: [path: RegExp, read: (version: Version, value: Table) => Jobs][] = [
  [/^\.(github|gitea|forgejo)\/(workflows\/[^/]+|actions\/.+\/action)\.ya?ml$/, github],
  [/(^|\/)[^/]*\.gitlab-ci\.ya?ml$|^\.gitlab\/(ci\/)?[^/]+\.ya?ml$/, gitlab],
  [
    /(^|\/)package\.json$/,
    (version, { scripts }) => {
      const all = tableOf(scripts);
      return entryPoints(
        version,
        Object.keys(all).map((name) => [
          name,
          [`pre${name}`, name, `post${name}`].flatMap((one) => (all[one] ? script(all[one]) : [])),
        ]),
      );
    },
  ],
  [/(^|\/)((GNU)?[Mm]akefile|[^/]+\.mk)$/, makefile],
  [
    /(^|\/)tox\.ini$/,
    (version, sections) =>
      entryPoints(
        version,
        Object.entries(sections).map(([name, section]) => [
          name,
          String(tableOf(section).commands ?? '')
            .split('\n')
            .map((line) =>
              script(line.replace(/^-\s*|\{posargs.*?\}/g, ''), {
                swallowed: line.startsWith('-')
                  ? 'a leading `-`'
                  : /true/i.test(`${tableOf(section).ignore_outcome}`)
                    ? '`ignore_outcome`'
                    : undefined,
              }),
            ),
        ]),
      ),
  ],
  [
    /(^|\/)\.pre-commit-config\.ya?ml$/,
    (version, { repos }) => ({
      jobs: listOf(repos)
        .flatMap((repo) => listOf(tableOf(repo).hooks))
        .map(tableOf)
        .map((hook) => ({
          name: String(hook.id),
          version,
          scripts: [
            script(
              `${hook.entry ?? String(hook.id).replace(/^ruff(-check)?$/, 'ruff check')} ${listOf(hook.args).join(' ')}`,
              {
                conditions: [
                  ...(hook.exclude ? [`exclude: ${hook.exclude}`] : []),
                  ...(listOf(hook.stages).join() === 'manual' ? ['stages: manual'] : []),
                ],
              },
            ),
          ],
        })),
    }),
  ],
  [
    /^\.counterproof\/config\.yml$/,
    (version, { gates }) =>
      entryPoints(
        version,
        listOf(gates)
          .map(tableOf)
          .map(({ name, run }) => [`check ${name}`, [script(run)]]),
      ),
  ],
  [
    /(^|\/)(\.husky\/[\w-]+|\.ci\/[\w-]+(\.sh)?|(?:[\w-]*[_-])?(tests?|checks?|lint|ci|verify)([_-][\w-]*)?\.(ba)?sh)$/,
    (version) =>
      entryPoints(version, [
        [
          `check ${posix.basename(version.path)}`,
          [
            script(version.text, {
              shell: { ...SH, stopsOnError: /^#!.* -\w*e/.test(version.text) || version.path.includes('.husky') },
            }),
          ],
        ],
      ]),
  ],
];

export const holdsJobs = (path: string): boolean => FORMATS.some(([pattern]) => pattern.test(path));

export const jobsOf = (version: Version, value: unknown): Jobs =>
  FORMATS.find(([pattern]) => pattern.test(version.path))?.[1](version, tableOf(value)) ?? { jobs: [] };
