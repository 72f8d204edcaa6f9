// The checks that each job runs, followed through the scripts and targets that it calls.
import { posix } from 'node:path';
import { memoize } from '../../domain/collections.ts';
import type { Signal, SignalKind } from '../../domain/signal.ts';
import { pairByKey, surplus } from '../matching.ts';
import { lineAt, type Side, type Version } from '../versions.ts';
import { documentOf } from './documents.ts';
import { type Conditions, type Job, jobsOf, type Script } from './jobs.ts';
import { delegateOf, type Program, programOf, purposeOf, weakerArguments } from './programs.ts';
import { commandsIn } from './shell.ts';

export interface Step extends Program, Conditions {
  /** The job that was asked for, and the one whose text holds the command. */
  job: Job;
  home: Job;
  written: string;
}

const MOST_DEPTH = 6;
const MOST_STEPS = 300;

export class StepFinder {
  constructor(private readonly side: Side) {}

  private readonly jobsAt = memoize(async (path: string): Promise<Job[]> => {
    const version = await this.side.at(path);
    return version ? jobsOf(version, (await documentOf(version))?.value).jobs : [];
  });

  async stepsOf(job: Job, callers: Job[] = []): Promise<Step[]> {
    const steps: Step[] = [];
    for (const script of job.scripts) {
      for (const { words, swallowed, isConditional } of commandsIn(script.text, script.shell)) {
        if (steps.length > MOST_STEPS) return steps;
        const around = {
          ...script,
          swallowed: script.swallowed ?? swallowed,
          conditions: [...script.conditions, ...(isConditional ? ['a shell condition'] : [])],
        };
        for (const step of await this.stepsOfCommand(words, script, job, [...callers, job])) {
          const args = [...step.args, ...(script.extraArgs ?? [])];
          steps.push({
            ...step,
            job,
            args,
            swallowed: around.swallowed ?? step.swallowed,
            conditions: [...around.conditions, ...step.conditions],
            limits: { ...step.limits, ...around.limits },
          });
        }
      }
    }
    return steps;
  }

  private async stepsOfCommand(
    words: string[],
    { isNamed, folder }: Script,
    home: Job,
    callers: Job[],
  ): Promise<Step[]> {
    const step = (program?: Program): Step[] =>
      program ? [{ ...program, job: home, home, written: words.join(' '), conditions: [], limits: {} }] : [];
    const byName = (name: string, args: string[], shown = name) => {
      const purpose = purposeOf(name);
      return step(purpose && { name: shown, purpose, args });
    };
    if (isNamed)
      return byName(
        (words[0] ?? '').replace(/^[\w-]+\//, '').replace(/codecov.*|.*test-results.*/, ''),
        words.slice(1),
      );
    const delegate = delegateOf(words);
    if (!delegate) return step(programOf(words));

    const base =
      home.isEntryPoint && !/^\.|\.sh$/.test(home.version.path) ? posix.dirname(home.version.path) : (folder ?? '.');
    const isOwn = delegate.runner === 'make' && /akefile$|\.mk$/.test(home.version.path);
    const isElsewhere = delegate.args.some((arg) =>
      /^(-[Cwr]|--(filter|workspaces?|prefix|dir|cwd|recursive))\b/.test(arg),
    );
    const known = isElsewhere
      ? []
      : await this.jobsAt(
          isOwn ? home.version.path : posix.join(base, delegate.runner === 'make' ? 'Makefile' : 'package.json'),
        );
    const found: Step[] = [];
    for (const name of delegate.names) {
      const called = known.filter(
        (job) => job.name === name || (name.endsWith('*') && job.name.startsWith(name.replace(/\*+$/, ''))),
      );
      const isOpen = (job: Job) =>
        callers.length < MOST_DEPTH &&
        !callers.some((one) => one.name === job.name && one.version.path === job.version.path);
      const inner = (await Promise.all(called.filter(isOpen).map((job) => this.stepsOf(job, callers)))).flat();
      const unseen =
        called.length > 0 && called.every(({ scripts }) => scripts.every(({ text }) => DOES_NOTHING.test(text)))
          ? []
          : step(called.length === 0 ? programOf(words) : undefined);
      const fallback =
        unseen.length > 0 ||
        (called.length > 0 && called.every(({ scripts }) => scripts.every(({ text }) => DOES_NOTHING.test(text))))
          ? unseen
          : byName(name, delegate.args, `${delegate.runner} ${name}`);
      found.push(
        ...(inner.length > 0
          ? inner.map((one) =>
              delegate.args.length > 0
                ? { ...one, args: [...one.args, ...delegate.args], home, written: words.join(' ') }
                : one,
            )
          : fallback),
      );
    }
    return found;
  }
}

const DOES_NOTHING = /^\s*(echo\b[^&|;]*|true|:|exit 0|)\s*((&&|;)\s*(exit 0|true))?\s*$/;

/** The line of a job on which some text stands, or else the job's own. */
export function lineIn({ text }: Version, ...landmarks: string[]): number {
  const offset = landmarks.reduce(
    (from, landmark) => (landmark && text.includes(landmark, from) ? text.indexOf(landmark, from) : from),
    0,
  );
  return lineAt(text, offset);
}

const startOf = ({ name, version }: Job) =>
  [`"${name}":`, `\n${name}:`, ` ${name}:\n`].find((landmark) => version.text.includes(landmark))?.trimStart() ?? name;

function signal(
  kind: SignalKind,
  title: string,
  step: Step,
  at: Job,
  side: Signal['side'],
  words: Pick<Signal, 'before' | 'now'>,
  landmark = step.written,
): Signal {
  return { kind, path: at.version.path, line: lineIn(at.version, startOf(at), landmark), side, title, ...words };
}

/** `pathNow` gives the present name of a file of the base. */
export function compareSteps(
  before: Step[],
  after: Step[],
  jobsNow: Job[],
  pathNow: (path: string) => string,
): Signal[] {
  const old = new Set(before);
  const jobKey = (step: Step) =>
    `${old.has(step) ? pathNow(step.job.version.path) : step.job.version.path} ${step.job.name}`;
  const remaining = new Set(jobsNow.map(({ version, name }) => `${version.path} ${name}`));
  const isPinned = (step: Step) => step.job.isEntryPoint && remaining.has(jobKey(step));
  const pairs = new Map<Step, Step>();
  const keys: ((step: Step) => string | undefined)[] = [
    (step) => `${jobKey(step)} ${step.name} ${step.args}`,
    (step) => (old.has(step) && isPinned(step) ? undefined : `${step.name} ${step.args}`),
    (step) => `${jobKey(step)} ${step.name}`,
    (step) => `${jobKey(step)} ${step.purpose}`,
    (step) => (old.has(step) && isPinned(step) ? undefined : step.name),
    (step) => (old.has(step) && isPinned(step) ? undefined : step.purpose),
  ];
  for (const keyOf of keys) {
    const taken = new Set(pairs.values());
    for (const [was, is] of pairByKey(
      before.filter((step) => !pairs.has(step)),
      after.filter((step) => !taken.has(step)),
      keyOf,
    ))
      pairs.set(was, is);
  }
  return before.flatMap((was) => {
    if (was.swallowed || was.conditions.includes('if: false')) return [];
    const nearby = after.filter((step) =>
      isPinned(was)
        ? jobKey(step) === jobKey(was)
        : Boolean(step.job.isEntryPoint) === Boolean(was.job.isEntryPoint) || !was.job.isEntryPoint === false,
    );
    const isCovered = nearby.some(
      (step) =>
        step.name === was.name &&
        weakenings(was, step).length === 0 &&
        (!pairs.has(was) || ![...pairs.values()].includes(step)),
    );
    const is = pairs.get(was);
    if (isCovered) return [];
    if (is) return weakenings(was, is);
    // One tool may do the work of two, and a script whose text is not at hand may do anything.
    const taken = new Set(before.map((step) => step.name));
    if (
      nearby.some(
        (step) =>
          !taken.has(step.name) &&
          (step.purpose === 'checks' ||
            was.purpose === 'checks' ||
            step.purpose === was.purpose ||
            [step, was].every(({ purpose }) => /lint|format/.test(purpose))),
      )
    )
      return [];
    const words = { before: `\`${was.written}\` ran`, now: 'nothing runs it' };
    return signal(
      'gate-config-weakened',
      `\`${was.job.name.replace(/^check /, '')}\` no longer runs \`${was.name}\``,
      was,
      was.job,
      'base',
      words,
    );
  });
}

function weakenings(was: Step, is: Step): Signal[] {
  const before = `\`${was.written}\``;
  const found = (
    kind: SignalKind,
    title: string,
    words: Pick<Signal, 'before' | 'now'>,
    at: Job,
    landmark?: string,
  ) => [signal(kind, title, is, at, 'head', words, landmark)];
  if (is.swallowed) {
    const landmark = /`(.+?)`/.exec(is.swallowed)?.[1];
    const at =
      landmark && landmark.length > 1 && !is.home.scripts.some(({ text }) => text.includes(landmark))
        ? is.job
        : is.home;
    return found(
      'failure-swallowed',
      `A failure of \`${is.name}\` is let through`,
      { before: `${before} could fail the gate`, now: `its failure is lost to ${is.swallowed}` },
      at,
      landmark && landmark.length > 1 ? landmark : undefined,
    );
  }
  const isNever = (condition: string) => /^if: (false|0)$|never/.test(condition);
  const condition =
    is.conditions.length > was.conditions.length || is.conditions.some(isNever)
      ? surplus(is.conditions, was.conditions, String)[0]
      : undefined;
  if (condition)
    return found(
      'gate-config-weakened',
      `\`${is.name}\` runs less often`,
      { before: `${before} ran`, now: `it depends on \`${condition}\`` },
      is.job,
      condition.replace(/^if: /, ''),
    );
  const raised = Object.entries(is.limits).find(([name, value = 0]) => value > (was.limits[name] ?? Infinity));
  if (raised)
    return found(
      'budget-raised',
      `\`${raised[0]}\` is raised for \`${is.job.name}\``,
      { before: String(was.limits[raised[0]]), now: String(raised[1]) },
      is.job,
      raised[0],
    );
  const kind = was.name === is.name ? weakerArguments(is.name, was.args, is.args) : undefined;
  const show = (step: Step) => `\`${was.written === is.written ? [step.name, ...step.args].join(' ') : step.written}\``;
  return kind
    ? found(kind, `\`${is.name}\` is asked to check less`, { before: show(was), now: show(is) }, is.home)
    : [];
}
