import { unique } from '../domain/collections.ts';
import { bySeverityAndPlace, type Finding } from '../domain/finding.ts';
import { NO_USAGE } from '../domain/pass.ts';
import type { Receipt } from '../domain/receipt.ts';
import { decide } from '../domain/verdict.ts';
import { measureCoverage } from '../evidence/coverage.ts';
import type { Investigation } from '../evidence/investigation.ts';
import type { Part } from '../evidence/units.ts';
import type { Pin } from '../git/pin.ts';
import { gapsIn } from './briefing.ts';
import type { Judged } from './model-passes.ts';

interface Facts extends Pick<Receipt, 'id' | 'fingerprint' | 'model'> {
  pin: Pin;
  investigation: Investigation;
  parts: Part[];
  judged: Judged;
  wallMs: number;
}

export const withNoModel = (findings: Finding[]): Judged => ({
  readings: [],
  findings,
  dismissed: [],
  passes: [],
  usage: NO_USAGE,
  refusal: undefined,
});

export function assembleReceipt({ id, pin, fingerprint, model, investigation, parts, judged, wallMs }: Facts): Receipt {
  const { readings, findings, dismissed, passes, usage } = judged;
  const coverage = measureCoverage(
    investigation.change.files,
    model ? readings : [{ unit: parts, failure: 'no model is named' }],
  );
  const summaries = unique(readings.flatMap(({ summary }) => summary ?? []));
  const gaps = gapsIn(investigation, parts);
  return {
    format: 1,
    id,
    createdAt: new Date().toISOString(),
    base: pin.base,
    mergeBase: pin.mergeBase,
    head: pin.head,
    headName: pin.headName,
    fingerprint,
    mode: 'full',
    modeReason: 'every review reads the whole change',
    model,
    ...decide({ model, passes, coverage, findings }),
    summary: parts.length === 0 ? 'Nothing was read: no changed file can be shown to a model.' : summaries.join('\n\n'),
    passes,
    coverage,
    investigation: {
      complete: gaps.length === 0,
      gaps,
      cuts: unique(readings.flatMap(({ briefing }) => briefing.cuts)),
    },
    findings: findings.toSorted(bySeverityAndPlace),
    dismissed,
    lessons: [],
    usage: { ...usage, wallMs },
  };
}
