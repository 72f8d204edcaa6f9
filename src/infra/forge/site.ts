// Only the environment says where a token may go.
import { CannotRun } from '../../util/errors.ts';
import type { Forge } from './forge.ts';

export interface Site {
  kind: Forge['kind'];
  /** These three end without a slash. */
  api: string;
  graphql: string;
  web: string;
  /** The API is behind a gateway or a tunnel, so its address does not tell where the pages are. */
  isWebGuessed: boolean;
  token?: string;
  /** The variable that holds the token, or should. */
  tokenVariable: string;
}

const GITEA_API = /\/api\/v1$/;
const ENTERPRISE_API = /\/api\/v3$/;
const HOSTED_BY_GITHUB = /^(https:\/\/)(?:api\.|www\.)?(github\.com|[\w-]+\.ghe\.com)$/;

export const isLoopback = (url: string): boolean => /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);

/** The forges that the environment names, the preferred one first. With none named, it is github.com. */
export function sitesOf(env: NodeJS.ProcessEnv): [Site, ...Site[]] {
  const [api, web] = [addressIn(env, 'GITHUB_API_URL'), addressIn(env, 'GITHUB_SERVER_URL')];
  const giteaRoot = addressIn(env, 'GITEA_URL')?.replace(GITEA_API, '');
  const site =
    api && GITEA_API.test(api)
      ? gitea(api, web, tokenIn(env, 'GITEA_TOKEN', 'GITHUB_TOKEN'))
      : github(env, api ?? apiBeside(web ?? 'https://github.com'), web);
  if (!giteaRoot || (site.kind === 'gitea' && site.api === `${giteaRoot}/api/v1`)) return [site];
  return [gitea(`${giteaRoot}/api/v1`, giteaRoot, tokenIn(env, 'GITEA_TOKEN')), site];
}

type Token = Pick<Site, 'token' | 'tokenVariable'>;

function gitea(api: string, web: string | undefined, token: Token): Site {
  return { kind: 'gitea', api, graphql: '', web: web ?? api.replace(GITEA_API, ''), isWebGuessed: false, ...token };
}

function github(env: NodeJS.ProcessEnv, api: string, web: string | undefined): Site {
  const beside = api.replace(ENTERPRISE_API, '').replace(HOSTED_BY_GITHUB, '$1$2');
  return {
    kind: 'github',
    api,
    graphql: addressIn(env, 'GITHUB_GRAPHQL_URL') ?? `${api.replace(ENTERPRISE_API, '/api')}/graphql`,
    web: web ?? beside,
    isWebGuessed: !web && (beside === api || isLoopback(api)),
    ...tokenIn(env, 'GITHUB_TOKEN', 'GH_TOKEN'),
  };
}

const apiBeside = (web: string) =>
  HOSTED_BY_GITHUB.test(web) ? web.replace(HOSTED_BY_GITHUB, '$1api.$2') : `${web}/api/v3`;

function addressIn(env: NodeJS.ProcessEnv, variable: string): string | undefined {
  const address = env[variable]?.trim();
  if (!address) return undefined;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new CannotRun(`${variable} must be an http or https URL with no password in it`);
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

function tokenIn(env: NodeJS.ProcessEnv, ...variables: [string, ...string[]]): Token {
  const tokenVariable = variables.find((variable) => env[variable]?.trim()) ?? variables[0];
  const token = env[tokenVariable]?.trim() || undefined;
  if (token && /[^!-~]/.test(token)) throw new CannotRun(`${tokenVariable} holds a character that no token has`);
  return { token, tokenVariable };
}
