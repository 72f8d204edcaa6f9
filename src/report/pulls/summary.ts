// The one summary of a pull request. It has no table, which would split a code span at a `|`.
import type { Citation } from '../../domain/citation.ts';
import { bySeverityAndPlace, type DismissedFinding, type Finding, isRemark } from '../../domain/finding.ts';
import type { HeadVerdict, Override, RoundNote } from '../../domain/pull.ts';
import type { Verdict } from '../../domain/receipt.ts';
import { byteLength, clip, count, listSome } from '../../util/text.ts';
import { codeBlock, codeSpan, inline } from '../markdown-text.ts';
import * as words from '../wording.ts';
import { agentPrompt, detailsOf, folded, prose, titleOf } from './comment.ts';
import { renderWalkthrough } from './walkthrough.ts';

const MAX_LISTED = 20;
const ICONS: Record<Verdict, string> = { approve: '✅', request_changes: '❌', incomplete: '⚠️' };

export interface Page {
  /** The keys of the findings that have a comment of their own. The others are told in full. */
  threaded: ReadonlySet<string>;
  threadUrls?: ReadonlyMap<string, string>;
  /** In bytes. */
  capacity: number;
  runUrl?: string;
  pageOf?(receiptId: string): string | undefined;
  linkTo(commit: string, place: Citation): string;
}

export const ADVISORY_NOTE = 'This review is advisory: it blocks nothing, whatever it finds.';

function verdictOf({ verdict, receipt, round, override, passedAuthor }: HeadVerdict): [title: string, why: string] {
  if (passedAuthor)
    return ['Passed', `not read, by policy. Only ${passedAuthor} pushed it, and the checks that need no model ran`];
  if (!receipt) return [verdict === 'approve' ? 'Cleared by recheck' : 'Returned by recheck', round?.reason ?? ''];
  return [override ? `Passed by ${override.by}` : words.VERDICT_TITLES[verdict], words.verdictReason(receipt)];
}

/** Plain text. */
export const headline = (judgement: HeadVerdict): string => verdictOf(judgement).join(': ');

export const overrideNote = ({ by, at, why }: Override): string =>
  `${codeSpan(by)} passed this head without a complete review, on ${at.slice(0, 10)}: ${inline(why)}`;

const pageLink = (url?: string) => (url ? ` · [Open in the dashboard](<${url}>)` : '');

export const supersededNote = (commit: string, url: string, pageUrl?: string): string =>
  `Reviewed ${codeSpan(words.short(commit))}${pageLink(pageUrl)}. [A later summary](<${url}>) replaces this one.`;

export const emptiedNote = (commit: string): string =>
  `At ${codeSpan(words.short(commit))} this pull request changes nothing, so no finding stands.`;

const item = (text: string) => `- ${text}`;

export function renderSummary(judgement: HeadVerdict, page: Page): string {
  const { head, verdict, receipt, override, passedAuthor, isAdvisory, findings, dismissed, missed, review } = judgement;
  const [title, why] = verdictOf(judgement);
  const where = (finding: Finding) => {
    const link = page.linkTo(finding.side === 'base' ? review.mergeBase : review.head, finding);
    return `[${codeSpan(words.place(finding))}](<${page.threadUrls?.get(finding.key) ?? link}>)`;
  };
  const entry = (finding: Finding) => {
    const facts = `${titleOf(finding)}<br><sub>${where(finding)} · ${inline(words.statusOf(finding))}`;
    if (page.threaded.has(finding.key)) return `${facts}</sub>`;
    const quote = codeBlock(clip(finding.quote, 1000));
    return [`${facts} · key ${codeSpan(finding.key)}</sub>`, quote, ...detailsOf(finding)].join('\n\n');
  };
  const closed = (one: DismissedFinding) => {
    const why = one.fix?.reason ?? words.whyDismissed(one);
    return item(`~~${one.severity} ${inline(clip(one.title, 300))}~~ · ${inline(clip(why, 300))}`);
  };
  const section = (heading: string, parts: string[]) =>
    parts.map((part, at) => (at ? part : `### ${heading}\n\n${part}`));
  const listed = findings.toSorted(bySeverityAndPlace);
  const unthreaded = listed.filter(({ key }) => !page.threaded.has(key)).slice(0, MAX_LISTED);
  const setAside = dismissed.filter(({ reason }) => reason === 'refuted' || reason === 'evidence_invalid');
  const unread = receipt && !passedAuthor ? words.unreadFiles(receipt) : [];

  const top = [
    `## ${override ? ICONS.incomplete : ICONS[verdict]} Counterproof${isAdvisory ? ' (advisory)' : ''}: ${inline(title)}`,
    `At ${codeSpan(words.short(head))}: ${inline(why)}.`,
    ...(isAdvisory ? [ADVISORY_NOTE] : []),
    ...(override ? [overrideNote(override)] : []),
    ...(receipt?.summary ? [prose(receipt.summary, 1500)] : []),
  ];
  const middle = [
    ...section('Not read', [
      ...unread.map(({ why, paths }) =>
        item(`${inline(clip(why, 300))}: ${listSome(paths.map(codeSpan), MAX_LISTED)}`),
      ),
      ...(receipt ? words.unfinishedPasses(receipt) : []).slice(0, 5).map((text) => item(inline(clip(text, 500)))),
    ]),
    ...section('Findings', listed.filter((one) => !isRemark(one)).map(entry)),
    ...section('Remarks', listed.filter(isRemark).map(entry)),
    ...section('Fixed', dismissed.filter(({ reason }) => reason === 'fixed').map(closed)),
    ...section('Marked', dismissed.filter(({ reason }) => reason === 'marked').map(closed)),
    ...section(
      'Reported as missed',
      missed.map((one) => item(`${codeSpan(words.place(one))} · ${inline(one.text)} · ${codeSpan(one.by)}`)),
    ),
    ...(setAside.length > 0
      ? [
          folded(`${count(setAside.length, 'claim')} did not hold up`, [
            join(setAside.slice(0, MAX_LISTED).map(closed)),
          ]),
        ]
      : []),
    ...(page.threadUrls && unthreaded.length > 0
      ? [folded('Prompts for a coding agent', unthreaded.map(agentPrompt))]
      : []),
    // Last, so that it is the first to go where the findings need the room.
    ...(review.walkthrough ? [renderWalkthrough(review.walkthrough, findings)] : []),
  ];
  return withinCapacity(top, middle, ['---', factsOf(judgement, page)], page.capacity);
}

function routeLine({ route, by, reason, audited }: RoundNote): string {
  const audit = audited ? '; drawn for an audit, whose verdict stands' : '';
  return `${codeSpan(route)} by ${codeSpan(by)}: ${inline(reason)}${audit}`;
}

function factsOf({ receipt, review, round, passedAuthor }: HeadVerdict, { runUrl, pageOf }: Page): string {
  const { named, costUsd = null } = round?.classifier ?? {};
  const earlier = `, at ${codeSpan(words.short(review.head))}. No reviewer has read what changed since`;
  const contextLimits = receipt?.model && words.contextLimits(receipt);
  const facts = {
    Coverage: `${inline(review.coverage)}${receipt ? '' : earlier}`,
    Mode: receipt && !passedAuthor && inline(clip(words.modeLine(receipt), 1000)),
    Route: round && routeLine(round) + (named ? ` (${inline(named)}, ${inline(words.dollars(costUsd))})` : ''),
    Context: contextLimits && `${inline(contextLimits)}; the receipt has the details`,
    Cost:
      receipt &&
      inline(`${receipt.usage.modelCalls === 0 && review.model ? `${review.model}; ` : ''}${words.usageLine(receipt)}`),
    Notes: passedAuthor
      ? 'A maintainer can have a model read it: `/counterproof review`'
      : receipt && inline(words.nextStep(receipt) ?? ''),
    Receipt: (runUrl ? `[${codeSpan(review.id)}](<${runUrl}>)` : codeSpan(review.id)) + pageLink(pageOf?.(review.id)),
  };
  return Object.entries(facts)
    .flatMap(([name, text]) => (text ? item(`**${name}:** ${text}`) : []))
    .join('\n');
}

/** Items of one list go on adjacent lines, which keeps it tight. */
const join = (blocks: string[]) =>
  blocks
    .reduce((text, block) => text + (block.startsWith('- ') && /(^|\n)- .*$/.test(text) ? '\n' : '\n\n') + block, '')
    .trim();

/** Leaves out whole blocks, so that no fence is left open. */
function withinCapacity(top: string[], middle: string[], bottom: string[], capacity: number): string {
  const note = (left: number) => `_Cut to fit: ${count(left, 'more item')} in the receipt._`;
  let spare = capacity - byteLength([...top, note(middle.length), ...bottom].join('\n\n'));
  const kept = middle.filter((block) => {
    spare -= byteLength(block) + 2;
    return spare >= 0;
  });
  return join([
    ...top,
    ...kept,
    ...(kept.length < middle.length ? [note(middle.length - kept.length)] : []),
    ...bottom,
  ]);
}
