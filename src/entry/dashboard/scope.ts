// The one way from a request to the records. Routes are handed no store, so they see only what this gives them.
import type { Context, MiddlewareHandler } from 'hono';
import type { Mark } from '../../domain/mark.ts';
import type { Permission } from '../../infra/forge/forge.ts';
import type { Store } from '../../infra/store/store.ts';
import { type Marking, newMark } from '../../learn/cases/marking.ts';
import { mayWrite } from '../../pulls/read/commands.ts';
import { bearerOf, isSameSecret } from './access.ts';
import type { DashboardOptions, Viewer } from './options.ts';
import { refusal } from './requests.ts';

export interface ScopedRepository {
  repository: string;
  store: Store;
  mayMark: boolean;
}

interface RequestAccess extends Pick<DashboardOptions, 'repositories' | 'storeOf'> {
  viewer: Viewer;
  isChecked?: boolean;
}

const accesses = new WeakMap<Context, RequestAccess>();

function accessOf(context: Context): RequestAccess {
  const access = accesses.get(context);
  if (!access) throw new Error(`${context.req.path} is outside the API, so nobody is known to be asking`);
  return access;
}

const isWrite = ({ req }: Context) => req.method !== 'GET' && req.method !== 'HEAD';

/** Finds out who is asking. The answer of a route that never asked what they may see is withheld. */
export function authenticate(options: DashboardOptions): MiddlewareHandler {
  const { token, user, local, signIn, repositories, storeOf } = options;
  const operator: Viewer = {
    name: user,
    isOperator: true,
    permissionOn: async (): Promise<Permission> => 'admin',
    mark: (_, marking) => local?.mark(marking) ?? newMark(marking, user),
  };
  return async (context, next) => {
    const given = bearerOf(context);
    const viewer = isSameSecret(given, token) ? operator : await signIn?.viewerOf(given);
    if (!viewer) throw refusal(401, 'The token is missing or wrong.');
    const access: RequestAccess = { viewer, repositories, storeOf };
    accesses.set(context, access);
    await next();
    if (!access.isChecked && context.res.status < 400)
      throw new Error(`${context.req.method} ${context.req.path} answered without checking who may see it`);
  };
}

export const viewerOf = (context: Context): Pick<Viewer, 'name' | 'isOperator'> => {
  const { name, isOperator } = accessOf(context).viewer;
  return { name, isOperator };
};

/** For what belongs to no repository of a forge, such as tasks. */
export const operatorOnly: MiddlewareHandler = (context, next) => {
  const access = accessOf(context);
  if (!access.viewer.isOperator) throw refusal(403, 'Only the operator may do this.');
  access.isChecked = true;
  return next();
};

/** One that the viewer may not read is answered for like one that does not exist. */
async function readableIn(context: Context): Promise<ScopedRepository[]> {
  const access = accessOf(context);
  const named = context.req.query('repository');
  const names = (await access.repositories()).filter((name) => !named || name === named);
  const permissions = await Promise.all(names.map((name) => access.viewer.permissionOn(name)));
  const readable = names.flatMap((repository, index) =>
    permissions[index] === 'none'
      ? []
      : { repository, store: access.storeOf(repository), mayMark: mayWrite(permissions[index]) },
  );
  if (named && readable.length === 0) throw refusal(404, `There are no records of a repository "${named}".`);
  access.isChecked = true;
  return readable;
}

/** A write rests on what the forge says now, and not on what it said lately. */
const mayWriteNow = async (context: Context, repository: string) =>
  mayWrite(await accessOf(context).viewer.permissionOn(repository, { isFresh: true }));

/**
 * The repository that `?repository=` names, or else all, as far as the viewer may read them. A request that writes
 * gets only those where they may write.
 */
export async function scopeOf(context: Context): Promise<ScopedRepository[]> {
  const readable = await readableIn(context);
  if (!isWrite(context)) return readable;
  const allowed = await Promise.all(readable.map(({ repository }) => mayWriteNow(context, repository)));
  return readable.filter((_, index) => allowed[index]);
}

/** The first record that `find` gives in the scope. A request that writes is refused where the viewer may only read. */
export async function findInScope<Found>(
  context: Context,
  find: (store: Store) => Promise<Found | undefined>,
): Promise<(ScopedRepository & { found: Found }) | undefined> {
  for (const scoped of await readableIn(context)) {
    const found = await find(scoped.store);
    if (found === undefined) continue;
    if (isWrite(context) && !(await mayWriteNow(context, scoped.repository)))
      throw refusal(403, `This needs write permission on ${scoped.repository}.`);
    return { ...scoped, found };
  }
  return undefined;
}

/** The viewer's mark, or a refusal where a comment of theirs would get one. */
export const markAsViewer = (context: Context, repository: string, marking: Marking): Promise<Mark> =>
  accessOf(context).viewer.mark(repository, marking);
