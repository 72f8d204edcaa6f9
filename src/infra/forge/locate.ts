// A URL or a remote can pick among the forges that the environment names, and never add one.
import { CannotRun } from '../../util/errors.ts';
import { clip, oneLine } from '../../util/text.ts';
import { ADAPTERS, sitesIn } from './adapters.ts';
import { parseRemote } from './remote.ts';
import type { Site } from './site.ts';

export interface ForgeHints {
  env: NodeJS.ProcessEnv;
  /** `12`, `#12`, `!12` or a pull request's URL. */
  target?: string;
  /** The address of `origin`. */
  remoteUrl?: string;
}

const NAME_THE_HOST = `Set ${ADAPTERS.map(({ hints }) => hints.host).join(', or ')}`;

export function locate({ env, target, remoteUrl }: ForgeHints): { site: Site; repository: string; number?: number } {
  const text = target?.trim();
  const page = text && /^https?:/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  const origin = parseRemote(remoteUrl?.trim() ?? '');
  const site = siteFor(env, page?.hostname ?? origin.hostname);
  const { repositoryVariable: variable, repositoryForm: form, publicHost } = site;
  const asked = text === undefined ? {} : parseTarget(site, text, page);
  const remote = { hostname: origin.hostname, repository: site.repositoryAt(origin.path) };
  const given = env[variable]?.trim() || undefined;
  if (given && site.repositoryAt(given) !== given) throw new CannotRun(`${variable} must have the form ${form}`);
  // A repository's number cannot be compared with the name in a URL.
  const named = asked.repository && /^\d+$/.test(given ?? '') ? undefined : given;
  const isKnown = (name: string) =>
    serves(site, name) || (site.isWebGuessed && (name === publicHost || name === remote.hostname));
  const elsewhere = (what: string, name: string) =>
    `${what} is on ${oneLine(name)}, but the forge in use is ${new URL(site.web).host}. ${NAME_THE_HOST}`;

  // One machine may serve two instances. A remote's port tells nothing, since it may be that of SSH.
  const isKnownPort = site.isWebGuessed || [site.api, site.web].some((address) => new URL(address).port === page?.port);
  if (page && !(isKnown(page.hostname) && isKnownPort)) throw new CannotRun(elsewhere('that pull request', page.host));
  if (!named && remote.hostname && !isKnown(remote.hostname)) {
    throw new CannotRun(`${elsewhere('origin', remote.hostname)}, or ${variable} if that host is an alias`);
  }
  // A folder's name is only a guess at the repository's.
  const configured = named ?? (remote.hostname || !asked.repository ? remote.repository : undefined);
  const repository = configured ?? asked.repository;
  if (!repository) {
    throw new CannotRun(`no origin remote tells which repository this is: set ${variable} to ${form}`);
  }
  if (asked.repository && asked.repository.toLowerCase() !== repository.toLowerCase()) {
    throw new CannotRun(
      `that pull request is in ${asked.repository}, but ${named ? variable : 'origin'} names ${repository}. ` +
        `Run this in a clone of ${asked.repository}`,
    );
  }
  if (!named && !asked.repository && !remote.hostname && publicHost && serves(site, publicHost)) {
    throw new CannotRun(`origin is a folder, not a forge: set ${variable} to ${form}`);
  }
  return { site, repository, number: asked.number };
}

/** The one on that host. Failing that, the one whose repository is named, or else the preferred one. */
function siteFor(env: NodeJS.ProcessEnv, hostname?: string): Site {
  const sites = sitesIn(env);
  const isNamed = ({ repositoryVariable }: Site) => Boolean(env[repositoryVariable]?.trim());
  // A remote may be a mirror of the repository that is named.
  const isPossible = (site: Site) =>
    !site.isAssumed || (hostname ? serves(site, hostname) && (isNamed(site) || !sites.some(isNamed)) : isNamed(site));
  const possible = sites.filter(isPossible);
  return (
    possible.find((site) => hostname && serves(site, hostname)) ?? possible.find(isNamed) ?? possible[0] ?? sites[0]
  );
}

function serves({ api, web }: Site, hostname: string): boolean {
  const bare = (name: string) => name.replace(/^(www|ssh|altssh)\./, '');
  return [api, web].some((address) => bare(new URL(address).hostname) === bare(hostname));
}

function parseTarget(site: Site, target: string, page?: URL): { repository?: string; number?: number } {
  const digits = target.match(/^[#!]?([1-9]\d{0,9})$/)?.[1];
  if (digits) return { number: Number(digits) };
  const pull = page && site.pullAt(page.pathname);
  if (pull?.repository) return pull;
  const shown = clip(oneLine(target.replace(/\/\/.*@/s, '//')), 100);
  throw new CannotRun(`"${shown}" is neither the number nor the URL of a pull request`);
}
