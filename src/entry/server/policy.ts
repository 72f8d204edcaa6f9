// What a repository's settings may not change on a server.

import { parseModelName } from '../../domain/model-name.ts';
import { allModels } from '../../infra/config/models.ts';
import type { Settings } from '../../infra/config/settings.ts';
import { DEFAULT_LIMITS, type Limits } from '../../infra/sandbox/limits.ts';
import { lookUp } from '../../llm/providers/catalog.ts';
import { classifierPrice } from '../../recheck/classify.ts';
import { unique } from '../../util/collections.ts';
import { CannotRun } from '../../util/errors.ts';
import type { ServerOptions } from './options.ts';

type PolicyRules = Pick<ServerOptions, 'allowed' | 'caps' | 'allowsCommands'>;

const fits = (name: string, pattern: string) =>
  pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern;

function isPriced(name: string): boolean {
  const { provider, id } = parseModelName(name);
  return lookUp(provider, id).price({ input: 1, output: 1 }) !== null;
}

/**
 * `own` are the operator's settings, and `asked` the same with a repository's file. A model that is not allowed stops
 * the review, since another would get code that the repository never meant it to have.
 */
export function underPolicy(
  asked: Settings,
  own: Settings,
  { allowed, caps, allowsCommands }: PolicyRules,
  notice: (text: string) => void,
): Settings {
  const choices = unique([...allModels(own), ...(own.classifier ? [own.classifier] : []), ...allowed]);
  const isAllowed = (name: string) => choices.some((pattern) => fits(name, pattern));
  const needsPrices = caps.some(({ unit }) => unit === 'usd');
  for (const name of allModels(asked)) {
    if (name.startsWith('cli/'))
      throw new CannotRun(`a server runs no coding agent, since it holds credentials: name another model than ${name}`);
    if (!isAllowed(name))
      throw new CannotRun(`this server does not allow the model ${name}. It allows ${choices.join(', ') || 'none'}`);
    if (needsPrices && !isPriced(name))
      throw new CannotRun(
        `the price of ${name} is not known, so the server's dollar cap cannot hold: name another model, or cap tokens`,
      );
  }

  const { classifier } = asked;
  const mayClassify = classifier && isAllowed(classifier) && !(needsPrices && classifierPrice(classifier, 1) === null);
  if (classifier && !mayClassify)
    notice(`The classifier ${classifier} is not allowed, or has no known price, so repairs get a review.`);

  const { runCommands } = asked.pullRequests;
  if (runCommands && !allowsCommands)
    notice('This server does not allow pullRequests.runCommands, so the reviewer runs no command.');
  const limits = { ...DEFAULT_LIMITS, ...own.limits };
  for (const key of Object.keys(limits) as (keyof Limits)[])
    limits[key] = Math.min(limits[key], asked.limits[key] ?? limits[key]);

  const min = (key: 'tokens' | 'minutes' | 'steps') => Math.min(asked.budget[key], own.budget[key]);
  const dollars = [asked.budget.usd, own.budget.usd].filter((usd) => usd !== undefined);
  return {
    ...asked,
    pullRequests: { ...asked.pullRequests, runCommands: runCommands && allowsCommands },
    limits,
    classifier: mayClassify ? classifier : undefined,
    concurrency: Math.min(asked.concurrency, own.concurrency),
    budget: {
      ...{ tokens: min('tokens'), minutes: min('minutes'), steps: min('steps') },
      usd: dollars.length > 0 ? Math.min(...dollars) : undefined,
    },
  };
}
