import type { BaseOptions, SettingOptions } from '../../../app/options.ts';
import { doctor } from '../../../app/setup/doctor.ts';
import { inert, painter } from '../../../report/terminal-text.ts';
import { asCaller } from '../caller.ts';
import { EXIT, type GlobalOptions, printJson, usesColor } from '../output.ts';

const COLORS = { ok: 'green', warning: 'yellow', failed: 'red' } as const;

export async function run(options: GlobalOptions & BaseOptions & SettingOptions): Promise<number> {
  const { ok, checks } = await doctor(asCaller(options));
  const paint = painter(usesColor(process.stdout));
  const lines = checks.map(
    ({ name, status, detail }) => `${paint(COLORS[status], status.padEnd(7))} ${name}: ${inert(detail)}\n`,
  );
  if (options.json) printJson({ ok, checks });
  else process.stdout.write(lines.join(''));
  return ok ? EXIT.ok : EXIT.cannotRun;
}
