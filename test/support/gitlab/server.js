// The fake GitLab's HTTP side: REST under /api/v4, signing in, and git.
import { buffer } from 'node:stream/consumers';
import { answerGit } from '../git-http.js';
import { faultIn, findRoute, typed } from './description.js';
import { found, LEVELS, Refusal } from './instance.js';
import { OAuth } from './oauth.js';
import { OPERATIONS } from './operations.js';

/** `scope` is `api`, `read_api` with `read_repository`, or `job` for a CI job's own. */
export const tokenOf = (login, scope = 'api') => `${scope}.${login}.for-tests`;

/** A Guest may not see these. */
const OF_THE_CODE = /\/(repository|merge_requests)\b/;
/** A job's token may also fetch. */
const FOR_JOBS = ['deploy', 'stopEnvironment', 'deleteEnvironment'];
const FOR_DEVELOPERS = ['setStatus', 'open', 'approve', 'unapprove', 'resolve', 'train', ...FOR_JOBS];

function callerOf(headers) {
  const [, scheme, secret = ''] = /^(\w+) (.*)/.exec(headers.authorization ?? '') ?? [];
  const token =
    headers['private-token'] ?? headers['job-token'] ?? (scheme === 'Basic' ? atob(secret).split(':')[1] : secret);
  const [scope, login] = token.split('.');
  return login in LEVELS ? { login, scope, isObserver: token.endsWith('observer') } : {};
}

export class Server {
  /** `{ operation, method, path, params, login, status }`. Git's have the operation `git`. */
  requests = [];
  /** Where a request, or our own answer, departs from description.js. */
  violations = [];
  faults = [];
  oauth = new OAuth(tokenOf);

  constructor(instance) {
    this.instance = instance;
  }

  async handle(request, response) {
    const raw = await buffer(request);
    const reply = await this.#answer(request, raw).catch((error) => {
      if (error instanceof Refusal) return error;
      this.violations.push(`the fake failed: ${error.stack}`);
      return { status: 500 };
    });
    if (reply.drop) return request.socket.destroy();
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(Buffer.isBuffer(reply.body) ? reply.body : JSON.stringify(reply.body));
  }

  async #answer({ method, url, headers }, raw) {
    const { instance } = this;
    const { origin, pathname, searchParams } = new URL(url, instance.url);
    const below = (address) =>
      `${origin}${pathname}`.startsWith(address) ? (origin + pathname).slice(address.length) : '';
    const [caller, gitPath, path] = [callerOf(headers), below(`${instance.web}.git`), below(`${instance.url}/api/v4`)];
    const signingIn = below(`${instance.url}/oauth`);
    if (signingIn) return this.oauth.answer(method, signingIn, searchParams, raw);
    const route = findRoute(method, path);
    const params = route && { ...typed(route, searchParams), ...(raw.length > 0 && JSON.parse(raw)) };
    const call = { operation: gitPath ? 'git' : route?.operation, method, path, params, login: caller.login };
    const perform = async () =>
      gitPath ? this.#git(caller, { method, headers, gitPath, searchParams }, raw) : this.#rest(route, call, caller);
    if (caller.isObserver) return perform();

    this.requests.push(call);
    const [fault] = this.faults.filter((candidate) => candidate.strikes(call));
    const attempt = () => perform().catch((error) => (error instanceof Refusal ? error : Promise.reject(error)));
    const reply = await (fault ? fault.around(attempt, call) : attempt());
    call.status = reply.status;
    return reply;
  }

  #rest(route, call, { login, scope }) {
    const { instance } = this;
    const { operation, method, path, params } = call;
    const departure = route ? faultIn(route.takes, params) : 'no such operation';
    // GitLab itself ignores a parameter that it does not know.
    const fault = !instance.settings.isLenient && departure;
    if (fault) this.violations.push(`${method} ${path}: ${fault}`);
    const { id, merge_request_iid: iid, ...parts } = found(route).parts;
    if (!login || (scope === 'job' && !FOR_JOBS.includes(operation))) throw new Refusal(401, '401 Unauthorized');
    if (id)
      found(LEVELS[login] && [instance.project.path_with_namespace, `${instance.project.id}`].includes(id), 'Project');
    const level = FOR_DEVELOPERS.includes(operation) ? 30 : OF_THE_CODE.test(path) ? 20 : 0;
    if (LEVELS[login] < level || (method !== 'GET' && scope === 'read_api')) throw new Refusal(403, '403 Forbidden');
    if (fault) throw new Refusal(400, fault);

    const result = OPERATIONS[operation](instance, {
      ...params,
      ...parts,
      login,
      request: iid && instance.request(iid),
    });
    const ourFault = faultIn(route.gives, result);
    if (ourFault) this.violations.push(`the answer to ${method} ${path}: ${ourFault}`);
    return {
      status: { POST: 201, DELETE: 204 }[method] ?? 200,
      ...(Array.isArray(result) ? this.#paged(result, call) : { body: result }),
    };
  }

  #paged(all, { path, params }) {
    const [size, page] = [Math.min(params.per_page ?? 20, 100), params.page ?? 1];
    const next = page * size < all.length ? page + 1 : '';
    const link = (to, rel) =>
      `<${this.instance.url}/api/v4${path}?${new URLSearchParams({ ...params, page: to })}>; rel="${rel}"`;
    const links = [...(next ? [link(next, 'next')] : []), link(1, 'first')].join(', ');
    return {
      body: all.slice((page - 1) * size, page * size),
      headers: { link: links, 'x-page': page, 'x-per-page': size, 'x-next-page': next, 'x-total': all.length },
    };
  }

  #git({ login, scope }, request, raw) {
    if (!login || !request.headers.authorization.startsWith('Basic '))
      throw new Refusal(401, 'HTTP Basic: Access denied', { 'www-authenticate': 'Basic realm="GitLab"' });
    const isPush = [request.gitPath.slice(1), request.searchParams.get('service')].includes('git-receive-pack');
    if (LEVELS[login] < (isPush ? 30 : 20) || (isPush && scope !== 'api'))
      throw new Refusal(403, 'You are not allowed');
    return answerGit(this.instance.bare, login, request, raw);
  }
}
