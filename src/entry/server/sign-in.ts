// People who signed in with their forge. What each may see is asked of the forge, with their own token.
import pLimit from 'p-limit';
import { type Permission, Unauthorized } from '../../infra/forge/forge.ts';
import type { Grant, OAuthClient } from '../../infra/forge/oauth.ts';
import type { KnownRepository } from '../../infra/store/server/server.ts';
import { CannotRun } from '../../util/errors.ts';
import { ExpiringCache } from '../../util/expiring.ts';
import { newSecret } from '../dashboard/access.ts';
import type { SignIn, Viewer } from '../dashboard/options.ts';
import { refusal } from '../dashboard/requests.ts';
import type { ServerContext } from './context.ts';
import { markOnServer } from './marking.ts';

const SESSION_MS = 7 * 86_400_000;
const REFRESH_EARLY_MS = 60_000;
const MIN_PERMISSION_MS = 60_000;
/** Each repository costs a request, and GitHub allows a person 5,000 an hour. */
const PERMISSION_MS_PER_REPOSITORY = 1000;
const MAX_REQUESTS_AT_ONCE = 8;

interface ForgeSession {
  forge: string;
  login: string;
  grant: Grant;
}

export class ForgeSessions implements SignIn {
  readonly forges: SignIn['forges'];
  private readonly permissions = new ExpiringCache<Permission>();
  /** Requests that come at once share one, since a refresh token works only once. */
  private readonly loading = new Map<string, Promise<ForgeSession | undefined>>();

  constructor(
    private readonly context: ServerContext,
    private readonly clients: OAuthClient[],
    /** By the names that the dashboard shows. */
    private readonly repositories: () => ReadonlyMap<string, KnownRepository>,
  ) {
    this.forges = clients.map(({ kind, name }) => ({ kind, name }));
  }

  begin(forge: string) {
    const [state, verifier] = [newSecret(), newSecret() + newSecret()];
    return { url: this.clientOf(forge).authorizeUrl(state, verifier), state, verifier };
  }

  async finish(forge: string, code: string, verifier: string): Promise<string> {
    const { store, log } = this.context;
    const client = this.clientOf(forge);
    try {
      const grant = await client.redeem(code, verifier);
      const session: ForgeSession = { forge, grant, login: await client.loginOf(grant) };
      log.info('signed in', { forge, login: session.login });
      return await store.sessions.add(session, new Date(Date.now() + SESSION_MS).toISOString());
    } catch (error) {
      throw error instanceof Unauthorized ? refusal(401, error.message) : this.unanswered(client, error);
    }
  }

  end(token: string): Promise<void> {
    return this.context.store.sessions.drop(token);
  }

  async viewerOf(token: string): Promise<Viewer | undefined> {
    const loading = this.loading.get(token) ?? this.load(token).finally(() => this.loading.delete(token));
    this.loading.set(token, loading);
    const session = await loading;
    if (!session) return undefined;
    const { forge, login, grant } = session;
    const [client, limit] = [this.clientOf(forge), pLimit(MAX_REQUESTS_AT_ONCE)];
    const ask = <T>(request: () => Promise<T>) => limit(request).catch((error) => this.onFailure(token, client, error));

    const permissionOn: Viewer['permissionOn'] = async (name, { isFresh } = { isFresh: false }) => {
      const { key, source } = this.repositories().get(name) ?? {};
      // The key holds the host, which may have been another when the records were made.
      if (source?.forge !== forge || this.context.forges.keyOf(source) !== key) return 'none';
      const lifeMs = Math.max(MIN_PERMISSION_MS, this.repositories().size * PERMISSION_MS_PER_REPOSITORY);
      const recent = isFresh ? undefined : this.permissions.get(`${token} ${key}`);
      const request = () => client.permissionOn(grant, source);
      return recent ?? this.permissions.set(`${token} ${key}`, ask(request), lifeMs);
    };
    return {
      ...{ name: login, isOperator: false, permissionOn },
      mark: async (name, marking) => {
        // Someone who has been renamed since signing in is still the author of their pull requests.
        const signer = { login: await ask(() => client.loginOf(grant)), permission: await permissionOn(name) };
        return markOnServer(this.context, this.repositories().get(name), marking, signer);
      },
    };
  }

  private async load(token: string): Promise<ForgeSession | undefined> {
    const { sessions } = this.context.store;
    const session = await sessions.get<ForgeSession>(token);
    const client = this.clients.find(({ kind }) => kind === session?.forge);
    if (!session || !client) return undefined;
    if ((session.grant.expiresAt ?? Infinity) - Date.now() > REFRESH_EARLY_MS) return session;
    const grant = await client.refresh(session.grant).catch((error) => this.onFailure(token, client, error));
    await sessions.update(token, { ...session, grant });
    return { ...session, grant };
  }

  private clientOf(forge: string): OAuthClient {
    const client = this.clients.find(({ kind }) => kind === forge);
    if (!client) throw refusal(404, `This server signs nobody in with "${forge}".`);
    return client;
  }

  /** Only the forge's own refusal ends a session. */
  private async onFailure(token: string, client: OAuthClient, error: unknown): Promise<never> {
    if (!(error instanceof Unauthorized)) throw this.unanswered(client, error);
    await this.end(token);
    throw refusal(401, `${client.name} has ended this session. Sign in again.`);
  }

  /** The cause stays in the log, since it may name a repository that the person may not see. */
  private unanswered({ name }: OAuthClient, error: unknown): unknown {
    if (!(error instanceof CannotRun)) return error;
    this.context.log.error('cannot ask the forge about a person', error);
    return refusal(502, `${name} did not say what you may see. Try again later. The cause is in the server's log.`);
  }
}
