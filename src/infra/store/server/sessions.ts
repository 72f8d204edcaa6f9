// Who is signed in. Only the browser has a session's token: a row is found by its hash and encrypted under it, so a
// copy of the database signs nobody in and holds no usable token of a forge.
import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import type { Kysely } from 'kysely';
import type { Tables } from '../tables.ts';

const CIPHER = 'aes-256-gcm';

const derive = (token: string, purpose: 'id' | 'key') => createHmac('sha256', token).update(purpose).digest();
const idOf = (token: string) => derive(token, 'id').toString('hex');

function encrypt(token: string, session: unknown): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, derive(token, 'key'), nonce);
  const text = Buffer.concat([cipher.update(JSON.stringify(session)), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), text]).toString('base64');
}

function decrypt<Session>(token: string, encrypted: string): Session {
  const bytes = Buffer.from(encrypted, 'base64');
  const decipher = createDecipheriv(CIPHER, derive(token, 'key'), bytes.subarray(0, 12));
  decipher.setAuthTag(bytes.subarray(12, 28));
  return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString());
}

export class SessionStore {
  constructor(private readonly db: Kysely<Tables>) {}

  /** Returns its token. */
  async add(session: unknown, expiresAt: string): Promise<string> {
    const token = randomBytes(32).toString('base64url');
    const row = { id: idOf(token), expires_at: expiresAt, encrypted: encrypt(token, session) };
    await this.db.insertInto('sessions').values(row).execute();
    return token;
  }

  async get<Session>(token: string): Promise<Session | undefined> {
    const current = this.db.selectFrom('sessions').where('expires_at', '>', new Date().toISOString());
    const row = await current.select('encrypted').where('id', '=', idOf(token)).executeTakeFirst();
    return row && decrypt(token, row.encrypted);
  }

  async update(token: string, session: unknown): Promise<void> {
    const encrypted = encrypt(token, session);
    await this.db.updateTable('sessions').set({ encrypted }).where('id', '=', idOf(token)).execute();
  }

  async drop(token: string): Promise<void> {
    await this.db.deleteFrom('sessions').where('id', '=', idOf(token)).execute();
  }

  async forgetExpired(): Promise<void> {
    await this.db.deleteFrom('sessions').where('expires_at', '<=', new Date().toISOString()).execute();
  }
}
