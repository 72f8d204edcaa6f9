// Reads the results of a SARIF 2.1 file.
import * as z from 'zod';
import { decodeText } from '../../util/encoding.ts';
import { CannotRun, messageOf } from '../../util/errors.ts';
import type { LinterResult } from './linter-results.ts';

const artifact = z.object({ uri: z.string().optional(), index: z.int().optional() });
const place = z.object({
  artifactLocation: artifact.optional(),
  region: z.object({ startLine: z.int().optional(), endLine: z.int().optional() }).optional(),
});
const result = z.object({
  ruleId: z.string().nullish(),
  kind: z.string().optional(),
  message: z.object({ text: z.string().optional() }).optional(),
  locations: z.array(z.object({ physicalLocation: place.optional() })).nullish(),
});
const run = z.object({
  tool: z.object({ driver: z.object({ name: z.string() }) }).optional(),
  artifacts: z.array(z.object({ location: artifact.optional() })).nullish(),
  results: z.array(result).nullish(),
});
const log = z.object({ runs: z.array(run) });

/** A URI by the standard, though some linters write a plain path. */
const pathOf = (uri: string) =>
  new URLSearchParams(`=${uri.replace(/[+&]/g, encodeURIComponent)}`).get('')?.replaceAll('\\', '/') ?? uri;

export function parseSarif(bytes: Buffer, name: string): LinterResult[] {
  let parsed: z.infer<typeof log>;
  try {
    parsed = log.parse(JSON.parse(decodeText(bytes)));
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? `see ${error.issues[0]?.path.join('.') || 'its start'}` : messageOf(error);
    throw new CannotRun(`--leads: ${name} is not SARIF 2.1: ${cause}`);
  }
  return parsed.runs.flatMap(({ tool, artifacts, results }) =>
    (results ?? []).flatMap(({ ruleId, kind, message, locations }) => {
      const { artifactLocation: file, region: { startLine, endLine = startLine } = {} } =
        locations?.[0]?.physicalLocation ?? {};
      const uri = file?.uri ?? artifacts?.[file?.index ?? -1]?.location?.uri;
      if (!uri || !startLine || !endLine || kind === 'pass' || kind === 'notApplicable') return [];
      const rule = [tool?.driver.name, ruleId].filter(Boolean).join(' ');
      return { path: pathOf(uri), startLine, endLine, text: `${rule}: ${message?.text ?? ''}` };
    }),
  );
}
