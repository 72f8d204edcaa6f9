import { posix } from 'node:path';
import { isTest, kindOf } from '../../../domain/paths.ts';
import type { Hit } from '../../../infra/git/objects.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { escapeRegExp, showPath } from '../../../util/text.ts';
import { dottedName } from '../names.ts';
import { type Lead, type LeadOrigin, RANK, ranked } from './lead.ts';

/** What these say of a path matters only when it comes, goes or moves. */
const LISTS_PATHS = /(^|\/)(\.git(attributes|ignore)|CODEOWNERS|labeler\.ya?ml)$/;

/** The manifests, workflows and scripts that name a changed path. */
export function mentionsOf(origin: LeadOrigin, path: string): Lead[] {
  const { head } = origin.investigation.change;
  const name = posix.basename(path);
  const isShared = head.pathsNamed(name).some((other) => other !== path);
  const withFolder = path.split('/').slice(-2).join('/');
  const whole = new RegExp(`(?<![\\w.-])${escapeRegExp(name)}(?![\\w-]|\\.\\w)`);
  const isMeant = (hit: Hit) =>
    !isShared || hit.text.includes(withFolder) || posix.dirname(hit.path) === posix.dirname(path);
  const hits = [
    ...origin.hits(name).filter((hit) => hit.path !== path && whole.test(hit.text) && isMeant(hit)),
    ...origin.hits(dottedName(path) ?? ''),
  ];

  // Code that names a data file usually reads it. Code that names other code is found through its symbols.
  const isEdit = origin.file.kind === 'modified';
  const telling = hits
    .filter((hit) => (languageOf(hit.path) ? !languageOf(path) : kindOf(hit.path) !== 'prose'))
    .filter((hit) => !(isEdit && LISTS_PATHS.test(hit.path)));
  const outdated = head.hasFile(path) ? [] : hits.filter((hit) => kindOf(hit.path) === 'prose');
  const mentions = (isAside: boolean, found: Hit[]) =>
    ranked(
      origin,
      { kind: 'mention', subject: showPath(path), rank: RANK.pathMention + (isAside ? RANK.aside : 0) },
      found,
    );
  return [...mentions(kindOf(path) === 'prose' || isTest(path), telling), ...mentions(true, outdated)];
}
