import type { Meter } from '../domain/meter.ts';
import type { ApiProvider } from '../domain/model-name.ts';
import type { Effort, Efforts, PassFailure } from '../domain/pass.ts';
import type { NamedAgent } from './agents/adapters/index.ts';
import type { ModelListing } from './providers/catalog.ts';
import type { ClientFactory } from './providers/client.ts';
import type { Endpoint } from './providers/endpoints.ts';
import type { QuirkName } from './providers/quirks.ts';
import type { SilenceLimits } from './providers/transport.ts';

interface Answerer {
  /** `PROVIDER/ID`. */
  name: string;
  contextTokens: number;
  maxOutputTokens: number;
  price: ModelListing['price'];
  meter?: Meter;
  /** Shared by concurrent passes, so that all wait out one `Retry-After`, and none repeats a hopeless request. */
  availability: { pausedUntil: number; refusal?: PassFailure };
  /** They take over a pass, in this order, after an outage or a safety refusal. */
  fallbacks?: Model[];
}

/** What a server has shown of itself in this run. All passes share it. */
interface Learned {
  quirks: Set<QuirkName>;
  hasAnswered?: true;
  /** When requests began to fail, if none has succeeded since. */
  troubleSince?: number;
  /** The context, or the tokens a minute, that it stated when it refused a request. */
  maxRequestTokens?: number;
  maxOutputTokens?: number;
  /** The output limit that a cut reply has raised. */
  grownOutputTokens?: number;
  /** A prompt that it counts at more bytes a token may have been cut. */
  bytesPerToken: number;
  /** The most that it has billed, as a multiple of the listed price. */
  markup: number;
}

export interface ApiModel extends Answerer {
  provider: ApiProvider;
  endpoint: Endpoint;
  client: ClientFactory;
  /** Both as the settings give them. */
  outputTokens?: number;
  efforts?: Efforts;
  /** Missing where the model is not known to reason. */
  defaultEffort?: Effort;
  /** Nothing states the context size, so a cautious one is used. */
  isContextAssumed: boolean;
  /** It may drop part of a prompt without saying so. */
  mayCutPrompts: boolean;
  silence: SilenceLimits;
  learned: Learned;
}

export interface AgentModel extends Answerer {
  provider: 'cli';
  agent: NamedAgent;
  env: NodeJS.ProcessEnv;
  /** Only an implementer has one. */
  worktree?: string;
}

export type Model = ApiModel | AgentModel;
