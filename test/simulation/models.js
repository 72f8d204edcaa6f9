// The scripted reviewer and verifier of one run. They never lie, and the reviewer rarely says anything twice.
import { bringsIn, citationOf, defectCalled, isFaulty, render, SETTINGS, textOf } from './program.js';

/** Where the change also alters the cited line, only the reviewer's words can tell that the cause is elsewhere. */
const blameOf = ({ base, head }, { id, cited }) =>
  cited && textOf(base.tree, id) !== textOf(head.tree, id) ? ` See ${SETTINGS}.` : '';

function claimOf(run, defect, wording) {
  const title = defect.titles[Math.sign(wording)];
  // The second wording explains as the first did. The third is for the verifier to recognise.
  const explanation = `${defect.titles[wording >> 1]}, whenever this path is taken.${blameOf(run, defect)}`;
  return { severity: 'P1', title, explanation, ...citationOf(run, defect) };
}

/** The line that decides, or its function where it is gone. */
function evidenceOn({ head: { tree } }, { id }) {
  const { places } = render(tree);
  return [{ ...(places.get(`cause ${id}`) ?? places.get(id) ?? places.get(tree[`line ${id}`].within)), side: 'head' }];
}

export class Models {
  /** Of each answer about a defect, its `title` and its `outcome`. */
  answers = [];

  /** `toReport` pairs a defect with one of three wordings. */
  constructor(run, toReport = []) {
    this.run = run;
    this.claims = toReport.map(([defect, wording]) => claimOf(run, defect, wording));
  }

  /** `shown` are the open findings that the pass was asked about. Nothing is returned where it fails. */
  read(shown) {
    if (this.run.hazard === 'the reading fails') return undefined;
    const findings = this.claims.splice(0);
    const gone = shown.filter(({ title }) => !isFaulty(this.run.head.tree, defectCalled(title)));
    this.answers.push(
      ...findings.map(({ title }) => ({ title, outcome: 'reported' })),
      ...gone.map(({ title }) => ({ title, outcome: 'fixed' })),
    );
    const fixOf = ({ key, title }) => ({ key, reason: 'Mended.', evidence: evidenceOn(this.run, defectCalled(title)) });
    return { findings, fixed: gone.map(fixOf) };
  }

  verify(title, nearby) {
    if (this.run.hazard === 'the verifier fails') return undefined;
    const defect = defectCalled(title);
    const outcome = bringsIn(this.run, defect) ? 'upheld' : 'refuted';
    const sameAs = nearby.find((other) => defectCalled(other.title) === defect)?.key;
    this.answers.push({ title, outcome });
    return { outcome, reason: `It is ${outcome}.`, evidence: evidenceOn(this.run, defect), ...(sameAs && { sameAs }) };
  }
}

/** Whether a model's answer was written before a kill. */
export const isAmong = (facts, { title, outcome }) =>
  facts.some(
    ({ finding }) =>
      finding?.title === title && (outcome === 'upheld' ? finding.status === 'verified' : !finding.carried),
  );
