// What the commands amount to: a pure function of the conversation.

import { type Finding, isSerious } from '../../domain/finding.ts';
import { dismisses, type Mark } from '../../domain/mark.ts';
import type { Outcome } from '../../domain/outcome.ts';
import type { MissReport, Override } from '../../domain/pull.ts';
import type { PullRequest } from '../../infra/forge/forge.ts';
import { compareText } from '../../util/collections.ts';
import { digest } from '../../util/digest.ts';
import { clip } from '../../util/text.ts';
import { findingsOf, queuedFindingsOf } from '../history/prior.ts';
import type { AnswerRecord } from '../state/records.ts';
import type { Tracked } from '../state/tracked.ts';
import { type Command, EDITED, upholds } from './commands.ts';
import { type Conversation, isSameLogin } from './conversation.ts';
import { pageText } from './page-text.ts';

const MAX_REASON_LENGTH = 1000;
/** Words that name nothing to look at, and are not worth reading the whole change again. */
const POLITENESS = /^(please|pls|again|now|this|it|thanks|thank you|[\s,.!])*$/i;

export interface Directives {
  /** Asked for since the last review. */
  asked?: 'review' | 'full';
  /** What they asked it to look at. */
  focus?: string;
  marks: Mark[];
  missed: MissReport[];
  /** Of this head on this base. */
  override?: { given: Override; command: Command; passes: AnswerRecord['passes'] };
  /** New commands that cannot be obeyed, each with why, as Markdown. */
  refused: { command: Command; why: string }[];
}

export interface DirectiveContext {
  pull: PullRequest;
  conversation: Conversation;
  /** Of the head, where it could be fetched. */
  mergeBase?: string;
  authorsMayDismiss?: boolean;
  /** Made away from the pull request. */
  marks?: Mark[];
}

export function directivesOf(commands: Command[], context: DirectiveContext): Directives {
  const directives: Directives = { marks: [], missed: [], refused: [] };
  for (const command of commands) {
    const why = obey(command, context, directives);
    if (why && command.isNew) directives.refused.push({ command, why });
  }
  return {
    ...directives,
    marks: [...directives.marks, ...(context.marks ?? [])].sort((a, b) => compareText(a.at, b.at)),
  };
}

/** Returns why not, where it cannot. */
function obey(command: Command, context: DirectiveContext, directives: Directives): string | undefined {
  const { verb, isNew, remark, putOffAt = context.pull.head } = command;
  if (!verb) return 'That is no command. `/counterproof help` lists them.';
  if (verb === 'review' || verb === 'full') {
    // Whoever let a fork have a model has not seen its new head.
    if (context.pull.isFork && putOffAt !== context.pull.head) return 'The pull request has changed since. Ask again.';
    if (!isNew) return undefined;
    const focus = POLITENESS.test(command.text) ? '' : clip(pageText(command.text), MAX_REASON_LENGTH);
    if (focus) directives.focus = [directives.focus, focus].filter(Boolean).join('\n');
    // A review that reuses the last one would show the words to no model.
    if (directives.asked !== 'full') directives.asked = focus ? 'full' : verb;
    return undefined;
  }
  if (remark.isEdited && isNew && !upholds(verb)) return EDITED;
  if (verb === 'missed') return reportMiss(command, context, directives);
  return verb === 'override' ? override(command, context, directives) : mark(command, verb, context, directives);
}

const signatureOf = ({ remark }: Command) => ({ by: remark.author, at: new Date(remark.createdAt).toISOString() });

/** Of the mark or the miss that a command makes. */
export const idOf = ({ id }: Pick<Command, 'id'>, { url }: PullRequest): string => digest(url, id).slice(0, 12);

export const isOwnCase = (
  { remark, isFromAdmin }: Pick<Command, 'remark' | 'isFromAdmin'>,
  { pull, authorsMayDismiss }: Pick<DirectiveContext, 'pull' | 'authorsMayDismiss'>,
): boolean => isSameLogin(remark.author, pull.author) && !isFromAdmin && !authorsMayDismiss;

export const authorsRefusal = ({ severity }: Finding): string =>
  `An author cannot dismiss a ${severity} on their own pull request. Ask another maintainer.`;

const headSeenBy = ({ remark }: Command, { reviews }: Conversation) =>
  reviews.findLast(({ createdAt }) => Date.parse(createdAt) <= Date.parse(remark.createdAt))?.commit;

function reportMiss(
  command: Command,
  { pull, conversation }: DirectiveContext,
  directives: Directives,
): string | undefined {
  const [, path, from, to = from, text] = /^`?(.+?):(\d+)(?:-(\d+))?`?:?\s+(.+)$/s.exec(command.text) ?? [];
  const [startLine, endLine] = [Number(from), Number(to)];
  if (!path || !text || startLine < 1 || endLine < startLine)
    return 'Write `/counterproof missed PATH:LINE what goes wrong`.';
  const report = { id: idOf(command, pull), ...signatureOf(command), path, startLine, endLine };
  directives.missed.push({ ...report, text: clip(text, MAX_REASON_LENGTH), head: headSeenBy(command, conversation) });
  return undefined;
}

/** It passes the head that its writer saw: the one that it names, or else the one that we had last reviewed. */
function override(command: Command, context: DirectiveContext, directives: Directives): string | undefined {
  const { pull, conversation, mergeBase } = context;
  const [, named, rest = ''] = /^(?:([0-9a-f]{7,64})(?:\s+|$))?(.*)$/s.exec(command.text) ?? [];
  if (isOwnCase(command, context)) return 'An author cannot override the check on their own pull request.';
  if (!rest) return 'Say why: `/counterproof override the provider is down`.';

  const now = { head: pull.head, baseBranch: pull.baseBranch, mergeBase };
  const seen = named
    ? { ...now, head: pull.head.startsWith(named) && pull.head }
    : { ...(conversation.summary?.record ?? now), head: headSeenBy(command, conversation) };
  const passed = command.isNew ? seen : conversation.answers.findLast((one) => one.command === command.id)?.passes;
  // A base that was pushed over keeps its name, and can put more into the diff.
  if (passed?.head !== now.head || passed.baseBranch !== now.baseBranch || passed.mergeBase !== mergeBase)
    return `An override passes one head, and this may have been meant for another. Name it: \`/counterproof override ${pull.head.slice(0, 10)} why\`.`;
  directives.override = {
    given: { ...signatureOf(command), why: clip(rest, MAX_REASON_LENGTH) },
    command,
    passes: now,
  };
  return undefined;
}

function mark(
  command: Command,
  outcome: Outcome,
  context: DirectiveContext,
  directives: Directives,
): string | undefined {
  const { pull, conversation } = context;
  const id = idOf(command, pull);
  const last = conversation.summary?.record;
  const recorded = last?.marks.find((one) => one.id === id);
  if (recorded) {
    directives.marks.push({ ...recorded, pull: pull.number });
    return undefined;
  }

  const all = markableIn(conversation);
  const [, prefix = '', rest = ''] = (!command.thread && /^`?([0-9a-f]{6,12})\b`?(.*)$/s.exec(command.text)) || [];
  const target = command.isNew
    ? targetOf(command, prefix, all)
    : earlierTargetOf(command, last?.markedKeys[id], conversation, all);
  if (!target) return `Reply under a finding, or name it by its key: \`/counterproof ${outcome} KEY why\`.`;
  const { finding, mergeBase, head } = target;
  const isLimited = dismisses(outcome) && isOwnCase(command, context);
  if (isLimited && isSerious(finding)) return authorsRefusal(finding);

  const note = clip((command.thread ? command.text : rest).trim(), MAX_REASON_LENGTH);
  const others = all.filter(
    (one) => !one.closed && one.finding.path === finding.path && one.finding.key !== finding.key,
  );
  directives.marks.push({
    ...{ id, outcome, ...signatureOf(command), ...(note && { note }), ...(isLimited && { minorOnly: true }) },
    ...{ findingId: finding.id, receiptId: last?.review.id ?? '', mergeBase, head, finding, pull: pull.number },
    apartFrom: others.map((one) => one.finding.key),
  });
  return undefined;
}

function markableIn(conversation: Conversation): Tracked[] {
  const own = findingsOf(conversation);
  const queued = queuedFindingsOf(conversation).filter(
    ({ finding }) => !own.some((one) => !one.closed && one.finding.key === finding.key),
  );
  return [...new Map([...own, ...queued].map((one) => [one.finding.key, one])).values()];
}

function targetOf({ thread }: Command, prefix: string, all: Tracked[]): Tracked | undefined {
  const posted = thread?.record.tracked;
  if (posted) return all.find(({ finding }) => finding.key === posted.finding.key) ?? posted;
  const named = all.filter(({ finding }) => prefix && [finding.key, finding.id].some((one) => one.startsWith(prefix)));
  return named.length === 1 ? named[0] : undefined;
}

/** A mark whose record had no room goes by the thread, so that a dismissal cannot follow the finding onto other code. */
function earlierTargetOf(command: Command, key: string | undefined, { threads }: Conversation, all: Tracked[]) {
  if (!key) return undefined;
  const hasKey = ({ finding }: Tracked) => finding.key === key;
  const thread = command.thread ?? threads.findLast(({ record }) => hasKey(record.tracked));
  return (upholds(command.verb) && all.find(hasKey)) || thread?.record.tracked;
}
