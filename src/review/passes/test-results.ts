// A thorough review runs the tests that name the changed code before it asks.
import { bothEnds } from '../../util/both-ends.ts';
import { memoize, unique } from '../../util/collections.ts';
import { quoted } from '../../util/text.ts';
import type { Commands } from '../commands.ts';
import type { Investigation } from '../evidence/investigation.ts';
import { relatedTests } from '../evidence/related-tests.ts';
import type { Background } from '../prompting/briefing.ts';

export function testResultsBy(commands: Commands, investigation: Investigation): Background['testResults'] {
  const outcomeOf = memoize((command: string) => commands.runOnBothSides(command));
  return async (unit, maxBytes) => {
    const runs = await relatedTests(investigation, unique(unit.map(({ file }) => file)));
    const wanted = runs.flatMap(({ command }) => command ?? []);
    const blocks: string[] = [];
    for (const command of wanted) {
      const { head, base } = await outcomeOf(command);
      const isGreen = head.outcome === 'passed' && base.outcome === 'passed';
      const ends = [head, base].map(({ text }) => bothEnds(text, maxBytes / wanted.length / 2).join('\n'));
      blocks.push([quoted(command), ...(isGreen ? ['It passes on both sides.'] : ends)].join('\n'));
    }
    return blocks.join('\n\n');
  };
}
