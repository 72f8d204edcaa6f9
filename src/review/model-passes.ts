import pLimit from 'p-limit';
import { type Claim, type Finding, isSameDefect, type Names } from '../domain/finding.ts';
import { pathsOf } from '../evidence/units.ts';
import { backgroundOf, type Told } from './briefing.ts';
import { jobsFor } from './jobs.ts';
import { assignFindings, closable } from './open-findings.ts';
import { awaitsVerifier, type Plan } from './plan.ts';
import type { Prover } from './proofs/prover.ts';
import { writeProof } from './proofs/write.ts';
import { readUnit } from './read-unit.ts';
import type { Judged } from './receipt.ts';
import { roomFor } from './room.ts';
import { Session, type SessionOptions } from './session.ts';
import { decideStanding } from './standing.ts';
import type { Study } from './study.ts';
import { verify } from './verifier.ts';

/** Every unit through the passes that it is owed, then every P0 and P1 through the verifier and on to its proof. */
export async function runModelPasses(
  plan: Plan,
  study: Study,
  told: Told,
  names: Names,
  prover: Prover,
  options: SessionOptions,
): Promise<Judged> {
  const { settings, models } = options;
  const session = new Session(options);
  const background = await backgroundOf(study, settings, told);
  const room = roomFor(models, settings);
  const unverified = plan.carried.open.filter((one) => awaitsVerifier(one, plan.mode === 'full'));
  session.keepForVerifying(
    unverified.map(({ finding }) => finding),
    room.diff,
  );

  const jobs = jobsFor(study, settings.lenses, room.diff);
  const open = closable(plan);
  const assigned = assignFindings(open, jobs);
  const desk = {
    session,
    background,
    lenses: settings.lenses,
    closable: new Set(open.map(({ finding }) => finding.key)),
  };
  const readings = (
    await pLimit(settings.concurrency).map(jobs, (job) => readUnit(job, assigned.get(job) ?? [], desk, room))
  ).flat();

  const unitOf = (claim: Claim) => readings.find(({ claims }) => claims.some((one) => isSameDefect(one, claim)))?.unit;
  const shownFor = (finding: Finding, sources: string[]) =>
    unitOf(finding) ?? sources.flatMap((path) => study.parts.get(path) ?? []);
  const verifications: Promise<Finding>[] = [];
  const standing = await decideStanding(plan, names, {
    claimsByPass: readings.map(({ claims }) => claims),
    staticClaims: study.staticClaims,
    fixes: new Map(readings.flatMap(({ fixes }) => fixes)),
    pathsReadFor: (claim) => pathsOf(unitOf(claim) ?? []),
    verify(finding, sources) {
      const verified = verify(finding, shownFor(finding, sources), desk, room);
      verifications.push(verified);
      return verified;
    },
    prove: (finding, wasJustVerified, sources) =>
      prover.prove(finding, wasJustVerified, async (attempt) => {
        // Proofs get the budget that verifying leaves.
        for (const verified of verifications) await verified;
        return writeProof(finding, shownFor(finding, sources), desk, room, attempt);
      }),
  });
  const invalid = readings
    .flatMap(({ unfounded }) => unfounded)
    .map((claim) => ({ ...names.identify(claim), reason: 'evidence_invalid' as const }));
  const { passes, usage, refusal } = session;
  return { ...standing, dismissed: [...standing.dismissed, ...invalid], readings, passes, usage, refusal };
}
