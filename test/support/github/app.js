// A GitHub App that is installed on the fake's repository.
import { generateKeyPairSync, randomUUID, verify } from 'node:crypto';
import { found, Rejection } from './hub.js';

export const [APP_ID, INSTALLATION] = [4242, 77];

let pair;
export const appKeys = () => {
  pair ??= generateKeyPairSync('rsa', { modulusLength: 2048 });
  return pair;
};

/** Whether this is the App's own token. One that is badly made is refused. */
export function isAppItself(token) {
  const [header, claims, signature] = token.split('.');
  if (!signature) return false;
  const read = (part) => JSON.parse(Buffer.from(part, 'base64url'));
  const [{ iss, iat, exp }, now] = [read(claims), Date.now() / 1000];
  const isSigned = verify(
    'sha256',
    Buffer.from(`${header}.${claims}`),
    appKeys().publicKey,
    Buffer.from(signature, 'base64url'),
  );
  if (
    isSigned &&
    read(header).alg === 'RS256' &&
    `${iss}` === `${APP_ID}` &&
    iat <= now &&
    exp > now &&
    exp <= now + 600
  )
    return true;
  throw new Rejection(401, 'A JSON web token could not be decoded');
}

export const APP_ONLY = /^apps\/(?!list-repos-accessible)/;

export const APP = {
  'apps/get-authenticated': () => ({ id: APP_ID, slug: 'counterproof' }),
  'apps/list-installations': () => [{ id: INSTALLATION }],
  'apps/get-repo-installation': () => ({ id: INSTALLATION }),
  'apps/create-installation-access-token'(hub, { params }) {
    found(Number(params.installation_id) === INSTALLATION);
    const [token, expiresAt] = [`ghs_${randomUUID()}`, Date.now() + (hub.settings.tokenLifeMs ?? 3_600_000)];
    hub.grants.set(token, expiresAt);
    return { token, expires_at: new Date(expiresAt).toISOString() };
  },
  'apps/list-repos-accessible-to-installation': (hub) => ({ repositories: [hub.repository] }),
};
