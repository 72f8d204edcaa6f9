// Parts of dependencies that every review would load, and that it needs seldom or never.
import fs from 'node:fs';
import vm from 'node:vm';

/** The AI SDK turns to Vercel's gateway for a model that is given as a string, which ours never are. */
const NO_GATEWAY = `
export const gateway = undefined, createGateway = undefined;
export const GatewayError = { isInstance: () => false }, GatewayAuthenticationError = GatewayError;`;

/** The price list is one literal of every provider's models. Each provider's are parsed when they are first asked for. */
function withLazyModels(source) {
  const [, declaration, list, rest] = /^(const \w+ = )(\[\n.*?\n\])(, \w+ = \{\n.*)$/s.exec(source);
  const providers = vm.runInNewContext(list).map(({ models, ...provider }) => {
    const value = `JSON.parse(${JSON.stringify(JSON.stringify(models))})`;
    const getter = `get models() { return Object.defineProperty(this, 'models', { value: ${value} }).models; }`;
    return `{ ${getter}, ${JSON.stringify(provider).slice(1)}`;
  });
  // It only puts keys in a fixed order, which is not worth starting Node's collator for.
  const byCodeUnit = rest.replace(/([\w.]+)\.localeCompare\(([\w.]+)\)/g, '($1 > $2) - ($1 < $2)');
  return `${declaration}[${providers}]${byCodeUnit}`;
}

export const trimDependencies = {
  name: 'trim-dependencies',
  setup(bundler) {
    const replace = (filter, contentsOf) => bundler.onLoad({ filter }, ({ path }) => ({ contents: contentsOf(path) }));
    replace(/zod.v4.locales.index\.js$/, () => "export { default as en } from './en.js';");
    replace(/@ai-sdk.gateway.dist.index\.js$/, () => NO_GATEWAY);
    replace(/genai-prices.dist.index\.js$/, (file) => withLazyModels(fs.readFileSync(file, 'utf8')));
  },
};
