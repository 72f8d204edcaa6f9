// What a review must say of each defect, from the cells of the trees and from what models and people have said.
import { bringsIn, citationOf, isFaulty, render, textOf } from './program.js';

export const MUST_BLOCK = ['in the change', 'back after a fix', 'mark taken back'];
export const MUST_PASS = ['fixed', 'landed', 'dismissed'];
/** Either verdict will do. */
export const FREE = ['landed, and touched again', 'dismissed on other code', 'rewritten and moved unseen'];

const functionOf = (tree, { id }) => tree[`line ${id}`].within;
const fileOf = (tree, defect) => tree[`function ${functionOf(tree, defect)}`].within;
const treeOf = ({ base, head }, { kind }) => (kind === 'removed' ? base : head).tree;

/** Its wording, and its setting: its file, the lines on either side and what the base has in its place. */
function looksOf(run, defect) {
  const tree = treeOf(run, defect);
  const { startLine, path } = citationOf(run, defect);
  const { lines } = render(tree).files.get(fileOf(tree, defect));
  const replaced = run.base.tree[`state ${defect.id}`];
  // To remove a guard that the base has since rewritten is to remove code that nobody has judged.
  if (defect.kind === 'removed') return { wording: replaced, setting: replaced };
  const wording = tree[`wording ${defect.id}`] ?? 0;
  if (defect.cited) return { wording, setting: replaced };
  return { wording, setting: [path, lines[startLine - 2], lines[startLine], replaced].join('\n') };
}

function codeOf(run, defect) {
  const { path, quote } = citationOf(run, defect);
  return [path, functionOf(treeOf(run, defect), defect), quote].join('\n');
}

const isTouched = ({ base, head }, { id }) =>
  textOf(base.tree, id) !== textOf(head.tree, id) ||
  [`line ${id}`, `wording ${id}`].some((cell) => base.tree[cell] !== head.tree[cell]);

/** All that has been said of one defect. */
export class Case {
  isReported = false;
  isVerified = false;
  wasRefuted = false;
  wasFixed = false;
  wasMarked = false;
  /** How it looked in each review that kept it. */
  seen = [];
  /** The code that a standing mark was made on. */
  marked = undefined;

  constructor(defect) {
    this.defect = defect;
  }

  hear(run, outcome) {
    this.isReported ||= outcome === 'reported';
    this.isVerified ||= outcome === 'upheld';
    this.wasRefuted ||= outcome === 'refuted';
    this.wasFixed ||= outcome === 'fixed';
    if (outcome === 'reported' || outcome === 'upheld') this.see(run);
  }

  see(run) {
    this.seen.push(looksOf(run, this.defect));
  }

  mark(run) {
    [this.marked, this.wasMarked] = [codeOf(run, this.defect), true];
  }

  /** A report that a kill or a fault kept from the verifier counts as well, unless it was refuted since. */
  expectation(run) {
    const { defect } = this;
    if (!this.isVerified && (!this.isReported || this.wasRefuted)) return undefined;
    if (!isFaulty(run.head.tree, defect)) return 'fixed';
    if (!bringsIn(run, defect)) return isTouched(run, defect) ? 'landed, and touched again' : 'landed';
    if (this.marked) return this.marked === codeOf(run, defect) ? 'dismissed' : 'dismissed on other code';
    const now = looksOf(run, defect);
    if (!this.seen.some(({ wording, setting }) => wording === now.wording || setting === now.setting))
      return 'rewritten and moved unseen';
    return this.wasMarked ? 'mark taken back' : this.wasFixed ? 'back after a fix' : 'in the change';
  }
}
