import fs from 'node:fs/promises';
import { Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { etag } from 'hono/etag';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import { assetPath } from '../../util/assets.ts';
import { CannotRun } from '../../util/errors.ts';
import { refuseForeignWrites, requireLoopbackName, strictHeaders } from './access.ts';
import { changeRoutes } from './changes.ts';
import type { DashboardOptions, SignIn } from './options.ts';
import { bodyOf, refusal } from './requests.ts';
import { reviewRoutes } from './reviews.ts';
import { authenticate, operatorOnly, scopeOf, viewerOf } from './scope.ts';
import { signInRoutes } from './sign-in.ts';
import { taskRoutes } from './tasks.ts';
import { trendRoutes } from './trends.ts';

export interface Overview {
  repositories: string[];
  hasTasks: boolean;
  viewer?: ReturnType<typeof viewerOf>;
}

export interface WaysIn {
  signIn: 'link' | 'token';
  forges: SignIn['forges'];
  /** From which a browser that has the key derives the token. */
  run?: string;
}

const FILES = {
  '/': ['index.html', 'text/html'],
  '/assets/main.js': ['main.js', 'text/javascript'],
  '/assets/main.css': ['main.css', 'text/css'],
  '/assets/icon.svg': ['icon.svg', 'image/svg+xml'],
};
const CHALLENGE = { 'www-authenticate': 'Bearer' };
const MAX_BODY_BYTES = 256 * 1024;

const neverCached: MiddlewareHandler = (context, next) => {
  context.header('cache-control', 'no-store');
  return next();
};

/** The pages and their API, to be mounted at the root. It touches no other path. */
export function dashboard(options: DashboardOptions): Hono {
  const { token, local, signIn } = options;
  const app = new Hono();
  const smallBody = bodyLimit({
    maxSize: MAX_BODY_BYTES,
    // The rest of the body is never read, so the connection can carry no other request.
    onError: (context) => context.json({ error: 'The request is too large.' }, 413, { connection: 'close' }),
  });
  for (const path of ['/', '/assets/*', '/session/*', '/api/*'])
    app.use(path, strictHeaders, ...(local ? [requireLoopbackName] : []), refuseForeignWrites);
  app.use('/session/*', neverCached, smallBody);
  app.use('/api/*', neverCached, authenticate(options), smallBody);

  for (const [path, [name, type]] of Object.entries(FILES)) {
    const headers = { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-cache' };
    app.get(path, etag(), async (context) =>
      context.body(await fs.readFile(assetPath(`#dist/web/${name}`), 'utf8'), 200, headers),
    );
  }

  app.get('/session', (context) =>
    context.json({
      signIn: local ? 'link' : 'token',
      forges: signIn?.forges ?? [],
      run: local?.run?.id,
    } satisfies WaysIn),
  );
  if (signIn) app.route('/session', signInRoutes(signIn));
  app.post('/session', async (context) => {
    const { code } = await bodyOf(context, { code: z.string() });
    if (!local) throw refusal(401, 'A server takes no link: sign in with its token.');
    if (!local.redeem(code)) throw refusal(401, 'This link has been used, or is from an earlier run.');
    return context.json({ token, key: local.run?.key });
  });

  app.get('/api/overview', async (context) => {
    const repositories = (await scopeOf(context)).map(({ repository }) => repository);
    return context.json({ repositories, hasTasks: Boolean(local), viewer: viewerOf(context) } satisfies Overview);
  });
  app.route('/api/reviews', reviewRoutes(options)).route('/api/reviews', changeRoutes(options));
  app.route('/api', trendRoutes(options));
  if (local) app.use('/api/tasks/*', operatorOnly).route('/api/tasks', taskRoutes(local));
  app.all('/api/*', ({ req }) => {
    throw refusal(404, `The API has no ${req.method} ${req.path}.`);
  });

  return app.onError((error, context) => {
    if (error instanceof HTTPException)
      return context.json({ error: error.message }, error.status, error.status === 401 ? CHALLENGE : {});
    if (error instanceof CannotRun) return context.json({ error: error.message }, 409);
    (options.onError ?? console.error)(error);
    return context.json({ error: 'Something went wrong. The cause is in the log of the server.' }, 500);
  });
}
