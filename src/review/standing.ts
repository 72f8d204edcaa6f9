// Decides which findings stand, from this run's claims, the earlier findings, the marks and the verifier.
import {
  type Claim,
  type DismissedFinding,
  type Finding,
  type Fix,
  isFromModel,
  isRepeat,
  isSerious,
  type Merged,
  mergeDuplicates,
  type Names,
} from '../domain/finding.ts';
import { dismisses } from '../domain/mark.ts';
import { carriedTo, type Proof, treesOf } from '../domain/proof.ts';
import type { Tracked } from '../domain/state.ts';
import type { Carried } from './carry.ts';
import { closedByFix, closedByLeaving } from './closing.ts';
import { isSameStatic, pair } from './pairing.ts';
import { awaitsVerifier, type Plan } from './plan.ts';

const MOST_DORMANT = 200;

export interface Reports {
  claimsByPass: Claim[][];
  /** Missing where the checks did not run, because the code is the same. */
  staticClaims?: Claim[];
  /** By key. */
  fixes: ReadonlyMap<string, Fix>;
  /** The paths that were read when a claim was made. */
  pathsReadFor(claim: Claim): string[];
  verify?(finding: Finding, sources: string[]): Promise<Finding>;
  prove?(finding: Finding, wasJustVerified: boolean, sources: string[]): Promise<Finding>;
}

export interface Standing {
  findings: Finding[];
  dismissed: DismissedFinding[];
  tracked: Tracked[];
}

type Entry = Pick<Tracked, 'finding' | 'sources' | 'reportedIn' | 'original'>;

export async function decideStanding(plan: Plan, names: Names, reports: Reports): Promise<Standing> {
  const { change, carried, marks, headTree } = plan;

  const sourcesOf = (claim: Claim) => {
    const own = change.listed.find(({ path, before }) => path === claim.path || before?.path === claim.path);
    return own ? [own.path] : reports.pathsReadFor(claim);
  };
  const judge = async (entry: Entry, isDue: boolean): Promise<Entry> => {
    const { mark: _, ...bare } = entry.finding;
    const mark = await marks.on(bare);
    const proof = bare.proof && carriedTo(treesOf(plan), bare.proof);
    const finding = { ...bare, id: names.idOf(bare), ...(mark && { mark }), ...(proof && { proof }) };
    return { ...entry, finding: await examine({ ...entry, finding }, isDue, bare.proof, reports) };
  };
  const carry = (earlier: Carried, reportedIn = earlier.reportedIn) =>
    judge(
      {
        ...earlier,
        reportedIn,
        finding: { ...earlier.finding, ...(earlier.reportedIn !== headTree && { carried: true }) },
      },
      awaitsVerifier(earlier, plan.mode === 'full'),
    );

  const enter = async ({ claim, twins }: Merged, earlier?: Carried): Promise<Entry[]> => {
    const known = earlier && isFromModel(claim) ? earlier : undefined;
    const isGraver = known && claim.severity < known.finding.severity;
    const entry = { sources: known?.sources ?? sourcesOf(claim), reportedIn: headTree };
    const judged =
      known && !isGraver
        ? await carry(restated(known, claim), headTree)
        : await judge({ ...entry, finding: names.identify(claim, earlier?.finding.key) }, true);
    if (!isDismissed(judged.finding)) {
      // Doubt about a graver report takes nothing from what was verified.
      const isWeaker = isGraver && known.finding.status === 'verified' && judged.finding.status !== 'verified';
      return [isWeaker ? await carry(restated(known, claim), headTree) : judged];
    }

    // Refuting a graver report of a defect does not close the milder one.
    const entries =
      isGraver && isRefuted(judged.finding)
        ? [{ ...judged, finding: rekeyed(judged.finding, names) }, await carry(known)]
        : [judged];
    // Twins were merged on their wording, so one that says something else does not go along with the first.
    const [next, ...rest] = twins.filter((twin) => isSerious(twin) && !isRepeat(twin, claim));
    const others = next ? await enter({ claim: next, twins: rest }) : [];
    return [...entries, ...others.filter(({ finding }) => !dismisses(finding.mark?.outcome))];
  };

  const merged = mergeDuplicates([...reports.claimsByPass, reports.staticClaims ?? []]);
  const pairs = pair(merged, carried.open, reports.fixes);
  const paired = new Set(pairs.map(({ earlier }) => earlier));
  const { closed, kept } = sortUnreported(
    carried.open.filter((one) => !paired.has(one)),
    reports,
  );
  const entries = (
    await Promise.all([...pairs.map(({ report, earlier }) => enter(report, earlier)), ...kept.map((one) => carry(one))])
  ).flat();

  const fixed = (finding: Finding, fix: Fix) => ({
    ...finding,
    id: names.idOf(finding),
    reason: 'fixed' as const,
    fix,
  });
  const findings = entries.map(({ finding }) => finding);
  const dormant = [
    ...(await Promise.all(
      closed.flatMap(({ earlier, fix }) => (isFromModel(earlier.finding) ? closedByFix(earlier, fix, change) : [])),
    )),
    ...carried.left.map(closedByLeaving),
    ...carried.dormant,
  ];
  return {
    findings: findings.filter((finding) => !isDismissed(finding)),
    dismissed: [
      ...findings
        .filter(isDismissed)
        .map((one) => ({ ...one, reason: isRefuted(one) ? ('refuted' as const) : ('marked' as const) })),
      ...closed.map(({ earlier, fix }) => fixed(earlier.finding, fix)),
      ...carried.left.map(({ finding }) =>
        fixed(finding, { reason: 'Its file left the change, or was deleted.', evidence: [] }),
      ),
    ],
    tracked: [
      ...entries
        .filter(({ finding }) => !isRefuted(finding))
        .map(({ finding, sources, reportedIn, original }) => {
          const blob = change[finding.side ?? 'head'].entries.get(finding.path)?.id;
          const revisions = { mergeBase: change.base.id, head: change.head.id };
          return { finding, sources, reportedIn, blob, ...revisions, ...(finding.outdated && { original }) };
        }),
      ...dormant.slice(0, MOST_DORMANT),
    ],
  };
}

/** The verifier, then a proof. An intended change reproduces too, so a proof settles nothing without the verifier. */
async function examine({ finding, sources }: Entry, isDue: boolean, earlier: Proof | undefined, reports: Reports) {
  if (isDismissed(finding)) return finding;
  const needsVerifier = isDue && finding.status === 'unresolved';
  const verified = (needsVerifier && (await reports.verify?.(finding, sources))) || finding;
  if (isRefuted(verified)) return verified;
  const proved = (await reports.prove?.(verified, needsVerifier, sources)) ?? verified;
  const hasSeenProof = (needsVerifier ? finding.proof : earlier)?.outcome === 'reproduced';
  const goesBack = proved.status === 'unresolved' && proved.proof?.outcome === 'reproduced' && !hasSeenProof;
  return (goesBack && (await reports.verify?.(proved, sources))) || proved;
}

/** A model's finding closes on a valid fix. One that needs no model closes when its check has run without finding it. */
function sortUnreported(unreported: Carried[], { staticClaims, fixes }: Reports) {
  const closed: { earlier: Carried; fix: Fix }[] = [];
  const kept: Carried[] = [];
  for (const earlier of unreported) {
    const { finding } = earlier;
    if (isFromModel(finding) || !staticClaims) {
      const fix = fixes.get(finding.key);
      if (fix) closed.push({ earlier, fix });
      else kept.push(earlier);
    } else if (!earlier.isMarked && !staticClaims.some((claim) => isSameStatic(claim, finding))) {
      closed.push({ earlier, fix: { reason: 'The check no longer finds it.', evidence: [] } });
    }
  }
  return { closed, kept };
}

const isRefuted = ({ verification }: Finding) => verification?.outcome === 'refuted';
const isDismissed = (finding: Finding) => isRefuted(finding) || dismisses(finding.mark?.outcome);

/** The wording stays, so that one defect reads the same from push to push. Only a guessed place gives way. */
function restated(earlier: Carried, { startLine, endLine, quote, frame, suggestion }: Claim): Carried {
  const { outdated, ...finding } = earlier.finding;
  return outdated ? { ...earlier, finding: { ...finding, startLine, endLine, quote, frame, suggestion } } : earlier;
}

function rekeyed(finding: Finding, names: Names): Finding {
  const key = names.newKey(finding);
  return { ...finding, key, id: names.idOf({ ...finding, key }) };
}
