import { expect, it } from 'vitest';
import { loadCore } from './load-core.js';
import { FREE } from './oracle.js';
import { PureDriver } from './pure-driver.js';
import { EVERYTHING, rare, simulate } from './simulate.js';

const FAULTS = [
  {
    what: 'a fix that still counts once it is undone',
    ...{ file: 'closure.ts', sound: 'if (tree === diff.tree) return true;', faulty: 'return true;' },
    breach: 'a known defect was lost',
  },
  {
    what: 'a cause in another file that is forgotten',
    ...{ file: 'causes.ts', sound: 'MAX_CAUSES = 300', faulty: 'MAX_CAUSES = 0' },
    breach: 'a known defect was lost',
  },
  {
    what: 'a mark that still dismisses once it is taken back',
    ...{ file: 'resolve.ts', sound: "dismisses(mark?.outcome) ? 'marked'", faulty: "mark ? 'marked'" },
    breach: 'a known defect was lost',
  },
  {
    what: 'a fix that is outweighed by a report on any tree',
    ...{ file: 'closure.ts', sound: '? [tree, diff.tree].includes(fact.tree) &&', faulty: '?' },
    breach: 'a sound change was blocked',
  },
];

async function simulateCore(options, fault) {
  const core = await loadCore(fault);
  return simulate(() => new PureDriver(core), options);
}

it('keeps its promises in 200 seeded histories', async () => {
  const { counts, breaches } = await simulateCore({ histories: 200 });
  expect(breaches).toEqual([]);
  expect(rare(counts, EVERYTHING).filter((name) => !FREE.includes(name))).toEqual([]);
});

it.each(FAULTS)('finds $what', async (fault) => {
  const { breaches } = await simulateCore({ histories: 200, maxBreaches: 1 }, fault);
  expect(breaches).toEqual([expect.stringContaining(fault.breach)]);
});
