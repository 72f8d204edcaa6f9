// Reviews with the pure core alone. It stands in for git and the store, and calls the core as the journal does.
import { isAmong } from './models.js';
import { render } from './program.js';

/** By the longest common subsequence. */
function editsBetween(base, head) {
  const common = Array.from({ length: base.length + 1 }, () => new Uint8Array(head.length + 1));
  for (let a = base.length - 1; a >= 0; a--)
    for (let b = head.length - 1; b >= 0; b--)
      common[a][b] = base[a] === head[b] ? common[a + 1][b + 1] + 1 : Math.max(common[a + 1][b], common[a][b + 1]);
  const edits = [];
  for (let a = 0, b = 0, edit; a < base.length || b < head.length; ) {
    if (base[a] === head[b]) {
      [a, b, edit] = [a + 1, b + 1, undefined];
      continue;
    }
    if (!edit) edits.push({ oldStart: a + 1, oldCount: 0, newStart: b + 1, newCount: 0 });
    edit = edits.at(-1);
    if (b === head.length || (a < base.length && common[a + 1][b] >= common[a][b + 1])) [a++, edit.oldCount++];
    else [b++, edit.newCount++];
  }
  return { edits, likeness: common[0][0] / Math.max(base.length, head.length) };
}

function diffOf(core, run) {
  const [before, after] = [run.base, run.head].map(({ tree }) => render(tree).files);
  const filesOf = (old, now) => {
    const [oldPath, path, base, head] = [(old ?? now).path, (now ?? old).path, old?.lines ?? [], now?.lines ?? []];
    const { edits, likeness } = editsBetween(base, head);
    // As in git, a rename with too many edits is a deletion and an addition.
    if (oldPath !== path && likeness < 0.5) return [...filesOf(old), ...filesOf(undefined, now)];
    return [core.fileDiff({ path, oldPath, base, head }, likeness === 1 && oldPath === path ? undefined : edits)];
  };
  const files = [...new Set([...before.keys(), ...after.keys()])].flatMap((id) =>
    filesOf(before.get(id), after.get(id)),
  );
  files.sort((a, b) => (a.path < b.path ? -1 : 1));
  const tree = core.digestOfCode(files.flatMap(({ path, head }) => (head.length > 0 ? [path, ...head] : [])));
  return { mergeBase: `${run.base.id}`, head: `${run.head.id}`, tree, files };
}

const buildsOn = (commit, other) => commit === other || commit.parents.some((parent) => buildsOn(parent, other));
const linesAt = ({ tree }, path) => [...render(tree).files.values()].find((file) => file.path === path)?.lines ?? [];

export class PureDriver {
  facts = [];
  marks = [];
  commits = new Map();
  repeats = {
    'same as --full': (run, models) => this.#run(run, models, this.facts, true),
    'same in any order': (run, models, random) =>
      this.#run(run, models, random.shuffle([...this.facts, ...this.facts.slice(0, 2)])),
  };

  constructor(core) {
    this.core = core;
  }

  review(runs, models, random) {
    const { facts } = this;
    return runs.map((run, at) => {
      // No two machines agree on the time.
      this.core.clock.time = 1e12 + 10 * facts.length + random.below(50);
      const result = this.#run(run, models[at], facts);
      const isKilled = run.hazard === 'kill';
      const kept = result.learnt.slice(0, isKilled ? random.below(result.learnt.length + 1) : undefined);
      this.facts = [...this.facts, ...kept];
      return isKilled ? { isKilled, isKept: (answer) => isAmong(kept, answer) } : result;
    });
  }

  #run(run, models, facts, isFull = false) {
    const { core } = this;
    const diff = diffOf(core, run);
    this.commits.set(diff.head, run.head);
    const marks = this.marks.map((mark) => ({ ...mark, isAncestor: buildsOn(run.head, mark.commit) }));
    const findings = new core.Findings(diff, facts, marks);
    const learnt = [];

    const closable = findings.open.filter(({ finding }) => finding.carried);
    const reading = models.read(closable.map(({ finding }) => finding));
    const { findings: said = [], fixed = [] } = reading ?? {};
    const pass = run.settings % 2 ? 'security' : 'general';
    const frameOf = (claim) => core.frameAround(core.fileOf(diff, claim)[claim.side], claim);
    const claims = said.map((claim) => ({ ...claim, pass, frame: frameOf(claim) }));
    const keys = fixed.map(({ key }) => key);
    learnt.push(...findings.report(claims, diff.files, keys));
    for (const { key, ...fix } of fixed) {
      const known = closable.find(({ finding }) => finding.key === key);
      learnt.push(...findings.fix(key, fix, this.#isLasting(run, known, fix)));
    }

    const asked = new Set();
    const nameOf = ({ finding }) => finding.key + finding.title;
    for (let due = findings.awaiting(isFull); due.length > 0; ) {
      for (const [report, nearby] of due.map((one) => [one, findings.nearby(one)])) {
        asked.add(nameOf(report));
        const verification = models.verify(report.finding.title, nearby) ?? { outcome: 'failed', evidence: [] };
        const status = verification.outcome === 'upheld' ? 'verified' : 'unresolved';
        const sameAs = nearby.find(({ key }) => key === verification.sameAs);
        learnt.push(...findings.recordVerification(report, { ...report.finding, status, verification }, sameAs));
      }
      due = findings.awaiting(isFull).filter((report) => !asked.has(nameOf(report)));
    }
    learnt.push(...findings.follow());

    const open = findings.open.map(({ finding }) => finding);
    const passes = [{ name: 'general', status: reading ? 'completed' : 'failed' }];
    const { verdict } = core.decide({ model: 'scripted', passes, coverage: { files: [] }, findings: open });
    return { verdict, open, learnt, run, findings };
  }

  /** As `checkFix` decides it, with trees in place of git. */
  #isLasting({ head }, { finding, reports }, { evidence }) {
    const reported = reports[0].matches.findLast(({ fact }) => !fact.finding.carried)?.fact;
    if (!reported || finding.outdated) return true;
    const differs = (path, view) => view(linesAt(this.commits.get(reported.head), path)) !== view(linesAt(head, path));
    return (
      reported.cause.others.some(({ path }) => differs(path, (lines) => lines.join('\n'))) ||
      evidence.some(({ path, quote }) => differs(path, (lines) => lines.filter((line) => line.includes(quote)).length))
    );
  }

  mark(finding, { run, findings }) {
    const beside = findings.known.filter(({ state }) => state === 'open' || state === 'marked');
    const apartFrom = beside.flatMap(({ finding: { key, path } }) =>
      path === finding.path && key !== finding.key ? key : [],
    );
    const scope = this.core.scopeOf(linesAt(run[finding.side], finding.path), finding.startLine);
    this.marks.push({ outcome: 'accepted-risk', by: 'Test', at: '', finding, apartFrom, scope, commit: run.head });
    return this.marks.at(-1);
  }

  /** By deleting it, or by another word on the same finding. */
  takeBack(mark, random) {
    if (random.chance(0.5)) this.marks = this.marks.filter((other) => other !== mark);
    else this.marks.push({ ...mark, outcome: 'confirmed' });
  }
}
