// What the head's lock files say of a package. All of it is the change's word.
import { posix } from 'node:path';
import type { Ecosystem, PackageRelease } from '../../infra/registry/package.ts';
import { type Locked, lockedPackages } from '../evidence/locks/packages.ts';

export interface LockedRelease extends PackageRelease {
  lock: string;
  /** The name that the project imports it by, which an alias makes another than its own. */
  usedAs: string;
  /** `git` and `local` are no release of any registry. `implied`: the format leaves the registry unsaid. */
  source: 'git' | 'local' | 'implied' | 'listed';
}

const REQUIREMENTS = /(^|\/)([^/]*(requirements|constraints)[^/]*|requirements\/[^/]+)\.(txt|lock)$/i;
const LOCK_NAMES: [Ecosystem, RegExp][] = [
  ['npm', /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lock)$/],
  ['pypi', /(^|\/)(uv|poetry|pdm|Pipfile)\.lock$/],
  ['pypi', REQUIREMENTS],
  ['go', /(^|\/)go\.mod$/],
  ['cargo', /(^|\/)Cargo\.lock$/],
];
/** The checksums that a download can be held to. Yarn 2's are of a file that it makes itself. */
const CHECKSUMS: Record<Ecosystem, RegExp> = {
  npm: /\bsha(?:1|256|384|512)-[\w+/=]+/g,
  pypi: /\b[0-9a-f]{64}\b/g,
  go: /\bh1:[\w+/=]+/g,
  cargo: /\b[0-9a-f]{64}\b/g,
};
const GIT_SOURCE = /^git($|[+:@])|\b(github|gitlab|bitbucket):|\.git(#|$)|#commit=|codeload\./;
const LOCAL_SOURCE = /(^|@)(file|link|portal|workspace):|^(\.|directory$)/;

export const ecosystemOfLock = (path: string): Ecosystem | undefined =>
  LOCK_NAMES.find(([, names]) => names.test(path))?.[0];

export async function releasesIn(lock: string, read: (path: string) => Promise<string>): Promise<LockedRelease[]> {
  const [ecosystem, text] = [ecosystemOfLock(lock), await read(lock)];
  if (!ecosystem) return [];
  const isRequirements = REQUIREMENTS.test(lock);
  const packages =
    ecosystem === 'go'
      ? goModules(text, await read(posix.join(posix.dirname(lock), 'go.sum')))
      : isRequirements
        ? pinnedRequirements(text)
        : lockedPackages(lock, text);
  return (packages ?? []).map(({ name, aliasOf, version, sources, checksums }) => {
    const [, realName, realVersion] =
      [version, ...sources].map((one) => /^npm:(.+)@(.+)/.exec(one) ?? /^(.+)@npm:(\d.*)/.exec(one)).find(Boolean) ??
      [];
    const tarballOf = sources.map((one) => /\/((?:@[^/]+\/)?[^/]+)\/-\//.exec(one)?.[1]).find(Boolean);
    const says = (pattern: RegExp) => [version, ...sources].some((one) => pattern.test(one));
    const isImplied = realName !== undefined || isRequirements;
    return {
      ...{ ecosystem, lock, usedAs: name },
      name: realName ?? aliasOf ?? (lock.endsWith('yarn.lock') && tarballOf ? tarballOf : name),
      version: (realVersion ?? version).replace(/^=+/, ''),
      checksums: checksums.join(' ').match(CHECKSUMS[ecosystem]) ?? [],
      addresses: sources.flatMap((one) => one.match(/https?:\/\/\S+/) ?? []),
      source: says(GIT_SOURCE) ? 'git' : says(LOCAL_SOURCE) ? 'local' : isImplied ? 'implied' : 'listed',
    };
  });
}

function pinnedRequirements(text: string): Locked[] {
  const lines = text
    .replace(/\\\n/g, ' ')
    .split('\n')
    .map((line) => line.replace(/(^|\s)#.*/, '').trim());
  const index = lines.flatMap((line) => /^(?:-i|--index-url)[\s=]*(\S+)/.exec(line)?.[1] ?? []).slice(-1);
  return lines.flatMap((line) => {
    const [, name, version = '', address] =
      /^(\w[\w.-]*)\s*(?:\[[^\]]*\]\s*)?(?:===?\s*([\w.+!-]+)(?=[\s;]|$)|@\s*(\S+))/.exec(line) ?? [];
    const checksums = line.match(/(?<=--hash[= ]sha256:)\w+/g) ?? [];
    return name ? { name, version, sources: address ? [address] : index, checksums } : [];
  });
}

/** go.sum also lists versions that lost, so go.mod says which one is built. */
function goModules(manifest: string, sums: string): Locked[] {
  const directives: string[][] = [];
  let block: string[] = [];
  for (const line of manifest.split('\n')) {
    const words = line.replace(/\/\/.*/, '').match(/[()]|[^\s"()]+/g) ?? [];
    if (words.at(-1) === '(' || words[0] === ')') block = words.slice(0, -1);
    else directives.push([...block, ...words]);
  }
  const listed = new Map(sums.split('\n').map((line) => [line.slice(0, line.lastIndexOf(' h1:')), line]));
  const replacements = directives.filter(([verb]) => verb === 'replace');
  return directives
    .filter(([verb]) => verb === 'require')
    .map(([, name = '', required = '']) => {
      const replacing = (at: string) => replacements.find((words) => words[1] === name && words[2] === at);
      const words = replacing(required) ?? replacing('=>');
      const [module = '', version] = words ? words.slice(words.indexOf('=>') + 1) : [name, required];
      if (!version) return { name, version: required, sources: [`file:${module}`], checksums: [] };
      return { name, aliasOf: module, version, sources: [], checksums: [listed.get(`${module} ${version}`) ?? ''] };
    });
}
