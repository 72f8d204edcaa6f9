// Which arguments make a check do less.

import type { SignalKind } from '../../domain/signal.ts';
import { surplus } from '../../util/collections.ts';
import { amountOf, DEFAULT_TIMEOUTS } from './directions.ts';

const anyOf = (patterns: string, flags = 'i') => new RegExp(`^(${patterns.trim().split(/\s+/).join('|')})`, flags);

const TAKES_A_VALUE = anyOf(String.raw`
  -[kmtgWDApcnrj]$ -(run|skip|timeout|count|tags|parallel|cover(profile|mode|pkg))$
  --(ignore|exclude|grep|disable|config|out|env|junit|extend-|max-?\w|(cov-)?fail-under|test-?(name|path|timeout|skip|reporter))
  --(deselect|skip|fgrep|timeout|retry|retries|reruns|lines|branches|functions|statements|project|reporter|cov|cov-report)$
  --(features|package|select|rule|ext|audit-level|shard|workers|tb|format|target|require|import|profile|manifest-path)$
  --(color|durations|limit|jsx-import-source|platform|(python|target)-version)$`);
const SWALLOWS = anyOf(String.raw`
  --exit-zero --issues-exit-code=0 -D(maven\.)?test\.?failure\.?ignore(=true)?$ --fail-never -fn$ --ignore-errors
  --suppress-\S+-exit-code --dangerouslyIgnoreUnhandledErrors --if-present`);
const NARROWS = anyOf(String.raw`
  -[kmxA]= -(run|skip|pl)= -short$ -W=ignore -D(skip\w+|\S+\.skip)(=true)?$ -D(test|(excluded)?groups)=
  --pass-?with-?no-?tests --ignore(?!d|-scripts) --extend-(ignore|exclude) --deselect --exclude --skip --f?grep --invert
  --tests?= --test-?(name|path|only|skip) --only-?(changed|failures) --changed --related --(lf|co|lib|bins)$ --last-failed
  --collect-only --no-(run|cov|strict|verify|check|warn) --nocheck --disable(?!-warnings) --update --new-from
  --shard=\d --rule=.*(off|0) --list --dry-run --cap-lints --(coverage(\.enabled)?|strict)=false
  --allow-(?!(read|write|net|env|run|sys|ffi|hrtime|import|scripts|all)\b)`);
const NARROWS_IN_JAVASCRIPT = /^(-[tg]=|-u$)/;
const STRENGTHENS = anyOf(
  `
  -race -[DW]=(warnings|error|clippy) -Werror --(strict|deny|forbid-|(error|fail)-on-|disallow-|warn-|doctest-)
  --(cov|coverage|cov-branch|check|check-coverage|all|all-(targets|features|files)|workspace)(=(?!false)|$)
  --(include-ignored|verify|typecheck|100)$`,
  '',
);
const CEILING =
  /^--?((test-?)?timeout|retr(y|ies)|reruns|rerun-fails|flaky\S*|limit|Dsurefire\.rerun\w+|max-(warnings|line-length|complexity))(=|$)/i;
const FLOOR = /^--((cov-)?fail-under\S*|(\S+[.-])?(lines|branches|functions|statements))=/;
const AUDIT_LEVELS = ['info', 'low', 'moderate', 'high', 'critical'];

interface Arguments {
  /** As `name` or `name=value`. */
  flags: string[];
  operands: string[];
}

function parseArguments(args: string[]): Arguments {
  const parsed: Arguments = { flags: [], operands: [] };
  for (let at = 0; at < args.length; at++) {
    const [word = '', next = '-'] = [args[at], args[at + 1]];
    if (!word.startsWith('-')) parsed.operands.push(...(/^\w+=/.test(word) ? [] : [word]));
    else if (TAKES_A_VALUE.test(word) && !word.includes('=') && !next.startsWith('-'))
      parsed.flags.push(`${word}=${args[++at]}`);
    else if (word !== '--') parsed.flags.push(word.replace(/^-([DAW])(?=warnings|error|ignore|clippy)/, '-$1='));
  }
  return parsed;
}

const nameOf = (flag: string) => flag.replace(/=.*/s, '').replace(/^--workspace$/, '--all');
const valueIn = ({ flags }: Arguments, flag: string) =>
  flags.find((one) => nameOf(one) === nameOf(flag))?.replace(/^[^=]*=?/, '');

/** How a program's new arguments make it check less, if they do. */
export function weakerArguments(program: string, before: string[], after: string[]): SignalKind | undefined {
  const [old, now] = [parseArguments(before), parseArguments(after)];
  const [gone, came] = [surplus(old.flags, now.flags, String), surplus(now.flags, old.flags, String)];
  const limit = [...came, ...gone]
    .map((flag) => weakerLimit(program, flag, valueIn(old, flag), valueIn(now, flag)))
    .find(Boolean);
  if (limit) return limit;
  if (came.some((flag) => SWALLOWS.test(flag) || (program.startsWith('make') && flag === '-i')))
    return 'failure-swallowed';

  const isJavaScript = /^(jest|vitest|mocha|playwright|node|bun|npm)/.test(program);
  // Each `--project` adds one to those that run.
  const projects = ({ flags }: Arguments) => flags.filter((flag) => flag.startsWith('--project='));
  const keepsItsProjects =
    projects(old).length > 0 &&
    projects(old).every((was) =>
      projects(now).some((is) => is === was || (is.endsWith('*') && was.startsWith(is.slice(0, -1)))),
    );
  const losesAProject = isJavaScript && projects(now).length > 0 && !keepsItsProjects;
  const narrows = (flag: string) =>
    NARROWS.test(flag) ||
    (isJavaScript && NARROWS_IN_JAVASCRIPT.test(flag)) ||
    (program === 'eslint' && flag === '--quiet');
  const isLost = (flag: string) => STRENGTHENS.test(flag) && (/^-[DW]/.test(flag) || valueIn(now, flag) === undefined);
  return losesAProject || came.some(narrows) || gone.some(isLost) || coversLess(old.operands, now.operands)
    ? 'gate-config-weakened'
    : undefined;
}

function weakerLimit(program: string, flag: string, before?: string, after?: string): SignalKind | undefined {
  const [was, is] = [before, after].map((value) => (value === undefined ? undefined : (amountOf(value) ?? 1)));
  if (FLOOR.test(flag)) return (is ?? 0) < (was ?? 0) ? 'gate-config-weakened' : undefined;
  if (flag.startsWith('--audit-level'))
    return AUDIT_LEVELS.indexOf(after ?? 'low') > AUDIT_LEVELS.indexOf(before ?? 'low')
      ? 'gate-config-weakened'
      : undefined;
  if (!CEILING.test(flag)) return undefined;
  const isTime = /timeout/i.test(flag);
  const unset = /retr|rerun|flaky/i.test(flag)
    ? 0
    : ((isTime ? DEFAULT_TIMEOUTS.get(program.replace(/ .*/, '')) : undefined) ?? Infinity);
  const limit = (amount = unset) => (amount < 0 || (amount === 0 && isTime) ? Infinity : amount);
  if (limit(is) <= limit(was)) return undefined;
  return flag.startsWith('--max-') ? 'gate-config-weakened' : 'budget-raised';
}

/** With no operand, a program checks everything. */
function coversLess(before: string[], after: string[]): boolean {
  const filters = (operands: string[]) => operands.join().match(/grep +-\w*v/g)?.length ?? 0;
  if (filters(after) > filters(before)) return true;
  if (after.length === 0 || [...before, ...after].some((operand) => operand.includes('$'))) return false;
  if (before.length === 0) return !after.some((operand) => /^(\.|\.\/(\.\.\.)?|(src|tests?)\/?)$/.test(operand));
  // To Go, `.` is one package and `./...` is all of them.
  const takesIn = (wide: string, narrow: string) => {
    const [start, path] = [wide.replace(/^\.\/|^\.$|\/?(\.\.\.|\*.*)$|\/$/g, ''), narrow.replace(/^\.\//, '')];
    const endsAName = start === '' || /\w\*/.test(wide) || /^([/:]|$)/.test(path.slice(start.length));
    return path.startsWith(start) && endsAName && (wide.endsWith('...') || !narrow.endsWith('...'));
  };
  return before.some((operand) => !after.some((other) => other === operand || takesIn(other, operand)));
}
