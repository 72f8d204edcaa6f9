// Stores what a review learns at the moment that it learns it, so that a kill loses nothing that was finished.

import type { Fact } from '../../domain/facts.ts';
import type { Finding } from '../../domain/finding.ts';
import { kindOf } from '../../domain/paths.ts';
import type { FileRecord, FinishedPass, Ledger } from '../../domain/state.ts';
import { unique } from '../../util/collections.ts';
import { pathsOf } from '../evidence/units.ts';
import type { Report } from '../findings/resolve.ts';
import type { Plan } from '../plan/plan.ts';
import type { UnitReading } from './read-unit.ts';

/** Beyond the unit that was read, this many changed files are looked at for a finding's cause. */
const MAX_OTHER_FILES = 40;

export interface FactSink {
  onFacts?(facts: Fact[], finished?: FinishedPass): Promise<void>;
  /** Called before the first pass, with all that is owed. */
  onPlanned?(ledger: Ledger): Promise<void>;
}

export class Journal {
  constructor(
    private readonly receiptId: string,
    private readonly plan: Plan,
    private readonly sink: FactSink,
    private readonly ledgerOf: (files: FileRecord[]) => Ledger,
  ) {}

  async begin(files: FileRecord[]): Promise<void> {
    await this.sink.onPlanned?.({ ...this.ledgerOf(files), isUnderWay: true });
  }

  async read({ pass, unit, stretches, claims, fixes, failure, summary }: UnitReading): Promise<void> {
    const { findings, change, open } = this.plan;
    const others = change.listed.map(({ path }) => path).filter((path) => kindOf(path) !== 'prose');
    const suspects = claims.length > 0 ? unique([...pathsOf(unit), ...others.slice(0, MAX_OTHER_FILES)]) : [];
    const cited = [...claims, ...fixes.flatMap(({ fix }) => fix.evidence)].map(({ path }) => path);
    const [files] = await Promise.all([open(suspects), open(cited)]);
    const facts = [
      ...findings.report(
        claims,
        files,
        fixes.map(({ key }) => key),
      ),
      ...fixes.flatMap(({ key, fix, isLasting }) => findings.fix(key, fix, isLasting)),
    ];
    await this.keep(facts, failure === undefined ? { receiptId: this.receiptId, pass, stretches, summary } : undefined);
  }

  async recordVerification(report: Report, finding: Finding, sameAs?: Finding): Promise<void> {
    await this.plan.open([finding, ...(finding.verification?.evidence ?? [])].map(({ path }) => path));
    await this.keep(this.plan.findings.recordVerification(report, finding, sameAs));
  }

  async prove(report: Report, proved: Finding): Promise<void> {
    if (proved.proof !== report.finding.proof) await this.recordVerification(report, proved);
  }

  end(): Promise<void> {
    return this.keep(this.plan.findings.follow());
  }

  private async keep(facts: Fact[], finished?: FinishedPass): Promise<void> {
    if (facts.length > 0 || finished) await this.sink.onFacts?.(facts, finished);
  }
}
