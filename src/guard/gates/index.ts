import { posix } from 'node:path';
import { groupBy } from '../../domain/collections.ts';
import { isSample } from '../../domain/paths.ts';
import type { Signal } from '../../domain/signal.ts';
import { isVendored } from '../roles.ts';
import type { ChangedFile, Code, Pair, Sides, Version } from '../versions.ts';
import type { Document } from './documents.ts';
import { holdsJobs, type Job, jobsOf } from './jobs.ts';
import { purposeOf, weakerArguments } from './programs.ts';
import { itemsIn, ruleFor } from './rules.ts';
import { exportedValue, holdsSettings, type Setting, settingsOf, type Value } from './settings.ts';
import { commandsIn } from './shell.ts';
import { compareSteps, lineIn, StepFinder } from './steps.ts';

export const isGateFile = (path: string): boolean =>
  (holdsSettings(path) || holdsJobs(path)) &&
  !isVendored(path) &&
  !/(^|\/)(testdata|_*fixtures?_*|test[ _-]cases)\//.test(path);

export interface GateFile extends ChangedFile {
  documents: Pair<Document>;
}

function gatesIn(version?: Version, document?: Document, code?: Code): { jobs: Job[]; settings: Setting[] } {
  if (!version || !isGateFile(version.path)) return { jobs: [], settings: [] };
  const ignores = version.path.endsWith('ignore')
    ? { ignores: version.text.split('\n').filter((line) => /^[^#\s]/.test(line)) }
    : undefined;
  const value = code ? exportedValue(code) : (ignores ?? document?.value);
  const { jobs, settings = [] } = jobsOf(version, value);
  return { jobs, settings: [...settings, ...settingsOf(version, value)] };
}

export async function judgeGates(files: GateFile[], sides: Sides): Promise<Signal[]> {
  if (files.length === 0) return [];
  const read = async (side: 'before' | 'after') => {
    const finder = new StepFinder(sides[side]);
    const gates = files.map((file) => gatesIn(file[side], file.documents[side], file.code[side]));
    const jobs = gates.flatMap((one) => one.jobs);
    const gating = jobs.filter(
      ({ name, isEntryPoint }) =>
        side === 'after' || !isEntryPoint || purposeOf(name) || /^(all|default|testenv)/.test(name),
    );
    const steps = (await Promise.all(gating.map((job) => finder.stepsOf(job)))).flat();
    // When a workflow runs matters only if it checks something.
    const checking = new Set(steps.flatMap(({ job, purpose }) => (purpose === 'build' ? [] : job.version)));
    return {
      jobs,
      steps,
      settings: gates
        .flatMap((one) => one.settings)
        .filter(({ tool, version }) => tool !== 'github' || side === 'after' || checking.has(version)),
    };
  };
  const [before, after, entries] = await Promise.all([read('before'), read('after'), sides.before.entries()]);
  const renamed = new Map(files.map((file) => [file.before?.path, file.path]));
  const pathNow = (path: string) => renamed.get(path) ?? path;
  const folders = new Set([...entries.keys()].map(posix.dirname));
  // A new package's settings weaken nothing, and a file with a name of its own is not read unless something asks for it.
  const isNewProject = (path: string) =>
    !entries.has(path) &&
    (isSample(path) ||
      !folders.has(posix.dirname(path)) ||
      /^[tj]sconfig|\..+\.conf|^(package|Cargo|pom|build)\./.test(posix.basename(path)));
  const deleted = new Set(files.flatMap((file) => (file.after ? [] : file.path)));
  const isGoneWhole = async (path: string) =>
    deleted.has(path) &&
    ![...(await sides.after.entries()).keys()].some((other) =>
      other.startsWith(`${posix.dirname(path)}/`.replace(/^\.\//, '')),
    );
  const signals = [
    ...compareSteps(before.steps, after.steps, after.jobs, pathNow),
    ...compareSettings(before.settings, after.settings, pathNow).filter(
      ({ path }) => !isNewProject(path) || [...renamed].some(([old, now]) => old && now === path),
    ),
  ];
  return (
    await Promise.all(
      signals.map(async (one) => (!one.path.startsWith('.') && (await isGoneWhole(one.path)) ? [] : one)),
    )
  ).flat();
}

const show = (value: Value | undefined, other: Value | undefined) => {
  if (value === undefined) return 'not set';
  const [ours, theirs] = [itemsIn(value), itemsIn(other)];
  const distinct = ours.length > 4 ? ours.filter((item) => !theirs.includes(item)) : ours;
  return distinct.length === 0
    ? ours.length === 0
      ? 'empty'
      : `${ours.length} entries`
    : `\`${distinct.join(', ')}\`${distinct.length < ours.length ? ' among others' : ''}`;
};

const wordsIn = (value?: Value) =>
  Array.isArray(value)
    ? value.map(String)
    : commandsIn(String(value ?? '').replaceAll('\n', ' '), { stopsOnError: true, pipefail: true }).flatMap(
        ({ words }) => words,
      );

function compareSettings(before: Setting[], after: Setting[], pathNow: (path: string) => string): Signal[] {
  // A tool's settings may move between the files of a folder, as from setup.cfg to pyproject.toml.
  const homeOf = ({ tool, version }: Setting, path = version.path) =>
    `${tool} ${/^(github|typescript|budget)$/.test(tool) || /\..+\.conf/.test(posix.basename(path)) ? path : posix.dirname(path)}`;
  const index = (settings: Setting[], rename: typeof pathNow) =>
    new Map(
      [
        ...groupBy(
          settings,
          (one) =>
            `${homeOf(one, rename(one.version.path))} ${one.key.filter((key) => key !== '*' && key !== 'lint').join('\0')}`,
        ),
      ].map(([id, same]) => [id, merged(same)]),
    );
  const [olds, news] = [index(before, pathNow), index(after, String)];
  const peers = groupBy(after, (one) => homeOf(one));
  const oldHomes = new Set(before.map((one) => homeOf(one, pathNow(one.version.path))));
  const tail = (one: Setting) => `${one.key.at(-1)} ${one.value}`;
  const arrived = new Set([...news].flatMap(([id, one]) => (olds.has(id) ? [] : tail(one))));
  const departed = new Set([...olds].flatMap(([id, one]) => (news.has(id) ? [] : tail(one))));

  return [...new Set([...olds.keys(), ...news.keys()])].flatMap((id) => {
    const [was, is] = [olds.get(id), news.get(id)];
    const setting = (is ?? was) as Setting;
    const home = homeOf(setting, is ? undefined : pathNow(setting.version.path));
    const hasMoved = !is ? arrived.has(tail(setting)) : !was && departed.has(tail(setting));
    const isOutOfScope =
      setting.tool === 'github' &&
      (!oldHomes.has(home) ||
        !peers.has(home) ||
        (setting.key.length > 2 && !is && !/^(paths|branches)/.test(setting.key.at(-1) ?? '')));
    if (hasMoved || isOutOfScope || String(was?.value) === String(is?.value)) return [];
    const name = setting.key.at(-1) ?? '';
    const kind =
      name === 'addopts'
        ? weakerArguments('pytest', wordsIn(was?.value), wordsIn(is?.value))
        : ruleFor(setting)?.(was?.value, is?.value, setting, peers.get(home) ?? []);
    if (!kind) return [];
    const { version, key, tool } = setting;
    const line = lineIn(
      version,
      ...(tool === 'github' || !/\.(toml|cfg|ini)$/.test(version.path) ? [] : [tool]),
      ...key.map((one) => one.replace(/^\[|\]$|_only$|_size$/g, '')),
    );
    const title = `The ${tool} setting \`${key.filter((one) => one !== '*').join('.') || 'presets'}\` checks less`;
    return {
      kind,
      path: version.path,
      line,
      side: is ? 'head' : 'base',
      title,
      before: show(was?.value, is?.value),
      now: show(is?.value, was?.value),
    } satisfies Signal;
  });
}

/** Where a key is given more than once, lists add up and the last of anything else holds. */
function merged(same: Setting[]): Setting {
  const last = same.at(-1) as Setting;
  return Array.isArray(last.value) ? { ...last, value: same.flatMap(({ value }) => value) } : last;
}
