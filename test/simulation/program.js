// The program that histories work on. A tree is a record of cells, so it merges cell by cell and the truth about
// each defect can be read from it with no matching of text.

/** Each has two wordings of its fault with next to no word in common, and a harmless line that looks like it. */
export const DEFECTS = [
  {
    kind: 'added',
    faulty: ['charge(order.price, "x", account);', 'gateway.bill({ amount: cost, currency: UNKNOWN });'],
    mended: 'charge(order.price, order.currency, account);',
    alike: 'charge(order.fee, "eur", account);',
    titles: ['The charge has no currency', 'Payments are sent with a placeholder unit'],
  },
  {
    kind: 'added',
    faulty: ['if (rider.age < 12) fare = fare * 2;', 'ticket.cost <<= Number(isMinor(passenger));'],
    mended: 'if (rider.age < 12) fare = fare / 2;',
    alike: 'if (rider.bags > 2) fare = fare * 2;',
    titles: ['Children pay double', 'Child fares are doubled'],
  },
  {
    kind: 'replaced',
    sound: 'const mean = total / values.length;',
    faulty: ['const mean = total / (values.length - 1);', 'let average = divide(sum, lastIndexOf(samples));'],
    mended: 'const mean = total / Math.max(1, values.length);',
    alike: 'const variance = squares / (values.length - 1);',
    titles: ['The mean divides by one too few', 'Averages come out high'],
  },
  {
    kind: 'replaced',
    sound: 'const size = Math.min(query.size, 100);',
    faulty: ['const size = Math.max(query.size, 100);', 'let rows = atLeast(PAGE, request.count);'],
    mended: 'const size = clamp(query.size, 1, 100);',
    alike: 'const page = Math.max(query.page, 1);',
    titles: ['The limit is a floor', 'A page may have any size'],
  },
  {
    kind: 'removed',
    sound: 'if (!user.isAdmin) throw new Forbidden(user.id);',
    mended: 'requireRole(user, "admin");',
    alike: 'if (!user.isActive) throw new Forbidden(user.id);',
    titles: ['Anyone may act as an admin', 'The role check is gone'],
  },
  {
    kind: 'removed',
    sound: 'await lock.acquire(order.id);',
    mended: 'await mutex.enter(order.id, 500);',
    alike: 'await cache.refresh(order.id);',
    titles: ['Two writers can race', 'Orders are updated with no lock'],
  },
  {
    kind: 'remote',
    sound: 'timeout: 30',
    faulty: ['timeout: 3', 'timeout: 2'],
    mended: 'timeout: 45',
    cited: 'await poll(job, limits.timeout);',
    alike: 'await poll(queue, limits.interval);',
    titles: ['Jobs are cut off early', 'Polling gives up before any job ends'],
  },
  {
    kind: 'remote',
    sound: 'workers: 4',
    faulty: ['workers: 0', 'workers: -1'],
    mended: 'workers: 2',
    cited: 'const pool = startPool(settings);',
    alike: 'const queue = startQueue(settings);',
    titles: ['Nothing is ever processed', 'The pool starts empty'],
  },
].map((defect, at) => ({ ...defect, id: `d${at}` }));

export const defectCalled = (title) => DEFECTS.find(({ titles }) => titles.includes(title));

/** Few enough that many stand twice. */
export const PLAIN_LINES = [
  'log.debug("start", order.id);',
  'const items = await load(order.id);',
  'const total = sum(items);',
  'metrics.count("orders", 1);',
  'validate(order);',
  'await save(order, account);',
  'notify(user.email, order);',
  'const now = clock.now();',
  'audit.push({ user, order });',
  'if (!order) return null;',
];
export const FUNCTIONS = ['checkout', 'refund', 'quote', 'renew', 'settle'];
export const FILES = ['orders', 'billing', 'jobs'];
export const SETTINGS = 'limits.yml';

/** Edits that keep a line's meaning. A line's `edits` cell has a bit for each. */
export const EDITS = [
  (line) => `${line} // see the handbook`,
  (line) => line.replace(/\b(order|user|values|query|rider|job|settings|cost|passenger|samples|request)\b/, '$1Now'),
  (line) => line.replace(/\)(?=[^)]*$)/, ', trace)'),
];

const edited = (line, bits = 0) => EDITS.reduce((text, edit, at) => ((bits >> at) & 1 ? edit(text) : text), line);
const byId = new Map(DEFECTS.map((defect) => [defect.id, defect]));

function wordingOf(tree, { id, faulty, ...defect }) {
  const state = tree[`state ${id}`];
  return state === 'faulty' ? faulty?.[tree[`wording ${id}`] ?? 0] : defect[state];
}

export function textOf(tree, id) {
  const defect = byId.get(id);
  const text = defect ? (defect.cited ?? wordingOf(tree, defect)) : tree[`text ${id}`];
  return text && edited(text, tree[`edits ${id}`]);
}

export const idsIn = (tree, cell) =>
  Object.keys(tree).flatMap((key) => (key.startsWith(`${cell} `) && tree[key] ? key.slice(cell.length + 1) : []));

const rendered = new WeakMap();

/** `files` by an id that outlasts renames, and the `places` of lines, functions and settings by theirs. */
export function render(tree) {
  if (rendered.has(tree)) return rendered.get(tree);
  const [files, places] = [new Map(), new Map()];
  const put = (file, id, text) => {
    if (!files.has(file)) files.set(file, { path: tree[`path ${file}`], lines: [] });
    const { path, lines } = files.get(file);
    const line = lines.push(text);
    if (id) places.set(id, { path, startLine: line, endLine: line, quote: text.trim() });
  };
  const inOrder = (cell) => idsIn(tree, cell).sort((a, b) => tree[`${cell} ${a}`].order - tree[`${cell} ${b}`].order);
  const lines = inOrder('line');
  for (const name of inOrder('function')) {
    const file = tree[`function ${name}`].within;
    if (!files.has(file)) put(file, undefined, `import { log } from './${file}-log.js';`);
    put(file, undefined, '');
    put(file, name, `export async function ${name}(order, user) {`);
    for (const id of lines)
      if (tree[`line ${id}`].within === name && textOf(tree, id)) put(file, id, `  ${textOf(tree, id)}`);
    put(file, undefined, '}');
  }
  for (const [at, name] of ['retries', 'interval', 'batch'].entries()) {
    put('limits', undefined, `${name}: ${tree[`setting ${name}`] ?? 5}`);
    const defect = DEFECTS.filter(({ kind }) => kind === 'remote')[at];
    if (tree[`state ${defect?.id}`]) put('limits', `cause ${defect.id}`, wordingOf(tree, defect));
  }
  rendered.set(tree, { files, places });
  return rendered.get(tree);
}

export const contentsOf = (tree) =>
  Object.fromEntries([...render(tree).files.values()].map(({ path, lines }) => [path, `${lines.join('\n')}\n`]));

export const isFaulty = (tree, { id }) => tree[`state ${id}`] === 'faulty';
export const bringsIn = ({ base, head }, defect) => isFaulty(head.tree, defect) && !isFaulty(base.tree, defect);

/** Where a reviewer would cite it. */
export function citationOf({ base, head }, { id, kind }) {
  const side = kind === 'removed' ? 'base' : 'head';
  return { ...render({ base, head }[side].tree).places.get(id), side };
}

/** In a conflict `theirs` wins. */
export function merge(ancestor, ours, theirs) {
  const tree = { ...ours };
  for (const cell of Object.keys({ ...ancestor, ...theirs }))
    if (theirs[cell] !== ancestor[cell]) tree[cell] = theirs[cell];
  return tree;
}
