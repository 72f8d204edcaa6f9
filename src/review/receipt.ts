import { unique } from '../domain/collections.ts';
import { bySeverityAndPlace, type Names } from '../domain/finding.ts';
import { lifeOf } from '../domain/lesson.ts';
import type { Receipt } from '../domain/receipt.ts';
import type { FileRecord, Ledger } from '../domain/state.ts';
import { count, listSome, showPath } from '../domain/text.ts';
import { decide } from '../domain/verdict.ts';
import { measureCoverage, settle } from '../evidence/coverage.ts';
import type { Pin } from '../git/pin.ts';
import type { Plan } from './plan.ts';
import type { UnitReading } from './read-unit.ts';
import type { Session } from './session.ts';
import type { Standing } from './standing.ts';
import type { Study } from './study.ts';

export interface Judged extends Standing, Pick<Session, 'passes' | 'usage' | 'refusal'> {
  readings: UnitReading[];
}

interface Facts extends Pick<Receipt, 'id' | 'model'> {
  pin: Pin;
  plan: Plan;
  /** A reused review makes none. */
  study?: Study;
  names: Names;
  judged: Judged;
  wallMs: number;
}

export function assembleReceipt(facts: Facts): { receipt: Receipt; ledger: Ledger } {
  const { id, pin, plan, study, names, model, judged, wallMs } = facts;
  const { readings, findings, passes, usage } = judged;
  const { fingerprint, setup, baseTree, headTree, ledger: earlier } = plan;
  const files = settle(study?.records ?? earlier?.files ?? [], readings);
  const coverage = measureCoverage(files, readings, model === null ? 'no model is named' : undefined);

  // A run on the same code adds to the last one's account.
  const continued = earlier?.fingerprint === fingerprint ? earlier : undefined;
  const summary = summaryOf(files, readings, earlier, continued !== undefined);
  const stillDismissed = continued?.dismissed.filter(({ key }) => !findings.some((open) => open.key === key)) ?? [];
  const dismissed = [
    ...stillDismissed.map((finding) => ({ ...finding, id: names.idOf(finding) })),
    ...judged.dismissed,
  ];
  const investigation = investigationOf(facts, continued);
  const revisions = { mergeBase: pin.mergeBase, head: pin.head };
  const expiring = plan.lessons.filter((lesson) => lifeOf(lesson, new Date()) === 'expiring');
  const receipt: Receipt = {
    format: 1,
    id,
    createdAt: new Date().toISOString(),
    base: pin.base,
    ...revisions,
    headName: pin.headName,
    fingerprint,
    mode: plan.mode,
    modeReason: modeReasonOf(plan, study),
    model,
    ...decide({ model, passes, coverage, findings }),
    summary,
    passes,
    coverage,
    investigation,
    findings: findings.toSorted(bySeverityAndPlace),
    dismissed,
    lessons: plan.lessons.map(({ id }) => id),
    ...(expiring.length > 0 && { expiringLessons: expiring.map(({ id, expires }) => ({ id, expires })) }),
    usage: { ...usage, wallMs },
  };

  const isOwing = files.some(({ owed }) => owed);
  const isComplete = !isOwing && !files.some(({ skipped }) => skipped?.status === 'unreviewed');
  const movedFrom = earlier && plan.moved && { mergeBase: earlier.mergeBase, head: earlier.head };
  const ledger: Ledger = {
    receiptId: id,
    ...revisions,
    ...{ fingerprint, setup, baseTree, headTree, files, summary, investigation },
    dismissed: dismissed.filter(({ reason }) => reason === 'refuted' || reason === 'fixed'),
    owedSince: isOwing ? (earlier?.owedSince ?? movedFrom) : undefined,
    lastComplete: isComplete ? { ...revisions, receiptId: id } : earlier?.lastComplete,
  };
  return { receipt, ledger };
}

export function modeReasonOf({ mode, modeReason, moved }: Plan, study?: Study): string {
  if (!moved || !study) return modeReason;
  const { records, fresh } = study;
  const touched = mode === 'integration' ? [...fresh] : study.touched;
  const met = `what moved meets ${listSome(touched.map(showPath), 3)}`;
  if (mode === 'integration') return `${modeReason}; ${touched.length > 0 ? met : 'nothing that moved touches it'}`;
  const read = `${records.filter(({ owed }) => owed).length} of its ${count(records.length, 'file')} to read`;
  return [modeReason, read, ...(touched.length > 0 ? [met] : [])].join('; ');
}

function summaryOf(files: FileRecord[], readings: UnitReading[], earlier: Ledger | undefined, isContinued: boolean) {
  const summaries = readings.flatMap(({ summary }) => summary ?? []);
  const isAllSkipped = files.every(({ skipped }) => skipped);
  const beyond = files.some(({ length }) => length > 0) ? ' beyond a summary of the lock files' : '';
  const preface = isAllSkipped ? [`Nothing was read${beyond}: no changed file can be shown to a model.`] : [];
  const stillHolds = isContinued || (readings.length === 0 && !isAllSkipped);
  const kept = stillHolds && earlier?.summary ? earlier.summary.split('\n\n') : [];
  return unique([...preface, ...kept, ...summaries]).join('\n\n');
}

function investigationOf({ study, judged }: Facts, continued: Ledger | undefined): Receipt['investigation'] {
  const found = [...(study?.investigation.files ?? [])];
  const scanned = found.filter(([, { isScanned }]) => isScanned).length;
  const gaps = unique([
    ...(continued?.investigation.gaps ?? []),
    ...found.flatMap(([{ path }, { gap }]) => (gap ? `${showPath(path)}: ${gap}` : [])),
  ]);
  const cuts = unique([
    ...(continued?.investigation.cuts ?? []),
    ...(scanned > 0
      ? [`tests, new files and deleted modules were scanned for names and not parsed: ${count(scanned, 'file')}`]
      : []),
    ...(study?.guardCuts ?? []),
    ...judged.readings.flatMap((reading) => reading.cuts),
  ]);
  return { complete: gaps.length === 0, gaps, cuts };
}
