import { setTimeout as sleep } from 'node:timers/promises';
import type * as z from 'zod';
import { CannotRun, messageOf } from '../../util/errors.ts';
import { count, oneLine } from '../../util/text.ts';
import { exchange, type ForgeReply } from './exchange.ts';
import { Forbidden, Unsure } from './forge.ts';
import { describe, limitedFor, linkedQuery, refusalOf } from './replies.ts';
import type { Site } from './site.ts';

export interface RetryPolicy {
  /** Told of each wait for a rate limit. */
  notice?: (text: string) => void;
  wait?: (milliseconds: number) => Promise<unknown>;
  /** For one request. */
  timeoutMs?: number;
  /** Runs before each try of a request. It may renew the site's token. */
  prepare?: (isWrite: boolean) => Promise<void>;
}

const TIMEOUT_MS = 60_000;
const PAUSES_MS = [250, 1000, 3000];
const MAX_WAIT_MS = 300_000;
const MAX_LIMITS = 5;
const MAX_PAGES = 200;

/** `read` and `set` have the same effect however often they are sent. `add` has not. */
type Effect = 'read' | 'set' | 'add';

/** A forge's API. A path that does not begin with `/` is within the repository. */
export class Api {
  readonly site: Site;
  readonly repository: string;
  private readonly retryPolicy: RetryPolicy;
  private readonly host: string;

  constructor(site: Site, repository: string, retryPolicy: RetryPolicy) {
    this.site = site;
    this.repository = repository;
    this.retryPolicy = retryPolicy;
    this.host = new URL(site.api).host;
  }

  async get<T>(path: string, shape: z.ZodType<T>): Promise<T> {
    return this.parse(await this.send('read', 'GET', this.urlOf(path)), shape, path);
  }

  /** Every page. `shape` finds the items in one. */
  async list<T extends { id?: number | string }>(path: string, shape: z.ZodType<T[]>, filter = {}): Promise<T[]> {
    const [sizeName, size] = this.site.pageSize;
    const queryOf = (page: number) => `${new URLSearchParams({ ...filter, [sizeName]: `${size}`, page: `${page}` })}`;
    const items = new Map<unknown, T>();
    for (let page = 1, query = queryOf(page); page <= MAX_PAGES; page++) {
      const reply = await this.send('read', 'GET', `${this.urlOf(path)}?${query}`);
      const [found, before] = [this.parse(reply, shape, path), items.size];
      for (const item of found) items.set(item.id ?? JSON.stringify(item), item);
      // Gitea sends no `Link` with most lists, and ignores the page with some.
      const total = Number(reply.headers['x-total-count']);
      const seemsCut = !reply.headers.link && items.size > before && (items.size < total || found.length >= size);
      const hasNext = seemsCut || Boolean(reply.headers['x-next-page']);
      const next = linkedQuery(reply) ?? (hasNext ? queryOf(page + 1) : undefined);
      if (!next) return [...items.values()];
      query = next;
    }
    throw new CannotRun(`${this.host} lists more than ${MAX_PAGES} pages at ${path}, which is too many to read`);
  }

  /** A write that is safe to repeat. */
  async set(method: 'PUT' | 'PATCH' | 'POST' | 'DELETE', path: string, body?: object): Promise<void> {
    await this.send('set', method, this.urlOf(path), body);
  }

  /** A write that is sent once. */
  async add<T>(path: string, body: object, shape: z.ZodType<T>): Promise<T> {
    return this.parse(await this.send('add', 'POST', this.urlOf(path), body), shape, path, Unsure);
  }

  /** Nothing, where the answer is not of that shape, as a refusal is not. */
  async graphql<T>(query: string, variables: object, shape: z.ZodType<T>): Promise<T | undefined> {
    const { body } = await this.send('set', 'POST', this.site.graphql ?? '', { query, variables });
    return shape.safeParse((body as { data?: unknown } | undefined)?.data).data;
  }

  /** Between two looks at what the forge has yet to make. */
  async pause(milliseconds: number): Promise<void> {
    await (this.retryPolicy.wait ?? sleep)(milliseconds);
  }

  private urlOf(path: string): string {
    return this.site.api + (path.startsWith('/') ? path : `${this.site.apiPathOf(this.repository)}/${path}`);
  }

  private parse<T>({ body }: ForgeReply, shape: z.ZodType<T>, path: string, Failure = CannotRun): T {
    const { data, error } = shape.safeParse(body);
    if (!error) return data;
    const field = error.issues[0]?.path.join('.');
    const fault = field ? `its ${field} is missing or malformed` : `is ${this.site.api} the address of an API?`;
    throw new Failure(`${this.host} gave an answer for ${path} that cannot be read: ${fault}`);
  }

  private async send(effect: Effect, method: string, url: string, body?: object): Promise<ForgeReply> {
    const { site, host } = this;
    const { notice, wait = sleep, timeoutMs = TIMEOUT_MS, prepare } = this.retryPolicy;
    const what = `${method} ${new URL(url).pathname}`;
    const pauses = effect === 'add' ? [] : [...PAUSES_MS];
    for (let limits = 0, waited = 0; ; ) {
      await prepare?.(effect !== 'read');
      if (effect !== 'read' && !site.token)
        throw new Forbidden(`writing to ${host} needs a token: set ${site.tokenVariable}`);
      const reply = await exchange(site, method, url, body, timeoutMs).catch((error) =>
        oneLine(messageOf(error) || `${error.code}`),
      );
      if (typeof reply === 'string' || reply.status === 408 || (reply.status >= 500 && reply.status !== 501)) {
        const pause = pauses.shift();
        const failure = `${what} failed at ${host}: ${typeof reply === 'string' ? reply : describe(reply, site)}`;
        if (pause === undefined) throw new (effect === 'read' ? CannotRun : Unsure)(failure, { cause: reply });
        await wait(pause);
        continue;
      }
      if (reply.status < 300) return reply;
      const limit = limitedFor(reply, Date.now());
      if (limit === undefined) throw refusalOf(reply, site, what);
      const seconds = count(Math.ceil(limit / 1000), 'second');
      waited += limit;
      if (waited > MAX_WAIT_MS || ++limits > MAX_LIMITS) {
        const remedy = site.token ? '' : `, or set ${site.tokenVariable}`;
        throw new CannotRun(`the rate limit of ${host} is used up: run this again in ${seconds}${remedy}`);
      }
      notice?.(`Waiting ${seconds} for the rate limit of ${host}.`);
      await wait(limit);
    }
  }
}
