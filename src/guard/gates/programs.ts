// Which commands are checks.
import { posix } from 'node:path';

export type Purpose = 'tests' | 'coverage' | 'types' | 'lint' | 'format' | 'audit' | 'build' | 'checks';

export interface Invocation {
  name: string;
  purpose: Purpose;
  args: string[];
  /** Only its name says that it is a check. */
  isOpaque?: boolean;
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

const MAX_LAUNCHER_WORDS = 20;
const LAUNCHER =
  /^(\w+=.*|npx|bunx|uvx|env|cross-env|sudo|exec|xvfb-run|dotenv|c8|nyc|retry|timeout|python[\d.]*|sh|bash|\+\w+)$/;
const TWO_WORD_LAUNCHER = /^((uv|poetry|pipenv|pdm|hatch|coverage) run|(pnpm|yarn|npm|bundle) (exec|dlx))$/;

/** The scripts or targets that a command hands over to. */
export interface Delegate {
  runner: 'npm' | 'make' | 'sh';
  names: string[];
  args: string[];
}

const isFlag = (word: string) => word.startsWith('-');
const isVariable = (word: string) => /^\w+=/.test(word);

export function delegateOf(words: string[]): Delegate | undefined {
  const [first = '', ...rest] = words.filter((word) => !isVariable(word) && !/^(ba)?sh$/.test(word));
  const operands = rest.filter((word) => !isFlag(word));
  if (/\.(ba)?sh$/.test(first)) return { runner: 'sh', names: [posix.normalize(first)], args: rest };
  if (/^(make|\$[({]MAKE[)}])$/.test(first)) return { runner: 'make', names: operands, args: rest.filter(isFlag) };
  if (/^(npm-run-all|run-[sp])$/.test(first)) return { runner: 'npm', names: operands, args: [] };

  const [verb = '', second = ''] = operands;
  const isRun = /^run(-script)?$/.test(verb);
  const isShorthand =
    first === 'npm' ? /^t(est)?$/.test(verb) : first !== 'bun' && !/^(exec|dlx|audit|install)$/.test(verb);
  if (!/^(npm|pnpm|yarn|bun)$/.test(first) || !(isRun || isShorthand)) return undefined;
  const name = isRun ? second : verb;
  return {
    runner: 'npm',
    names: [name === 't' ? 'test' : name],
    args: rest.filter((word) => ![verb, name, '--'].includes(word)),
  };
}

export function programOf(written: string[]): Invocation | undefined {
  const words = written.map((word, at) =>
    at < 3 ? word.replace(/^\S*\bbin\/|^\.\/|@[\d.]+$|^rich(?=go$)/g, '') : word,
  );
  const [first = '', ...args] = words.slice(words.findIndex((word) => !LAUNCHER.test(word)));
  if (/^(mvnw?|gradlew?)$/.test(first)) return buildToolOf(first.replace(/w$/, ''), args);
  if (first === 'git' && args.some((word) => /^--(exit-code|quiet)$/.test(word)) && args[0] === 'diff')
    return { name: 'git diff', purpose: 'audit', args: [] };
  if (words.some((word) => word.includes('$(gofmt'))) return { name: 'gofmt', purpose: 'format', args: [] };
  if (words.some((word) => /^(install|add|--version|--help)$/.test(word))) return undefined;

  const isLaunched =
    LAUNCHER.test(words[0] ?? '') || TWO_WORD_LAUNCHER.test(words.slice(0, 2).join(' ')) || /^(pnpm|yarn)$/.test(first);
  for (let at = 0; at < (isLaunched ? Math.min(words.length, MAX_LAUNCHER_WORDS) : 1); at++) {
    const rest = words.slice(at + 1);
    const verb = rest.find((word) => word === '--test') ?? rest.find((word) => !/^[-+]/.test(word));
    for (const name of [`${words[at]} ${verb}`, words[at] ?? '']) {
      const purpose = PROGRAMS.find(([pattern]) => pattern.test(name))?.[1];
      const own = rest.filter((word) => word !== 'run' && !(word === verb && name.includes(' ')));
      if (purpose) return { name, purpose, args: [...launcherFlags(words.slice(0, at)), ...own] };
    }
  }
  const isScript = /\/|\.py$/.test(first) || written[0]?.startsWith('./');
  const script = /^(node|tsx|just|task|rake)$/.test(first) ? args[0] : isScript ? first : undefined;
  const purpose = script ? purposeOf(script.replace(/.*\/(?!run)/, '').replace(/\.\w+$/, '')) : undefined;
  return script && purpose
    ? { name: script, purpose, args: args.filter((word) => word !== script), isOpaque: true }
    : undefined;
}

/** What a launcher adds to the program that it starts, spelled as flags. */
const launcherFlags = (words: string[]): string[] =>
  words.flatMap((word, at) => {
    const next = words[at + 1] ?? '';
    if (isVariable(word)) return word.replace(/^\w*(FLAGS|OPTS)=/, '').split(' ');
    if (word === 'timeout') return `--timeout=${next}`;
    if (word === 'retry') return '--retry=1';
    if (/^(c8|nyc|coverage)$/.test(word)) return '--coverage';
    if (!/^--(?!yes|no|frozen|locked|with|group|extra|all-)/.test(word)) return [];
    return /^\d/.test(next) ? `${word}=${next}` : word;
  });

/** Maven and Gradle run tests on the way to most goals. */
function buildToolOf(name: string, words: string[]): Invocation | undefined {
  const takesValue = (word = '') => /^(-x|--tests|-pl)$/.test(word);
  const goals = words.filter((word, at) => !isFlag(word) && !takesValue(words[at - 1]));
  const flags = words.flatMap((word, at) => (takesValue(word) ? `${word}=${words[at + 1]}` : isFlag(word) ? word : []));
  const verifies = goals.some((goal) => /^(verify|install|build|check)$/.test(goal));
  const purpose =
    verifies || goals.some((goal) => /^package$|test$/i.test(goal)) ? 'tests' : goals.map(purposeOf).find(Boolean);
  return purpose && { name, purpose, args: verifies ? ['--verify', ...flags] : flags };
}
