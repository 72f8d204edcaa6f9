import { posix } from 'node:path';
import { isSample, isTest, kindOf } from '../../../domain/paths.ts';
import type { Hit } from '../../../infra/git/objects.ts';
import { languageOf } from '../../../infra/syntax/parser.ts';
import { escapeRegExp, showPath } from '../../../util/text.ts';
import { CHANGELOG, dottedName } from '../names.ts';
import { isDocumentation, type Lead, type LeadOrigin, RANK, ranked } from './lead.ts';

/** What these say of a path matters only when it comes, goes or moves. */
const LISTS_PATHS = /(^|\/)(\.git(attributes|ignore)|CODEOWNERS|labeler\.ya?ml)$/;
const COMMENT = /^\s*(#\s|\/\/|\/?\*|dnl\b)/;

const isListOfPaths = (text: string) =>
  text.split(/[\s,:'"\\]+/).every((word) => word === '' || /\w\.\w+$|^\.\//.test(word));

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
  const dependsOnContent = ({ path: other, text }: Hit) =>
    !(LISTS_PATHS.test(other) || isDocumentation(other) || isSample(other) || COMMENT.test(text)) &&
    !(languageOf(path) && (isListOfPaths(text) || isTest(other))) &&
    !CHANGELOG.test(path);
  const telling = hits
    .filter((hit) => (languageOf(hit.path) ? !languageOf(path) : kindOf(hit.path) !== 'prose'))
    .filter((hit) => !isEdit || dependsOnContent(hit));
  const outdated = head.hasFile(path) ? [] : hits.filter((hit) => kindOf(hit.path) === 'prose');
  const rank = isEdit && languageOf(path) ? RANK.editMention : RANK.pathMention;
  const mentions = (isAside: boolean, found: Hit[]) =>
    ranked(origin, { kind: 'mention', subject: showPath(path), rank: rank + (isAside ? RANK.aside : 0) }, found);
  return [...mentions(kindOf(path) === 'prose' || isTest(path), telling), ...mentions(true, outdated)];
}
