import pLimit from 'p-limit';
import { type DismissedFinding, type Finding, identify, isSameDefect, mergeDuplicates } from '../domain/finding.ts';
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

/** Every unit through the general pass and its lenses, then every P0 and P1 through the verifier. */
export async function runModelPasses(
  parts: Part[],
  background: Background,
  identity: unknown,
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

  const standing = mergeDuplicates([...readings.flatMap(({ claims }) => claims), ...background.staticClaims]);
  const named = identify([...standing, ...readings.flatMap(({ unfounded }) => unfounded)], identity);

  // The verifier sees what the finder saw.
  const evidenceFor = (finding: Finding) =>
    readings.find(({ claims }) => claims.some((claim) => isSameDefect(claim, finding)))?.briefing.text ?? '';
  const judged = await Promise.all(
    named
      .slice(0, standing.length)
      .map((finding) =>
        finding.status === 'unresolved' ? verify(finding, evidenceFor(finding), session, change) : finding,
      ),
  );
  const isRefuted = ({ verification }: Finding) => verification?.outcome === 'refuted';
  return {
    readings,
    findings: judged.filter((finding) => !isRefuted(finding)),
    dismissed: [
      ...judged.filter(isRefuted).map((finding) => ({ ...finding, reason: 'refuted' as const })),
      ...named.slice(standing.length).map((finding) => ({ ...finding, reason: 'evidence_invalid' as const })),
    ],
    passes: session.passes,
    usage: session.usage,
    refusal: session.refusal,
  };
}
