import type { wrapLanguageModel } from 'ai';
import type { Effort } from '../../domain/pass.ts';
import type { Endpoint } from './endpoints.ts';

export type Client = ReturnType<typeof wrapLanguageModel>;
type AnyClient = Parameters<typeof wrapLanguageModel>[0]['model'];

/** Makes the client for one request. It throws `CannotRun` where a cloud's credentials are not to be had. */
export type ClientFactory = (fetch: typeof globalThis.fetch, effort?: Effort) => AnyClient | Promise<AnyClient>;
export type Connector = (endpoint: Endpoint, id: string, env: NodeJS.ProcessEnv) => Promise<ClientFactory>;
