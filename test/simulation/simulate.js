// Plays histories through a driver, and holds each review to the oracle.
import { MOVE_NAMES, randomOf, roundsOf } from './histories.js';
import { Models } from './models.js';
import { Case, FREE, MUST_BLOCK, MUST_PASS } from './oracle.js';
import { bringsIn, defectCalled } from './program.js';

const KINDS = ['added', 'replaced', 'removed', 'remote'];
export const EVERYTHING = [
  ...[...MOVE_NAMES, ...MUST_BLOCK, ...MUST_PASS, ...FREE],
  ...KINDS.flatMap((kind) => [`blocked: ${kind}`, `passed: ${kind}`]),
  ...['mark', 'take a mark back', 'report again', 'same as --full', 'same in any order'],
];

class Breach extends Error {}

const summaryOf = ({ verdict, open }) => `${verdict} [${open.map(({ title }) => title).sort()}]`;
const isFaultless = ({ hazard = '' }, { isKilled }) => !isKilled && !hazard.endsWith('fails');

function check(run, result, one, count) {
  const expected = one.expectation(run);
  if (!expected || result.isKilled) return;
  const { kind, titles } = one.defect;
  const isOpen = result.open.some(({ title }) => titles.includes(title));
  const breach = (rule) => new Breach(`${rule}: "${titles[0]}" (${kind}, ${expected}) got ${summaryOf(result)}`);
  if (MUST_BLOCK.includes(expected)) {
    const isBlocked = isFaultless(run, result) ? result.verdict === 'request_changes' : result.verdict !== 'approve';
    if (!isOpen || !isBlocked) throw breach('a known defect was lost');
    count(`blocked: ${kind}`);
  } else if (MUST_PASS.includes(expected)) {
    if (!isFaultless(run, result)) return;
    if (isOpen) throw breach('a sound change was blocked');
    count(`passed: ${kind}`);
  }
  count(expected);
}

async function play(seed, driver, rounds, count) {
  const random = randomOf(seed);
  const cases = new Map();
  const caseOf = (defect) => cases.get(defect) ?? cases.set(defect, new Case(defect)).get(defect);
  const marks = new Map();

  for (const { moves, runs, defects } of roundsOf(randomOf(-seed), rounds)) {
    for (const move of moves) count(move);
    const models = runs.map((run) => {
      const due = defects.filter((one) => bringsIn(run, one) && random.chance(caseOf(one).isReported ? 0.08 : 0.9));
      if (due.some((one) => caseOf(one).isReported)) count('report again');
      const wordingOf = (one) => (caseOf(one).isReported ? random.below(3) : 0);
      return new Models(
        run,
        due.map((one) => [one, wordingOf(one)]),
      );
    });
    const results = await driver.review(runs, models, random);
    driver.trace?.({ moves, runs, models, results });
    // Neither of two runs at once need know what the other learns.
    for (const [at, run] of runs.entries()) {
      count('reviews');
      for (const one of cases.values()) check(run, results[at], one, count);
      for (const { title } of models[at].answers)
        if (caseOf(defectCalled(title)).expectation(run) === 'landed') count('landed, and put to the verifier');
      if (isFaultless(run, results[at]) && results[at].verdict === 'incomplete')
        throw new Breach(`a faultless review got ${summaryOf(results[at])}`);
    }
    for (const [at, run] of runs.entries()) {
      const { isKilled, isKept, open } = results[at];
      for (const answer of models[at].answers)
        if (!isKilled || answer.outcome === 'refuted' || isKept(answer))
          caseOf(defectCalled(answer.title)).hear(run, answer.outcome);
      for (const defect of isKilled ? [] : open.map(({ title }) => defectCalled(title)))
        if (bringsIn(run, defect)) caseOf(defect).see(run);
    }

    const [[run], [result]] = [runs, results];
    if (runs.length === 1 && isFaultless(run, result))
      for (const [name, again] of Object.entries(driver.repeats)) {
        if (!random.chance(0.2)) continue;
        const other = await again(run, new Models(run), random);
        if (summaryOf(other) !== summaryOf(result))
          throw new Breach(`not the ${name}: ${summaryOf(result)} and then ${summaryOf(other)}`);
        count(name);
      }

    const [marked] = marks.keys();
    const finding = result.open?.find(({ title }) => bringsIn(run, defectCalled(title)));
    if (marked && random.chance(0.4)) {
      await driver.takeBack(marks.get(marked), random);
      marks.delete(marked);
      marked.marked = undefined;
      count('take a mark back');
    } else if (!marked && finding && random.chance(driver.markChance ?? 0.12)) {
      const one = caseOf(defectCalled(finding.title));
      marks.set(one, await driver.mark(finding, result));
      one.mark(run);
      count('mark');
    }
  }
}

/** `open` makes a driver for one history. Each breach names its seed, which alone plays that history again. */
export async function simulate(open, { from = 1, histories, rounds = 5, maxBreaches = 10 }) {
  const counts = {};
  const count = (name) => {
    counts[name] = (counts[name] ?? 0) + 1;
  };
  const breaches = [];
  for (let seed = from; seed < from + histories && breaches.length < maxBreaches; seed++) {
    count('histories');
    const driver = await open(count);
    try {
      await play(seed, driver, rounds, count);
    } catch (error) {
      if (!(error instanceof Breach)) throw new Error(`seed ${seed} crashed`, { cause: error });
      breaches.push(`seed ${seed}: ${error.message}`);
    } finally {
      await driver.close?.();
    }
  }
  return { counts, breaches };
}

/** `SIMULATION_FROM` and `SIMULATION_HISTORIES` choose other seeds. */
export const seeds = (histories, { env } = process) => ({
  from: Number(env.SIMULATION_FROM ?? 1),
  histories: Number(env.SIMULATION_HISTORIES ?? histories),
});

/** Those of `names` that happened fewer than `least` times. */
export const rare = (counts, names, least = 1) => names.filter((name) => (counts[name] ?? 0) < least);
