import { request, token } from './api.ts';

/** Trades a link's code for the token. With a used link, whoever is signed in stays so. */
export async function redeemLink(): Promise<void> {
  const [, code] = /^#token=(.*)/.exec(location.hash) ?? [];
  if (code === undefined) return;
  location.replace('#/reviews');
  const session = await request<{ token: string }>('session', { code }, null).catch(() => undefined);
  if (session) token.set(session.token);
}
