// Seeded histories: what authors, maintainers and machines do to a repository between reviews and during them.
import {
  contentsOf,
  DEFECTS,
  EDITS,
  FILES,
  FUNCTIONS,
  idsIn,
  isFaulty,
  merge,
  PLAIN_LINES,
  SETTINGS,
} from './program.js';

/** Mulberry32. */
export function randomOf(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (count) => Math.floor(next() * count);
  const shuffle = (all) =>
    all
      .map((one) => [next(), one])
      .sort(([a], [b]) => a - b)
      .map(([, one]) => one);
  return { next, below, shuffle, pick: (all) => all[below(all.length)], chance: (share) => next() < share };
}

class History {
  commits = [];
  branch = 'feature';
  settings = 0;
  serial = 0;

  constructor(random) {
    this.random = random;
    this.defects = random.shuffle(DEFECTS).slice(0, 1 + random.below(2));
    const tree = { 'path limits': SETTINGS };
    for (const file of FILES) tree[`path ${file}`] = `src/${file}.js`;
    for (const [at, name] of FUNCTIONS.entries()) {
      tree[`function ${name}`] = { within: FILES[at % 2], order: at };
      for (let count = 2 + random.below(2); count > 0; count--) Object.assign(tree, this.newLine(undefined, name));
    }
    for (const { id, alike } of this.defects)
      Object.assign(tree, { [`line ${id}`]: this.spot(), [`state ${id}`]: 'sound' }, this.newLine(alike));
    this.main = this.commit(tree, []);
    this.main.base = this.main;
    this.head = this.main;
  }

  spot(within = this.random.pick(FUNCTIONS)) {
    return { within, order: this.random.next() };
  }

  newLine(text = this.random.pick(PLAIN_LINES), within = undefined) {
    const id = `l${this.serial++}`;
    return { [`line ${id}`]: this.spot(within), [`text ${id}`]: text };
  }

  /** `base` is the commit's merge base with main. */
  commit(tree, parents, base = parents[0]?.base) {
    const commit = { id: this.commits.length + 1, tree, parents, base };
    this.commits.push(commit);
    return commit;
  }

  push(tree, parents = [this.head], base = this.head.base) {
    this.head = this.commit(tree, parents, base);
    return true;
  }

  advanceMain(tree) {
    this.main = this.commit(tree, [this.main]);
    this.main.base = this.main;
    return true;
  }

  /** Every commit that is or was on a branch. */
  get proposed() {
    return this.commits.filter((commit) => commit.base !== commit);
  }

  get isAhead() {
    return this.head !== this.head.base;
  }

  defect(test) {
    return this.random.pick(this.defects.filter(test));
  }

  edit(tree, id) {
    return id && { [`edits ${id}`]: (tree[`edits ${id}`] ?? 0) ^ (1 << this.random.below(EDITS.length)) };
  }
}

const plainLine = ({ random }, tree) => random.pick(idsIn(tree, 'text'));
const faultyOne = (history, tree) => history.defect((one) => isFaulty(tree, one) && one.faulty);
const cell = (name, defect, value) => defect && { [`${name} ${defect.id}`]: value };
const homeOf = (tree, id) => tree[`function ${tree[`line ${id}`].within}`].within;

function moveLine(history, tree, isAcross) {
  const id = history.random.chance(0.7) ? faultyOne(history, tree)?.id : plainLine(history, tree);
  const homes = id
    ? FUNCTIONS.filter((name) => (tree[`function ${name}`].within !== homeOf(tree, id)) === isAcross)
    : [];
  return homes.length > 0 && { [`line ${id}`]: history.spot(history.random.pick(homes)) };
}

function moveFunction({ random }, tree, isAcross) {
  const name = `function ${random.pick(FUNCTIONS)}`;
  const within = random.pick(FILES.filter((file) => (file !== tree[name].within) === isAcross));
  return { [name]: { within, order: random.next() * FUNCTIONS.length } };
}

/** Each gives the cells that it changes, or nothing where it cannot be done. */
const HARMLESS = {
  'edit another line': (history, tree) => history.edit(tree, plainLine(history, tree)),
  'add a line': (history) => history.newLine(),
  'add a look-alike': (history) => history.newLine(history.random.pick(history.defects).alike),
  'remove a line': (history, tree) => ({ [`text ${plainLine(history, tree)}`]: undefined }),
  'edit another setting': ({ random }) => ({
    [`setting ${random.pick(['retries', 'interval', 'batch'])}`]: 6 + random.below(90),
  }),
  'move a function within its file': (history, tree) => moveFunction(history, tree, false),
  'move a function to another file': (history, tree) => moveFunction(history, tree, true),
  'rename a file': (history) => {
    const file = history.random.pick(FILES);
    return { [`path ${file}`]: `lib/${file}-${history.serial++}.js` };
  },
};

const CHANGES = {
  ...HARMLESS,
  'bring in a defect': (history, tree) =>
    cell(
      'state',
      history.defect((one) => !isFaulty(tree, one)),
      'faulty',
    ),
  'fix a defect': (history, tree) =>
    cell(
      'state',
      history.defect((one) => isFaulty(tree, one)),
      history.random.pick(['mended', 'mended', 'sound']),
    ),
  'edit the faulty line': (history, tree) => history.edit(tree, faultyOne(history, tree)?.id),
  'rewrite the faulty line': (history, tree) => {
    const defect = faultyOne(history, tree);
    return cell('wording', defect, 1 - (tree[`wording ${defect?.id}`] ?? 0));
  },
  'move a line within its file': (history, tree) => moveLine(history, tree, false),
  'move a line to another file': (history, tree) => moveLine(history, tree, true),
};

const changed = (history, tree, change) => {
  const cells = change(history, tree);
  return cells && { ...tree, ...cells };
};
const anyOf = (history, tree, changes) => changed(history, tree, history.random.pick(Object.values(changes)));

/** Each says whether it could be done. */
const MOVES = {
  ...Object.fromEntries(
    Object.entries(CHANGES).map(([name, change]) => [
      name,
      (history) => {
        const tree = changed(history, history.head.tree, change);
        return tree && history.push(tree);
      },
    ]),
  ),
  amend(history) {
    const tree = history.isAhead && anyOf(history, history.head.tree, CHANGES);
    return tree && history.push(tree, history.head.parents);
  },
  rebase(history) {
    const { head } = history;
    history.advanceMain(anyOf(history, history.main.tree, HARMLESS));
    return history.push(merge(head.base.tree, history.main.tree, head.tree), [history.main], history.main);
  },
  merge(history) {
    const { head } = history;
    history.advanceMain(anyOf(history, history.main.tree, HARMLESS));
    return history.push(merge(head.base.tree, history.main.tree, head.tree), [head, history.main], history.main);
  },
  revert(history) {
    const { head, random } = history;
    const undone = random.chance(0.6) ? history.isAhead && head : random.pick(history.proposed);
    return undone && history.push(merge(undone.tree, head.tree, undone.parents[0].tree));
  },
  reset(history) {
    const commit = history.random.pick(history.proposed.filter((one) => one !== history.head));
    history.head = commit ?? history.head;
    return commit;
  },
  squash: (history) => history.isAhead && history.push(history.head.tree, [history.head.base]),
  'cherry-pick'(history) {
    const { main, random } = history;
    const picked = history.proposed[random.chance(0.5) ? 0 : random.below(history.proposed.length)];
    history.branch = `pick-${history.serial++}`;
    return history.push(merge(picked.parents[0].tree, main.tree, picked.tree), [main], main);
  },
  'rename the branch': (history) => Object.assign(history, { branch: `renamed-${history.serial++}` }),
  'detach the head': (history) => history.branch && Object.assign(history, { branch: undefined }),
  land(history) {
    const { head, main } = history;
    if (!history.isAhead) return false;
    history.advanceMain(merge(head.base.tree, main.tree, head.tree));
    history.branch = `next-${history.serial++}`;
    return history.push(anyOf(history, history.main.tree, HARMLESS), [history.main], history.main);
  },
  'change the settings': (history) => Object.assign(history, { settings: history.settings + 1 }),
};

const OFTEN = ['fix a defect', 'fix a defect', 'edit the faulty line', 'revert', 'bring in a defect', 'land'];
const DRAWN = [...Object.keys(MOVES), ...OFTEN];
const HAZARDS = ['the reading fails', 'the verifier fails', 'kill', 'concurrent runs', 'snapshot'];
export const MOVE_NAMES = [...Object.keys(MOVES), ...HAZARDS];

const isEmpty = ({ base, head }) => JSON.stringify(contentsOf(base.tree)) === JSON.stringify(contentsOf(head.tree));

/** Rounds of moves, each followed by one review or by two at once. A snapshot's `head` is not yet committed. */
export function* roundsOf(random, count) {
  const history = new History(random);
  const runOn = (head, more) => ({ base: head.base, head, main: history.main, settings: history.settings, ...more });
  let moves = ['bring in a defect', ...(random.chance(0.5) ? ['bring in a defect'] : [])];
  for (let round = 0; round < count; round++) {
    moves.push(...Array.from({ length: random.below(3) + Math.sign(round) }, () => random.pick(DRAWN)));
    const done = moves.filter((name) => MOVES[name](history));
    while (isEmpty(runOn(history.head))) MOVES['add a line'](history);
    const { head, branch } = history;
    const other = runOn(random.pick(history.proposed));
    let hazard = random.chance(0.4) ? random.pick(HAZARDS) : undefined;
    if (hazard === 'concurrent runs' && isEmpty(other)) hazard = undefined;
    if (hazard === 'snapshot' && head.parents[0].base !== head.base) hazard = undefined;
    const runs = [runOn(head, { branch, hazard }), ...(hazard === 'concurrent runs' ? [other] : [])];
    yield { moves: hazard ? [...done, hazard] : done, runs, defects: history.defects };
    moves = [];
  }
}
