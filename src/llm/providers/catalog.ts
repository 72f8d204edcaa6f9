import { calcPrice } from '@pydantic/genai-prices';
import type { Provider } from '../../domain/model-name.ts';

export interface Tokens {
  /** Includes the cached ones. */
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface ModelListing {
  contextTokens?: number;
  price(tokens: Tokens): number | null;
}

const LISTED_AS: Partial<Record<Provider, string>> = { bedrock: 'aws', vertex: 'google' };

/** What the bundled price list says of a model. It is never fetched. */
export function lookUp(provider: Provider, id: string): ModelListing {
  if (provider === 'ollama') return { price: () => 0 };
  if (provider === 'cli') return { price: () => null };
  // What comes before the slash is an Azure deployment, or the start of an ARN.
  const listedId = provider === 'azure' || provider === 'bedrock' ? id.slice(id.lastIndexOf('/') + 1) : id;
  const quote = ({ input, output, cacheRead = 0, cacheWrite = 0 }: Tokens) => {
    const cached = { cache_read_tokens: cacheRead, cache_write_tokens: cacheWrite };
    const usage = { input_tokens: Math.max(input, cacheRead + cacheWrite), output_tokens: output, ...cached };
    // A gateway is taken to charge the maker's price.
    return calcPrice(usage, listedId, provider === 'compatible' ? {} : { providerId: LISTED_AS[provider] ?? provider });
  };
  return {
    contextTokens: quote({ input: 0, output: 0 })?.model.context_window,
    price: (tokens) => quote(tokens)?.total_price ?? null,
  };
}
