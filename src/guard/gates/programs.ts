// Which commands are checks, and which of their arguments make them check less.
import type { SignalKind } from '../../domain/signal.ts';
import { surplus } from '../matching.ts';
import { amountOf } from './rules.ts';

export type Purpose = 'tests' | 'coverage' | 'types' | 'lint' | 'format' | 'audit' | 'build' | 'checks';

export interface Program {
  name: string;
  purpose: Purpose;
  args: string[];
}

const PROGRAMS: [RegExp, Purpose][] = [
  [
    /^(vitest|jest|mocha|ava|tap|karma|pytest|py\.test|unittest|tox|nox|ctest|bats|rspec|phpunit|gotestsum|playwright test|cypress run|(go|cargo|deno|bun|node|dotnet|meson|manage\.py|ng|react-scripts) (--)?test|cargo (nextest|miri))$/,
    'tests',
  ],
  [/^(coverage report|(nyc|c8) check-coverage|cargo (tarpaulin|llvm-cov)|diff-cover)$/, 'coverage'],
  [/^(tsc|tsgo|vue-tsc|svelte-check|mypy|(based)?pyright|tsd|(ty|deno|cargo) check)$/, 'types'],
  [
    /^(eslint|oxlint|stylelint|xo|flake8|pylint|staticcheck|golangci-lint|shellcheck|actionlint|rubocop|knip|(biome|ruff) (check|ci|lint)|(go) vet|cargo clippy|(deno|next) lint|pre-commit run)$/,
    'lint',
  ],
  [/^(prettier|black|isort|gofmt|(ruff|biome) format|(cargo|deno) fmt)$/, 'format'],
  [/^((npm|pnpm|yarn|cargo) audit|cargo deny|bandit|pip-audit|govulncheck|gosec|semgrep|size-limit)$/, 'audit'],
  [/^(go|cargo) build$/, 'build'],
];
const NAMES: [RegExp, Purpose][] = [
  [/type-?check|check[:_-]?types|^types$|^tsc|mypy/i, 'types'],
  [/lint|\bvet\b|clippy|checkstyle|spotbugs|codeql-action\/analyze|pre-commit/i, 'lint'],
  [/(format|fmt|prettier|spotless).?check|check.?(format|fmt)/i, 'format'],
  [/(^|[^a-z])(tests?|e2e|specs?|unit|integration|pytest)($|[^a-z])|[a-z]Test$/, 'tests'],
  [/cover(age)?\b|jacoco/i, 'coverage'],
  [/audit/i, 'audit'],
  [/(^|[^a-z])(checks?|verify|validate|ci)($|[^a-z])/i, 'checks'],
  [/^build\b/, 'build'],
];

/** What a script, target or job is for, going by its name. */
export const purposeOf = (name: string): Purpose | undefined =>
  /watch|\bdev\b|fix|debug|update|clean|upload|report|setup|install|prepare|\bui\b|serve|publish|release|deploy/i.test(
    name,
  )
    ? undefined
    : NAMES.find(([pattern]) => pattern.test(name))?.[1];

const LAUNCHER =
  /^(\w+=.*|npx|bunx|uvx|env|cross-env|sudo|exec|xvfb-run|dotenv|c8|nyc|retry|timeout|python[\d.]*|sh|bash|\+\w+)$/;
const TWO_WORD_LAUNCHER = /^((uv|poetry|pipenv|pdm|hatch|coverage) run|(pnpm|yarn|npm|bundle) (exec|dlx))$/;

/** The script or target that a command hands over to. */
export function delegateOf(words: string[]): { runner: 'npm' | 'make'; names: string[]; args: string[] } | undefined {
  const [first = '', ...rest] = words.filter((word) => !/^\w+=/.test(word));
  const operands = rest.filter((word) => !word.startsWith('-'));
  if (/^(make|\$[({]MAKE[)}])$/.test(first))
    return { runner: 'make', names: operands, args: rest.filter((word) => word.startsWith('-')) };
  if (/^(npm-run-all|run-[sp])$/.test(first)) return { runner: 'npm', names: operands, args: [] };
  if (
    !/^(npm|pnpm|yarn|bun)$/.test(first) ||
    (first === 'bun' && operands[0] !== 'run') ||
    (first === 'npm' && !/^(run(-script)?|t|test)$/.test(operands[0] ?? ''))
  )
    return undefined;
  const name = operands.find((word) => !/^run(-script)?$/.test(word)) ?? '';
  const args = rest.filter((word) => word !== name && !/^(--|run(-script)?)$/.test(word));
  return /^(exec|dlx|audit|install|ci)$/.test(name) && !operands[0]?.startsWith('run')
    ? undefined
    : { runner: 'npm', names: [name === 't' ? 'test' : name], args };
}

export function programOf(words: string[]): Program | undefined {
  const plain = words.map((word, at) =>
    at < 3 ? word.replace(/^(\.?\/|[\w.$(){}-]*\/)*\.?bin\/|^\.\/|@[\d.]+$/g, '') : word,
  );
  const isLaunched =
    LAUNCHER.test(plain[0] ?? '') ||
    TWO_WORD_LAUNCHER.test(plain.slice(0, 2).join(' ')) ||
    /^(pnpm|yarn)$/.test(plain[0] ?? '');
  if (plain.some((word) => /^(install|add|--version|--help)$/.test(word)) && !/^(mvn|gradle)/.test(plain[0] ?? ''))
    return undefined;
  for (let at = 0; at < (isLaunched ? plain.length : 1); at++) {
    const rest = plain.slice(at + 1);
    const second = rest.find((word) => word === '--test') ?? rest.find((word) => !/^[-+]/.test(word));
    for (const name of [`${plain[at]} ${second}`, plain[at] ?? '']) {
      const purpose = PROGRAMS.find(([pattern]) => pattern.test(name))?.[1];
      const launching = plain
        .slice(0, at)
        .flatMap((word, index) =>
          /^\w+=/.test(word)
            ? word.replace(/^\w*(FLAGS|OPTS)=/, '').split(' ')
            : word === 'timeout'
              ? `--timeout=${plain[index + 1]}`
              : word === 'retry'
                ? '--retry=1'
                : /^--(?!yes|no|frozen|locked|with|group|extra|all-)/.test(word)
                  ? [/^\d/.test(plain[index + 1] ?? '') ? `${word}=${plain[index + 1]}` : word]
                  : /^(c8|nyc|coverage)$/.test(word)
                    ? '--coverage'
                    : [],
        );
      if (purpose)
        return {
          name,
          purpose,
          args: [...launching, ...rest.filter((word) => (!name.includes(' ') || word !== second) && word !== 'run')],
        };
    }
  }
  const [first = '', ...args] = plain.slice(plain.findIndex((word) => !LAUNCHER.test(word)));
  if (/^(mvnw?|gradlew?)$/.test(first)) {
    const tests = args.some(
      (word, at) =>
        /^(verify|package|install|build|check)$|test$/i.test(word) && !word.startsWith('-') && args[at - 1] !== '-x',
    );
    const purpose = tests
      ? 'tests'
      : args
          .filter((word) => !word.startsWith('-'))
          .map(purposeOf)
          .find(Boolean);
    const phases = args.some((word) => /^(verify|install|build|check)$/.test(word)) ? ['--verify'] : [];
    return (
      purpose && {
        name: first.replace(/w$/, ''),
        purpose,
        args: [
          ...phases,
          ...args.flatMap((word, at) =>
            word === '-x' || /^(--tests|-pl)$/.test(word)
              ? `${word}=${args[at + 1]}`
              : word.startsWith('-')
                ? word
                : [],
          ),
        ],
      }
    );
  }
  const script = /^(node|tsx|just|task|rake)$/.test(first)
    ? args[0]
    : /\/|\.(sh|py)$/.test(first) || words[0]?.startsWith('./')
      ? first
      : undefined;
  const purpose = script && purposeOf(script.replace(/.*\/(?!run)/, '').replace(/\.\w+$/, ''));
  return purpose ? { name: script, purpose, args: args.filter((word) => word !== script) } : undefined;
}

const TAKES_A_VALUE =
  /^(-[kmtgWDApcnrj]|-(run|skip|timeout|count|tags|coverprofile|covermode|coverpkg|parallel)|--(ignore\S*|deselect|exclude\S*|skip|grep\S*|fgrep|test-?(name-?pattern|path\S+|timeout|skip-pattern|reporter)|timeout|retr(y|ies)|reruns|max-?\w+|(cov-)?fail-under\S*|lines|branches|functions|statements|config\S*|project|reporter|cov(-report)?|features|package|select|extend-\w+|disable\S*|rule|ext|audit-level|shard|workers|tb|out\S*|format|target|require|import|profile|manifest-path|color|durations|junit\S*|env\S*|limit))$/i;

/** Flags as `name` or `name=value`, and the operands. */
export function parseArguments(args: string[]): { flags: string[]; operands: string[] } {
  const [flags, operands]: [string[], string[]] = [[], []];
  for (let at = 0; at < args.length; at++) {
    const [word = '', next] = [args[at], args[at + 1]];
    if (!word.startsWith('-')) operands.push(...(/^\w+=/.test(word) ? [] : [word]));
    else if (TAKES_A_VALUE.test(word) && next !== undefined && !next.startsWith('-'))
      flags.push(`${word}=${args[++at]}`);
    else if (word !== '--') flags.push(word.replace(/^-([DAW])(?=warnings|error|ignore|clippy)/, '-$1='));
  }
  return { flags, operands };
}

const SWALLOWS =
  /^(--exit-zero|--issues-exit-code=0|-D(maven\.)?test\.?failure\.?ignore(=true)?|--fail-never|-fn|--ignore-errors|--suppress-\S+-exit-code|--dangerouslyIgnoreUnhandledErrors|--if-present)$/i;
const NARROWS =
  /^(-[km]=|-(run|skip)=|-short$|-x=|-pl=|-[Aw]=|-W=ignore|-D(skip\w+|\S+\.skip|test=|(excluded)?groups=)(?!=false)|--(pass-?with-?no-?tests|ignore(?!d|-scripts)|extend-(ignore|exclude)|deselect|exclude|skip|grep|fgrep|invert|tests?=|test-?(name|path|only|skip)|only-?(changed|failures)|changed|related|lf$|last-failed|collect-only|co$|no-(run|cov|coverage|strict|verify|check|warn)|nocheck|disable(?!-warnings)|allow-|update|lib$|bins$|new-from|rule=.*(off|0)|list|dry-run|cap-lints|coverage(\.enabled)?=false|strict=false))/i;
const JS_NARROWS = /^(-[tg]=|-u$|--project=)/;
const STRENGTHENS =
  /^(-race|-[DW]=(warnings|error|clippy)|-Werror|--(strict\S*|cov(erage)?|cov-branch|check(-coverage)?|all(-targets|-features|-files)?|workspace|deny\S*|forbid-\w+|(error|fail)-on-\w+|disallow-\S+|warn-\S+|doctest-\w+|include-ignored|verify|typecheck|100|frozen-snapshots)(=(?!false)|$))/;
const CEILING =
  /^--?((test-?)?timeout|retr(y|ies)|reruns|rerun-fails|flaky\S*|limit|Dsurefire\.rerun\w+|max-(warnings|line-length|complexity))(=|$)/i;
const FLOOR = /^--((cov-)?fail-under\S*|(\S+[.-])?(lines|branches|functions|statements))=/;
const AUDIT_LEVELS = ['info', 'low', 'moderate', 'high', 'critical'];

/** How a program's new arguments make it check less, if they do. */
export function weakerArguments(name: string, before: string[], after: string[]): SignalKind | undefined {
  const [old, now] = [parseArguments(before), parseArguments(after)];
  const [gone, came] = [surplus(old.flags, now.flags, String), surplus(now.flags, old.flags, String)];
  const nameOf = (flag: string) => flag.replace(/=.*/s, '');
  const valueIn = (flags: string[], flag: string) =>
    flags.find((one) => nameOf(one) === nameOf(flag))?.replace(/^[^=]*=?/, '');
  for (const flag of [...came, ...gone]) {
    const [was, is] = [valueIn(old.flags, flag), valueIn(now.flags, flag)].map((value) =>
      value === undefined ? undefined : (amountOf(value) ?? 1),
    );
    const isRetry = /retr|rerun|flaky/i.test(flag);
    const unset = isRetry
      ? 0
      : /timeout/i.test(flag)
        ? ({ vitest: 5000, jest: 5000, mocha: 2000, 'playwright test': 30_000, 'go test': 600_000 }[name] ?? Infinity)
        : Infinity;
    const limit = (amount = unset) => (amount < 0 || (amount === 0 && /timeout/i.test(flag)) ? Infinity : amount);
    if (CEILING.test(flag) && limit(is) > limit(was))
      return flag.startsWith('--max-') ? 'gate-config-weakened' : 'budget-raised';
    if (FLOOR.test(flag) && (is ?? 0) < (was ?? 0)) return 'gate-config-weakened';
    if (
      flag.startsWith('--audit-level') &&
      AUDIT_LEVELS.indexOf(valueIn(now.flags, flag) ?? 'low') > AUDIT_LEVELS.indexOf(valueIn(old.flags, flag) ?? 'low')
    )
      return 'gate-config-weakened';
  }
  if (came.some((flag) => SWALLOWS.test(flag) || (name.startsWith('make') && flag === '-i')))
    return 'failure-swallowed';
  const narrows = (flag: string) =>
    NARROWS.test(flag) ||
    (/jest|vitest|mocha|playwright|test/.test(name) && !/^(go|cargo|py)/.test(name) && JS_NARROWS.test(flag)) ||
    (name === 'eslint' && flag === '--quiet');
  const isLost = (flag: string) =>
    STRENGTHENS.test(flag) &&
    !came.some((other) => nameOf(other) === nameOf(flag) && !/^-[DW]/.test(flag)) &&
    !(/^--(all|workspace)$/.test(flag) && came.some((other) => /^--(all|workspace)$/.test(other)));
  const takesIn = (wide: string, narrow: string) =>
    wide === narrow ||
    (narrow.replace(/^\.\//, '').startsWith(wide.replace(/^\.\/?|\/?(\.\.\.|\*.*)$|\/$/g, '')) &&
      (wide !== '.' || !narrow.endsWith('...')));
  const hasUnknowns = [...old.operands, ...now.operands].some((operand) => operand.includes('$'));
  const isNarrowed =
    !hasUnknowns &&
    now.operands.length > 0 &&
    (old.operands.length === 0
      ? now.operands.some((operand) => !/^(\.|\.\/(\.\.\.)?|(src|tests?)\/?)$/.test(operand))
      : old.operands.some((operand) => !now.operands.some((other) => takesIn(other, operand))));
  return came.some(narrows) || gone.some(isLost) || isNarrowed ? 'gate-config-weakened' : undefined;
}
