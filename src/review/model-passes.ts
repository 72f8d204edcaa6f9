import pLimit from 'p-limit';
import {
  type Claim,
  type DismissedFinding,
  type Finding,
  isRepeat,
  isSameDefect,
  isSerious,
  type Merged,
  mergeDuplicates,
} from '../domain/finding.ts';
import { type Part, pack } from '../evidence/units.ts';
import { type Background, roomIn } from './briefing.ts';
import { readUnit, type UnitReading } from './read-unit.ts';
import { Session, type SessionOptions } from './session.ts';
import { verify } from './verifier.ts';

export interface Judged extends Pick<Session, 'passes' | 'usage' | 'refusal'> {
  readings: UnitReading[];
  findings: Finding[];
  dismissed: DismissedFinding[];
}

const isRefuted = ({ verification }: Finding) => verification?.outcome === 'refuted';

/** Every unit through the general pass and its lenses, then every P0 and P1 through the verifier. */
export async function runModelPasses(
  parts: Part[],
  background: Background,
  identify: (claim: Claim) => Finding,
  options: SessionOptions,
): Promise<Judged> {
  const { change, settings, models } = options;
  const session = new Session(options);
  // All passes read the same briefing, so it has to fit the smallest model.
  const room = roomIn(Math.min(...[...models.values()].map(({ contextTokens }) => contextTokens)));
  const desk = { session, background, lenses: settings.lenses };
  const readings = (
    await pLimit(settings.concurrency).map(pack(parts, room.diff), (unit) => readUnit(unit, desk, room))
  ).flat();

  // The verifier sees what the finder saw.
  const evidenceFor = (finding: Finding) =>
    readings.find(({ claimsByPass }) => claimsByPass.flat().some((claim) => isSameDefect(claim, finding)))?.briefing
      .text ?? '';

  /** Twins were merged on their wording, so one that says something else is not refuted along with the first. */
  const settle = async ({ claim, twins }: Merged): Promise<Finding[]> => {
    const finding = identify(claim);
    if (finding.status !== 'unresolved') return [finding];
    const judged = await verify(finding, evidenceFor(finding), session, change);
    const [next, ...rest] = isRefuted(judged) ? twins.filter((twin) => isSerious(twin) && !isRepeat(twin, claim)) : [];
    return next ? [judged, ...(await settle({ claim: next, twins: rest }))] : [judged];
  };
  const merged = mergeDuplicates([...readings.flatMap(({ claimsByPass }) => claimsByPass), background.staticClaims]);
  const judged = (await Promise.all(merged.map(settle))).flat();

  return {
    readings,
    findings: judged.filter((finding) => !isRefuted(finding)),
    dismissed: [
      ...judged.filter(isRefuted).map((finding) => ({ ...finding, reason: 'refuted' as const })),
      ...readings
        .flatMap(({ unfounded }) => unfounded)
        .map((claim) => ({ ...identify(claim), reason: 'evidence_invalid' as const })),
    ],
    passes: session.passes,
    usage: session.usage,
    refusal: session.refusal,
  };
}
