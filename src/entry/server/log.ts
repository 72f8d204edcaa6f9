import { withoutOwnKeys } from '../../secrets/own-keys.ts';
import { messageOf } from '../../util/errors.ts';

export type Fields = Record<string, string | number | boolean | undefined>;

export type Log = Record<'info' | 'warn', (message: string, fields?: Fields) => void> & {
  error(message: string, error: unknown, fields?: Fields): void;
};

/** One JSON object a line. No payload, header or token is ever handed to it, and an error's words are masked. */
export function jsonLog(env: NodeJS.ProcessEnv, write: (line: string) => void): Log {
  const masked = (_: string, value: unknown) =>
    typeof value === 'string' ? withoutOwnKeys(value, env).replace(/(:\/\/)[^/\s]*@/g, '$1') : value;
  const at = (level: string) => (message: string, fields?: Fields) =>
    write(`${JSON.stringify({ time: new Date().toISOString(), level, message, ...fields }, masked)}\n`);
  return {
    info: at('info'),
    warn: at('warn'),
    error: (message, error, fields) =>
      at('error')(message, { ...fields, error: messageOf(error instanceof AggregateError ? error.errors[0] : error) }),
  };
}
