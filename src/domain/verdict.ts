import { isSerious } from './finding.ts';
import { GENERAL_PASS, isRead, type Receipt, STATES, type State, VERIFIER_PASS } from './receipt.ts';

type VerdictInput = Pick<Receipt, 'model' | 'passes' | 'coverage' | 'findings'>;

export function decide({ model, passes, coverage, findings }: VerdictInput): Pick<Receipt, 'verdict' | 'states'> {
  const serious = findings.filter(isSerious);
  const allRead = model !== null && coverage.files.every((file) => isRead(file) || file.status === 'excluded');
  const lenses = passes.filter(({ name }) => name !== GENERAL_PASS && name !== VERIFIER_PASS);
  const holds: Record<State, boolean> = {
    reviewed: allRead,
    partially_reviewed: !allRead,
    finding_verified: serious.some(({ status }) => status === 'verified'),
    finding_unresolved: serious.some(({ status }) => status !== 'verified'),
    specialist_failed: lenses.some(({ status }) => status === 'failed'),
    evidence_invalid: passes.some(({ status }) => status === 'evidence_invalid'),
    budget_exhausted: passes.some(({ status }) => status === 'budget_exhausted'),
  };
  const states = STATES.filter((state) => holds[state]);

  if (model !== null && holds.finding_verified) return { verdict: 'request_changes', states };
  const clean = allRead && serious.length === 0 && passes.every(({ status }) => status === 'completed');
  return { verdict: clean ? 'approve' : 'incomplete', states };
}
