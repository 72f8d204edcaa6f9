// A URL or a remote can pick among the forges that the environment names, and never add one.
import { CannotRun } from '../../util/errors.ts';
import { clip, oneLine } from '../../util/text.ts';
import { type Site, sitesOf } from './site.ts';

export interface ForgeHints {
  env: NodeJS.ProcessEnv;
  /** `12`, `#12` or a pull request's URL. */
  target?: string;
  /** The address of `origin`. */
  remoteUrl?: string;
}

interface ForgePlace {
  /** A remote that is a folder has none. */
  hostname?: string;
  repository?: string;
}

const NAME_THE_HOST = 'Set GITHUB_SERVER_URL for GitHub Enterprise, or GITEA_URL for Gitea and Forgejo';

export function locate({ env, target, remoteUrl }: ForgeHints): { site: Site; repository: string; number?: number } {
  const asked = target === undefined ? {} : parseTarget(target.trim());
  const remote = parseRemote(remoteUrl?.trim() ?? '');
  const named = namedRepository(env);
  const sites = sitesOf(env);
  const hostname = asked.hostname ?? remote.hostname;
  const site = sites.find((candidate) => hostname && serves(candidate, hostname)) ?? sites[0];
  const isKnown = (name: string) =>
    serves(site, name) || (site.isWebGuessed && (name === 'github.com' || name === remote.hostname));
  const elsewhere = (what: string, name: string) =>
    `${what} is on ${oneLine(name)}, but the forge in use is ${new URL(site.web).host}. ${NAME_THE_HOST}`;

  if (asked.hostname && !isKnown(asked.hostname)) throw new CannotRun(elsewhere('that pull request', asked.hostname));
  if (!named && remote.hostname && !isKnown(remote.hostname)) {
    throw new CannotRun(`${elsewhere('origin', remote.hostname)}, or GITHUB_REPOSITORY if that host is an alias`);
  }
  // A folder's name is only a guess at the repository's.
  const configured = named ?? (remote.hostname || !asked.repository ? remote.repository : undefined);
  const repository = configured ?? asked.repository;
  if (!repository) {
    throw new CannotRun('no origin remote tells which repository this is: set GITHUB_REPOSITORY to OWNER/NAME');
  }
  if (asked.repository && asked.repository.toLowerCase() !== repository.toLowerCase()) {
    throw new CannotRun(
      `that pull request is in ${asked.repository}, but ${named ? 'GITHUB_REPOSITORY' : 'origin'} names ${repository}. ` +
        `Run this in a clone of ${asked.repository}`,
    );
  }
  if (!named && !asked.repository && !remote.hostname && !isPrivateSite(site)) {
    throw new CannotRun('origin is a folder, not a forge: set GITHUB_REPOSITORY to OWNER/NAME');
  }
  return { site, repository, number: asked.number };
}

const isPrivateSite = (site: Site) => !serves(site, 'github.com');

function serves({ api, web }: Site, hostname: string): boolean {
  const bare = (name: string) => name.replace(/^(www|ssh)\./, '');
  return [api, web].some((address) => bare(new URL(address).hostname) === bare(hostname));
}

const asRepository = (text: string | undefined) =>
  text && /^[\w.-]+\/[\w.-]+$/.test(text) && !/(^|\/)\.\.?(\/|$)/.test(text) ? text : undefined;

function namedRepository(env: NodeJS.ProcessEnv): string | undefined {
  const name = env.GITHUB_REPOSITORY?.trim() || undefined;
  if (name && !asRepository(name)) throw new CannotRun('GITHUB_REPOSITORY must have the form OWNER/NAME');
  return name;
}

function parseTarget(target: string): ForgePlace & { number?: number } {
  const digits = target.match(/^#?([1-9]\d{0,9})$/)?.[1];
  if (digits) return { number: Number(digits) };
  const url = /^https?:/i.test(target) && URL.canParse(target) ? new URL(target) : undefined;
  const [, path, number] = url?.pathname.match(/\/([^/]+\/[^/]+)\/pulls?\/([1-9]\d{0,9})(?:[/.]|$)/) ?? [];
  const repository = asRepository(path);
  if (url && repository) return { hostname: url.hostname, repository, number: Number(number) };
  const shown = clip(oneLine(target.replace(/\/\/.*@/s, '//')), 100);
  throw new CannotRun(`"${shown}" is neither the number nor the URL of a pull request`);
}

function parseRemote(remote: string): ForgePlace {
  const url = remote.includes('://') && URL.canParse(remote) ? new URL(remote) : undefined;
  const scp = remote.includes('://') ? null : remote.match(/^(?:[^/]*@)?([^/:@]{2,}):(.*)$/);
  const path = (url?.pathname ?? scp?.[2] ?? remote).replace(/(\.git)?\/*$/, '');
  return {
    hostname: (url?.hostname ?? scp?.[1])?.toLowerCase() || undefined,
    repository: asRepository(path.split('/').slice(-2).join('/')),
  };
}
