// The forges that a server answers, and its way into each of their repositories.

import type { RepositorySource } from '../../domain/job.ts';
import { CannotRun } from '../../util/errors.ts';
import { Api, type RetryPolicy } from './api.ts';
import type { Forge } from './forge.ts';
import { adapter as gitea } from './gitea/gitea.ts';
import { GitHubApp } from './github/app.ts';
import { adapter as github } from './github/github.ts';
import { NOBODY } from './shapes.ts';
import { type Site, sitesOf } from './site.ts';

export interface Writing {
  /** It may throw, to keep the write from being sent. */
  beforeWrite(): Promise<void>;
  /** Where the forge does not name the App, its reviews do. Without its login, it would not know them again. */
  keepLogin(login: string): Promise<void>;
  lastLogin(): Promise<string | undefined>;
}

export class ForgeRegistry {
  readonly app?: GitHubApp;
  private readonly sites: Site[];

  constructor(
    env: NodeJS.ProcessEnv,
    private readonly retryPolicy: RetryPolicy,
  ) {
    this.sites = sitesOf(env);
    const [id, key] = [env.COUNTERPROOF_APP_ID?.trim(), env.COUNTERPROOF_APP_PRIVATE_KEY?.trim()];
    if (!id !== !key)
      throw new CannotRun('a GitHub App needs both COUNTERPROOF_APP_ID and COUNTERPROOF_APP_PRIVATE_KEY');
    if (id && key) this.app = new GitHubApp(this.siteOf('github'), id, key, retryPolicy);
  }

  get hasCredentials(): boolean {
    return this.app !== undefined || this.sites.some(({ token }) => token);
  }

  siteOf(kind: RepositorySource['forge']): Site {
    const site = this.sites.find((one) => one.kind === kind);
    if (site) return site;
    throw new CannotRun(
      kind === 'gitea'
        ? 'no Gitea is named: set GITEA_URL and GITEA_TOKEN'
        : 'no GitHub is named: GITHUB_API_URL is the address of a Gitea',
    );
  }

  /** What its records are kept under. A name would not do, since another repository can come to have it. */
  keyOf({ forge, id, slug }: RepositorySource): string {
    const { host, pathname } = new URL(this.siteOf(forge).web);
    return `${host}${pathname.replace(/\/$/, '')}/${id ?? slug}`.toLowerCase();
  }

  forgeFor(source: RepositorySource, writing?: Writing): Forge {
    const app = source.forge === 'github' ? this.app : undefined;
    const site = { ...this.siteOf(source.forge), ...(app && { tokenVariable: "the App's installation token" }) };
    const api = new Api(site, source.slug, {
      ...this.retryPolicy,
      async prepare(isWrite) {
        // A review can outlast a token.
        if (app) site.token = await app.tokenFor(source);
        if (isWrite) await writing?.beforeWrite();
      },
    });
    const forge = { github, gitea }[source.forge](api);
    if (!app || !writing) return forge;
    return {
      ...forge,
      self: async () => (await app.login()) || (await writing.lastLogin()) || forge.self(),
      async postReview(pull, draft) {
        const review = await forge.postReview(pull, draft);
        if (await app.login()) return review;
        const told = review.author === NOBODY ? await forge.reviews(pull) : [review];
        const author = told.find(({ id }) => id === review.id)?.author ?? NOBODY;
        if (author !== NOBODY) await writing.keepLogin(author);
        return review;
      },
    };
  }
}
