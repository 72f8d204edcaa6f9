// Turns what passes and the verifier say into facts. It does no I/O.

import { overlaps } from '../../domain/citation.ts';
import { type ClosureFact, defectOf, distinct, type Fact, type FindingFact, named } from '../../domain/facts.ts';
import {
  type Claim,
  digestOfCode,
  type Finding,
  type Fix,
  frameAround,
  identify,
  isBlocker,
  isFromModel,
  isRemark,
  isSerious,
} from '../../domain/finding.ts';
import { compareReports, isRepeat } from '../../domain/likeness.ts';
import { dismisses, latestMarkOn } from '../../domain/mark.ts';
import { VERIFIER_PASS } from '../../domain/receipt.ts';
import { MASK } from '../../secrets/known-secrets.ts';
import { compareText, groupBy, memoize, unique } from '../../util/collections.ts';
import { digest } from '../../util/digest.ts';
import { causeOf } from './causes.ts';
import { groundsOf } from './closure.ts';
import { type Diff, type FileDiff, fileOf, isNamed } from './diff.ts';
import { copiesInBase, locate } from './locate.ts';
import { type Defect, markedIn, type Report, resolveFindings, type ScopedMark } from './resolve.ts';

const NEARBY_LINES = 10;
const MAX_UNCERTAIN_VERIFIED = 12;

/** A change's findings. Each method that learns something adds its facts, and returns them to be stored. */
export class Findings {
  facts: Fact[];
  automatic: Finding[] = [];
  /** Whether a P2 faces the verifier. */
  verifiesMinor = true;
  private readonly earlierKeys: ReadonlySet<string>;
  private readonly keys: Set<string>;
  private current?: Defect[];
  private latest = 0;
  private readonly matchOf = memoize((fact: FindingFact) => locate(fact, this.diff));

  /** `marks` are oldest first. `takenKeys` are those of findings that cannot bear on this change. */
  constructor(
    private readonly diff: Diff,
    facts: readonly Fact[],
    private readonly marks: readonly ScopedMark[],
    takenKeys: Iterable<string> = [],
  ) {
    this.facts = distinct(facts).sort((a, b) => compareText(a.at, b.at) || compareText(a.id, b.id));
    const findings = [...this.facts, ...marks].flatMap((one) => ('finding' in one ? one.finding : []));
    this.earlierKeys = new Set([...takenKeys, ...findings.map(({ key }) => key)]);
    this.keys = new Set(this.earlierKeys);
  }

  get known(): Defect[] {
    if (this.current) return this.current;
    const versions = this.facts.filter((fact) => fact.kind === 'finding');
    const matches = [...groupBy(versions, ({ defect }) => defect).values()]
      .flat()
      .flatMap((fact) => this.matchOf(fact) ?? []);
    const closures = this.facts.filter((fact) => fact.kind === 'closure');
    const keys = new Set<string>();
    // Two runs at once can give one key to two defects on a line.
    this.current = resolveFindings(this.diff, matches, closures, this.marks, this.automatic).map((known) => {
      const key = keys.has(known.finding.key) ? defectOf(known.finding).slice(0, 12) : known.finding.key;
      keys.add(key);
      return { ...known, finding: { ...known.finding, key } };
    });
    return this.current;
  }

  get open(): Defect[] {
    return this.known.filter(({ state }) => state === 'open');
  }

  /** The open ones that a model found. A pass is shown them, so that it does not report them again in other words. */
  get reported(): Defect[] {
    return this.open.filter(({ finding }) => isFromModel(finding));
  }

  /** Those that a model may call fixed: something has changed since a pass last reported them. */
  get closable(): Defect[] {
    return this.reported.filter(({ finding }) => finding.carried);
  }

  /** Of each open defect that a model found, the report that stands for it. */
  get leads(): Report[] {
    return this.reported.flatMap(({ reports }) => reports.slice(0, 1));
  }

  setAutomatic(findings: Finding[]): void {
    [this.automatic, this.current] = [findings, undefined];
  }

  /** One pass's claims, made while it read `files`. What it lists apart stays apart, however alike it sounds. */
  report(claims: readonly Claim[], files: readonly FileDiff[], calledFixed: readonly string[] = []): Fact[] {
    const listed = claims.filter((claim, at) => !claims.slice(0, at).some((other) => isRepeat(other, claim)));
    const restated = new Map<Claim, Defect>();
    const isRestated = (claim: Claim, known: Defect) => {
      const { finding } = known;
      if (known.reports.every(({ closure }) => closure) || [...restated.values()].includes(known)) return false;
      // An outdated finding's place is a guess.
      const isLost = finding.outdated && finding.title === claim.title && !calledFixed.includes(finding.key);
      const { startLine, endLine } = isLost ? claim : finding;
      return compareReports({ ...finding, startLine, endLine }, claim) === 'same';
    };
    for (const isExact of [true, false])
      for (const claim of listed.filter((one) => !restated.has(one))) {
        const fits = ({ finding }: Defect) => !isExact || finding.title === claim.title;
        const known = [...this.open, ...this.known].find((one) => fits(one) && isRestated(claim, one));
        if (known) restated.set(claim, known);
      }

    const keys: string[] = [...restated.values()].map(({ finding }) => finding.key);
    const facts = listed.map((claim) => {
      const known = restated.get(claim);
      // A graver report, or other words for one that has yet to be verified, faces the verifier on its own.
      const same = known?.reports.find(({ finding, closure }) => {
        const isSettled = finding.status !== 'unresolved' || isRepeat(finding, claim);
        return !closure && isFromModel(finding) && finding.severity <= claim.severity && isSettled;
      });
      const finding = same ? restatement(same.finding, claim) : identify(claim, this.keys);
      const beside = this.known.filter((one) => one.finding.path === claim.path && !overlaps(one.finding, claim));
      const apartFrom = unique([...keys, ...beside.map((one) => one.finding.key)]).filter(
        (key) => key !== known?.finding.key,
      );
      keys.push(finding.key);
      return this.version(finding, causeOf(this.diff, claim, files), { apartFrom });
    });
    return this.add(facts);
  }

  /** The reports that the verifier has to see: of each open defect, the gravest that could alter the verdict. */
  awaiting(isFull: boolean): Report[] {
    return this.open.flatMap(({ finding: lead, reports }) => {
      const isOwed = (finding: Finding) =>
        isSerious(finding)
          ? finding.status === 'unresolved'
          : this.verifiesMinor && finding.severity === 'P2' && finding.status !== 'verified' && isFromModel(finding);
      const isDue = ({ finding, closure }: Report) =>
        !closure && isOwed(finding) && (lead.status !== 'verified' || finding.severity < lead.severity);
      const first = reports.find(isDue);
      return first && (isFull || first.finding.verification?.outcome !== 'unsure') ? first : [];
    });
  }

  /** What a check with no model suspects, and the verifier has yet to see. It could not judge a masked secret. */
  get uncertain(): Report[] {
    const suspected = this.automatic.filter(({ certain, quote }) => !certain && !quote.includes(MASK));
    const due = suspected.slice(0, this.verifiesMinor ? MAX_UNCERTAIN_VERIFIED : 0).filter((one) => !one.verification);
    return this.open.flatMap(({ reports }) =>
      reports.length === 1 ? reports.filter((one) => due.includes(one.finding)) : [],
    );
  }

  /** The open and marked findings of earlier reviews that are near a report, and not plainly the same. */
  nearby({ finding }: Report): Finding[] {
    const own = this.known.find(({ reports }) => reports.some((one) => defectOf(one.finding) === defectOf(finding)));
    const file = fileOf(this.diff, finding);
    const latestMarks = [...new Map(this.marks.map((mark) => [mark.finding.key, mark])).values()];
    const marked = latestMarks.flatMap((mark) => {
      if (!file || !isNamed(file, mark.finding.path)) return [];
      // A mark that has lapsed is listed too, since its code may come back.
      return { ...(markedIn(file, mark, finding) ?? mark.finding), path: finding.path, mark };
    });
    const others = this.known.filter(({ reports: [lead] }) => !lead?.closure).map((known) => known.finding);
    const reach = isSerious(finding) ? NEARBY_LINES : 0;
    const around = { startLine: finding.startLine - reach, endLine: finding.endLine + reach };
    return [...new Map([...marked, ...others].map((one) => [one.key, one])).values()].filter(
      (other) =>
        other.key !== own?.finding.key &&
        other.path === finding.path &&
        !isRemark(other) &&
        (overlaps(other, around) || other.outdated) &&
        !this.isNew(other),
    );
  }

  isMarked(finding: Finding): boolean {
    return dismisses(latestMarkOn(finding, this.marks)?.outcome);
  }

  isNew({ key }: Finding): boolean {
    return !this.earlierKeys.has(key);
  }

  /** What the verifier or a proof made of a report. */
  recordVerification(report: Report, finding: Finding, sameAs?: Finding): Fact[] {
    const { verification } = finding;
    if (!isFromModel(finding)) return this.settleAutomatic(report.finding, finding);
    if (verification?.outcome !== 'refuted') {
      const link = sameAs && { sameAs: this.defectBehind(sameAs) };
      return this.add([this.followed({ ...report, finding: notLowered(report, finding) }, link)]);
    }
    const grounds = groundsOf(this.diff, report.matches, verification.evidence);
    return this.add([
      named({ ...this.written(finding), kind: 'closure', reason: 'refuted', verification, ...grounds }),
    ]);
  }

  /** A check's finding has no facts. One that the verifier makes a blocker has to outlast the check, so it gets some. */
  private settleAutomatic(suspected: Finding, finding: Finding): Fact[] {
    const settled = isSerious(finding) ? { ...finding, severity: suspected.severity } : finding;
    this.setAutomatic(this.automatic.map((one) => (one === suspected ? settled : one)));
    if (!isSerious(finding)) return [];
    const { signal: _, repeats: __, alsoIn = [], ...blocker } = { ...finding, pass: VERIFIER_PASS };
    // Each repeat that the verifier cites blocks on its own, so that mending the first does not close them all.
    const others = (blocker.verification?.evidence ?? [])
      .filter((cited) => alsoIn.includes(cited.path) && !(cited.path === blocker.path && overlaps(cited, blocker)))
      .map((cited): Finding => {
        const frame = frameAround(fileOf(this.diff, cited)?.[cited.side ?? 'head'] ?? [], cited);
        const { pass, severity, title, explanation, status, verification } = blocker;
        const claim = { pass, severity, title, explanation, ...cited, frame };
        return { ...identify(claim, this.keys), status, verification };
      });
    return this.add([blocker, ...others].map((one) => this.version(one, causeOf(this.diff, one, this.diff.files), {})));
  }

  private defectBehind(finding: Finding): string {
    return defectOf(this.known.find((known) => known.finding.key === finding.key)?.reports[0]?.finding ?? finding);
  }

  /** `isLasting` is false where the evidence does not tell the fixed code from the faulty. */
  fix(key: string, fix: Fix, isLasting = true): Fact[] {
    const reports = this.open.find(({ finding }) => finding.key === key && finding.carried)?.reports ?? [];
    return this.add(
      reports.flatMap(({ finding, matches }): ClosureFact[] => {
        const { witnesses, ...grounds } = groundsOf(this.diff, matches, fix.evidence);
        const closure = { ...this.written(finding), kind: 'closure', reason: 'fixed', fix, ...grounds } as const;
        return matches.length > 0 ? [named({ ...closure, ...(isLasting && { witnesses }) })] : [];
      }),
    );
  }

  /** Records the lines on which open findings stand now, so that each can be found from there too. */
  follow(): Fact[] {
    const versionOf = ({ finding: { path, frame, status }, cause }: FindingFact) =>
      digest(path, frame?.lines, status, cause?.own, cause?.others);
    const reports = this.open.flatMap(({ reports }) => reports.filter((one) => !one.closure && one.matches.length > 0));
    return this.add(
      reports.flatMap((report) => {
        const fact = this.followed(report);
        return report.matches.some((match) => versionOf(match.fact) === versionOf(fact)) ? [] : fact;
      }),
    );
  }

  private followed({ finding, matches }: Report, more?: Partial<FindingFact>): FindingFact {
    const others = unique(matches.flatMap(({ causes }) => causes.map(({ hunk }) => hunk.footprint)));
    const facts = matches.map(({ fact }) => fact);
    const apartFrom = unique(facts.flatMap((fact) => fact.apartFrom ?? []));
    const sameAs = facts.findLast((fact) => fact.sameAs)?.sameAs;
    return this.version(finding, { own: causeOf(this.diff, finding, []).own, others }, { apartFrom, sameAs, ...more });
  }

  private version(finding: Finding, cause: FindingFact['cause'], more: Partial<FindingFact>): FindingFact {
    const { mergeBase, head } = this.diff;
    const file = digestOfCode(fileOf(this.diff, finding)?.[finding.side ?? 'head'] ?? []);
    const fact = named({ ...this.written(finding), kind: 'finding', mergeBase, head, finding, cause, file, ...more });
    const lookAlikes = Math.max(0, (locate(fact, this.diff)?.copies ?? 0) - 1);
    return { ...fact, lookAlikes, copiesInBase: copiesInBase(this.diff, finding) };
  }

  /** A fact is later than all that it was made from, whatever the clocks of other machines said. */
  private written(finding: Finding) {
    this.latest = Math.max(Date.now(), this.latest + 1, Date.parse(this.facts.at(-1)?.at ?? '') + 1 || 0);
    return { at: new Date(this.latest).toISOString(), defect: defectOf(finding), tree: this.diff.tree };
  }

  private add(facts: Fact[]): Fact[] {
    if (facts.length > 0) [this.facts, this.current] = [[...this.facts, ...facts], undefined];
    return facts;
  }
}

/** The wording stays, so that one defect reads the same from push to push. Only a guessed place gives way. */
function restatement({ outdated, carried: _, ...known }: Finding, claim: Claim): Finding {
  const { startLine, endLine, quote, frame, suggestion, pass } = claim;
  const alsoFoundBy = unique([...(known.alsoFoundBy ?? []), pass]).filter((one) => one !== known.pass);
  return {
    ...known,
    ...(outdated && { startLine, endLine, quote, frame, suggestion }),
    ...(alsoFoundBy.length > 0 && { alsoFoundBy }),
  };
}

/** A blocker that was verified on these very lines keeps its severity. */
function notLowered({ finding: { severity }, matches }: Report, finding: Finding): Finding {
  const wasVerified = matches.some(({ fact, isSameCode }) => isSameCode && isBlocker(fact.finding));
  if (!wasVerified || finding.severity <= severity || !finding.verification) return finding;
  const { regradedFrom: _, ...verification } = finding.verification;
  return { ...finding, severity, verification };
}
