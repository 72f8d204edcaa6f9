// Which runner a test file is written for, as far as its text tells.
import { mentions } from '../../../infra/syntax/tree.ts';
import type { Term } from '../../terms/term.ts';
import { truthOf } from '../../terms/values.ts';
import { type Blocker, onCondition, skipped } from '../../tests/model.ts';
import type { CallSite } from '../framework.ts';

export const TIMEOUTS = { playwright: 30_000, mocha: 2000, jest: 5000 };

const PLAYWRIGHT = /playwright|\(\{ ?page\b/;
const NODE_TEST = /['"]node:test['"]/;
const MOCHA = /\bchai\b|\bmocha\b|this\.timeout/;

export const fileMentions = ({ file }: CallSite, pattern: RegExp): boolean => mentions(file.node?.source, pattern);
export const isPlaywright = (site: CallSite): boolean => fileMentions(site, PLAYWRIGHT);

export function defaultTimeout(site: CallSite): number {
  if (isPlaywright(site)) return TIMEOUTS.playwright;
  if (fileMentions(site, NODE_TEST)) return Infinity;
  return fileMentions(site, MOCHA) ? TIMEOUTS.mocha : TIMEOUTS.jest;
}

export const SKIP = /^(skip|todo|fixme|fails?|failing|expectFailure|skipIf|runIf)$/;

/** `word` is one of `SKIP`. */
export function skipBy(word: string, condition: Term | undefined, at: Term): Blocker[] {
  const why = `${/^(fail|expectF)/.test(word) ? 'is expected to fail' : 'is skipped'} (\`${word}\`)`;
  const truth = condition ? truthOf(condition) : true;
  if (truth === undefined) return [onCondition(`${why} on a condition`, condition, at.node)];
  return truth !== (word === 'runIf') ? [skipped(why, at.node)] : [];
}
