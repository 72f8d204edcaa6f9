// The rungs that need no classifier, as a function of the facts.
import type { Cause, Decision, GateRun, Recheck } from '../domain/recheck.ts';
import type { GuardResult } from '../domain/signal.ts';
import { count, listSome, showPath } from '../util/text.ts';
import type { Packet } from './packet.ts';
import type { Repair } from './repair.ts';

/** Why no shortcut may be taken, whatever the repair is. */
export interface Escalation {
  cause: Cause;
  reason: string;
}

const toReviewerBy =
  (by: Decision['by']) =>
  (cause: Cause, reason: string): Decision => ({ route: 'general_review', by, cause, reason });
export const fallback = toReviewerBy('fallback');
const toReviewer = toReviewerBy('guard');

export function byGate(gate: GateRun | undefined): Decision | undefined {
  if (gate?.outcome !== 'failed') return undefined;
  return { route: 'returned', by: 'gate', cause: 'gate_failed', reason: gate.reason ?? 'the gate failed' };
}

export function bySamePatch(kind: Recheck['kind'], repair: Repair, escalation?: Escalation): Decision | undefined {
  if (!repair.isEmpty || repair.isMixed) return undefined;
  if (escalation) return fallback(escalation.cause, escalation.reason);
  if (kind === 'findings')
    return fallback('nothing_repaired', 'the patch is the one that was reviewed, and its findings are open');
  return { route: 'cleared', by: 'unchanged', cause: 'same_patch', reason: 'the patch is the one that was approved' };
}

export interface LadderInput {
  kind: Recheck['kind'];
  escalation?: Escalation;
  repair: Repair;
  guard: GuardResult;
  /** The files to which the repair adds a secret. */
  secretsIn: string[];
  packet: Pick<Packet, 'isWhole' | 'omitted'>;
}

/** `undefined` leaves the repair to the classifier. */
export function byGuard({ kind, escalation, repair, guard, secretsIn, packet }: LadderInput): Decision | undefined {
  const [first] = guard.signals;
  const certain = guard.signals.find((signal) => signal.certain);
  if (certain)
    return {
      route: 'returned',
      by: 'guard',
      cause: 'certain_defect',
      reason: `the repair has a defect at ${showPath(certain.path)}:${certain.line}: ${certain.title}`,
    };
  if (first)
    return toReviewer(
      'check_weakened',
      `the repair weakened a check (${count(guard.signals.length, 'signal')}), first by ${first.kind} at ${showPath(first.path)}:${first.line}`,
    );
  const [unknown] = guard.unknown;
  if (unknown)
    return toReviewer('check_unknown', `the guard could not judge ${showPath(unknown.path)}: ${unknown.reason}`);
  if (escalation) return fallback(escalation.cause, escalation.reason);
  if (secretsIn.length > 0)
    return fallback(
      'secret_added',
      `the repair adds what looks like a secret to ${listSome(secretsIn.map(showPath), 3)}`,
    );

  if (repair.dropped.length > 0)
    return fallback(
      'base_dropped',
      `a conflict was settled by dropping the base's side of ${listSome(repair.dropped.map(showPath), 3)}`,
    );

  if (guard.verdict === 'inert' && !guard.typesChanged) {
    if (kind === 'findings')
      return toReviewer('nothing_repaired', 'the repair changes only comments or layout, and findings are open');
    // The diff cannot show that a conflict was settled by dropping the base's side.
    if (repair.isMixed)
      return toReviewer('base_dropped', 'a conflict with the base was settled by keeping the approved code');
    if (packet.isWhole)
      return { route: 'cleared', by: 'guard', cause: 'inert', reason: 'the repair changes only comments or layout' };
  }
  return packet.isWhole
    ? undefined
    : fallback(
        'packet_incomplete',
        `the packet cannot hold all of the repair: it leaves out ${listSome(packet.omitted, 3)}`,
      );
}
