import {
  amountOf,
  ceiling,
  defaultTimeout,
  exclusion,
  fewerBranches,
  floor,
  inclusion,
  laxSwitch,
  level,
  newFilter,
  presets,
  type SettingRule,
  selection,
  strictSwitch,
  WEAKER,
  warningFilters,
  wordOf,
} from './directions.ts';
import type { ToolSetting } from './settings.ts';

/** By the last key, in lower case and without separators. The first match wins. */
const BY_WORD: [RegExp, SettingRule][] = [
  [/^filterwarnings$/, warningFilters],
  [/^branchesonly$/, fewerBranches],
  [/^(extends|\*)$/, presets],
  [/^(typecheckingmode)$/, level],
  [
    /^((maven\.)?test\.?failure\.?ignore|ignorefailures|isignorefailures|dangerouslyignoreunhandlederrors|informational)$/,
    laxSwitch('failure-swallowed'),
  ],
  [
    /^(ignore(errors|missingimports|names|noreturn)|skip(tests|its|exec|(default)?libcheck)?|.*\.skip|nocheck|passwithnotests|allow(?!js|importing|synthetic|arbitrary|list)\w+|suppress\w+errors|disableall|update(snapshots?)?|ignoresnapshots|implicitoptional|nostrict\w+|onlychanged)$/,
    laxSwitch(WEAKER),
  ],
  [
    /^(strict\w*|xfailstrict|alwaysstrict|no(implicit|unused|unchecked|fallthrough|property|emitonerror)\w*|exactoptional\w+|useunknown\w+|check(js|coverage|untypeddefs)|collectcoverage|forceconsistent\w+|disallow\w+|warn\w+|forbid\w+|fail(on|if)\w+|haltonfailure|enabled|enableall|recommended|branch|perfile|all|100|(doc|auto)?tests?|harness|typecheck|requireassertions|overflowchecks|debugassertions|allwarningsaserrors)$/,
    strictSwitch,
  ],
  [/(retry|retries|reruns|retrytimes|rerunfailingtestscount|runmode)$/, ceiling('budget-raised', () => 0)],
  [/timeout|^(period|terminateafter)$/, ceiling('budget-raised', defaultTimeout, true)],
  [
    /^(lines|branches|functions|statements|failunder|minimum|target|break|minscore|matrixsize|numruns)$|coverage.*min|min.*coverage/,
    floor,
  ],
  [/^linelength$/, ceiling(WEAKER, ({ tool }) => (tool === 'ruff' ? 88 : Infinity))],
  [/^(limit|max(size|imum\w+|numericvalue)|budget|size)$/, ceiling('budget-raised', () => Infinity)],
  [
    /^(max(?!workers|concurrency|threads|forks|fail|issues|same|parallel)\w*|mincomplexity|\w*threshold)$/,
    ceiling(WEAKER, () => Infinity),
  ],
  [
    /^(extend)?(exclu(de|sions)\w*|ignore[sd]?(patterns?|paths?|modules|revs)?|omit|disable\w*|skips|skip(dirs|files)|norecursedirs|perfileignores|grepinvert|pathsignore|branchesignore|deselect)$|ignore(path)?patterns$|^test(path)?ignore|excluded\w+$|conditions\.deactivate$/,
    exclusion,
  ],
  [/^(grep|fgrep|testnamepattern|includetags|includetestsmatching|groups|defaultfilter)$/, newFilter],
  [/^requiredfeatures$/, exclusion],
  [
    /^(includes?|testmatch|testregex|testpaths|testdir|files|roots|spec|specpattern|source|collectcoveragefrom|python(files|functions|classes)|paths|packages)$/,
    inclusion(true),
  ],
  [/^((extend)?select|enable(errorcode)?|events|types|projects|envlist|compilerargs?|arg)$/, selection],
];

export function ruleFor({ tool, key, value }: ToolSetting): SettingRule | undefined {
  const [word, parents] = [wordOf(key.at(-1) ?? ''), key.slice(0, -1).map(wordOf)];
  // It turns golangci's own exemptions off, so more of it asks more.
  if (tool === 'golangci' && word === 'include') return inclusion(false);
  if (tool === 'typescript' && (word === 'types' || parents.includes('paths'))) return undefined;
  // They say what a task reads and writes, and not what it checks.
  if (tool === 'gradle' && parents.some((parent) => /^(inputs|outputs)$/.test(parent))) return undefined;
  // They are versions of Java.
  if (/^(maven|gradle)$/.test(tool) && /^(source|target)$/.test(word)) return undefined;
  if (tool === 'budget' && amountOf(value) !== undefined && !Array.isArray(value))
    return /^min|score/.test(word) ? floor : ceiling('budget-raised', () => Infinity);
  if (parents.some((parent) => /perfileignores$/.test(parent))) return exclusion;
  const isRule =
    (parents.includes('rules') && !parents.includes('options') && /^(eslint|biome|ty)$/.test(tool)) ||
    parents.includes('lints') ||
    (tool.endsWith('pyright') && word.startsWith('report'));
  if (isRule && !/^(recommended|priority|workspace)$/.test(word)) return level;
  const rule = BY_WORD.find(([pattern]) => pattern.test(word))?.[1];
  if (rule === strictSwitch && typeof value !== 'boolean' && word !== 'forbidonly')
    return word === 'test' ? inclusion(true) : undefined;
  return rule;
}
