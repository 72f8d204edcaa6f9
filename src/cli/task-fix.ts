import { CannotRun } from '../domain/errors.ts';
import { type Finding, isSerious } from '../domain/finding.ts';
import type { Receipt } from '../domain/receipt.ts';
import { branchNamed } from '../git/history.ts';
import { currentBranch, isAncestor, type Repository, resolveCommit } from '../git/repository.ts';
import type { Host } from '../loop/host.ts';
import { newFix } from '../loop/start.ts';
import { openFindingsOf } from '../recheck/footing.ts';
import { readConfigInForce } from './base-config.ts';
import { reviewAndItsBase } from './recheck-footing.ts';
import { loadSettings } from './settings.ts';
import { checkOptions, defaultOptions, modelsNamedBy, type TaskFlags, withFlags } from './task-options.ts';
import { follow, withHost } from './task-orders.ts';

export const run = (flags: TaskFlags, ...ids: string[]): Promise<number> =>
  withHost(flags, async (host) => {
    const { repository, store } = host;
    const { review, findings } = ids.length > 0 ? await named(host, ids) : await blocking(host);
    const { target, tip } = (await branchReviewed(repository, review)) ?? {};
    const onto = tip ?? (await resolveCommit(repository, review.head));
    if (!onto) throw new CannotRun(`the head of review ${review.id} is no longer in the repository: review it again`);
    const { base } = await reviewAndItsBase(flags.C ?? process.cwd(), review.id, onto);

    const settings = loadSettings({ model: flags.model }, await readConfigInForce(repository, base));
    const chosen = flags.model ? { implementers: [flags.model], reviewers: [flags.model] } : {};
    const options = withFlags({ ...defaultOptions(settings), ...chosen }, flags);
    // Somebody with one model can still have a finding repaired. Two that are named for the roles stay apart.
    options.sameFamily ||= !flags.reviewer && (flags.model !== undefined || settings.tasks.reviewer.length === 0);
    await checkOptions(options, settings, modelsNamedBy(flags));
    const task = newFix({ options, base, target, onto }, review, findings);
    await store.tasks.save(task);
    return follow(host, task, flags);
  });

/** The local branch, unless it has yet to catch up with what was reviewed. */
async function branchReviewed(repository: Repository, { headName, head }: Receipt) {
  const branch = headName === 'HEAD' ? undefined : await branchNamed(repository, headName);
  const target = `refs/heads/${branch}`;
  const tip = branch && (await resolveCommit(repository, target));
  return tip && (tip === head || !(await isAncestor(repository, tip, head))) ? { target, tip } : undefined;
}

type Chosen = { review: Receipt; findings: Finding[] };

async function named({ store }: Host, ids: string[]): Promise<Chosen> {
  const found = await Promise.all(
    ids.map(async (id) => {
      const one = (await store.findFinding(id.trim())) ?? (await store.findFinding(id.trim(), 'key'));
      if (!one) throw new CannotRun(`no receipt has a finding "${id}": counterproof show lists the ids`);
      return { ...one, id };
    }),
  );
  const { receipt } = found.reduce((a, b) => (b.receipt.createdAt > a.receipt.createdAt ? b : a));
  // The change may have been reviewed again since.
  const [latest] = await store.history({ changeName: receipt.headName }, 1);
  const review = (latest && latest.createdAt > receipt.createdAt && (await store.findReceipt(latest.id))) || receipt;
  const closed = found.find(({ finding }) => !review.findings.some(({ key }) => key === finding.key));
  if (closed) throw new CannotRun(`the finding "${closed.id}" is not open in review ${review.id}`);
  return { review, findings: review.findings.filter(({ key }) => found.some(({ finding }) => finding.key === key)) };
}

async function blocking({ repository, store }: Host): Promise<Chosen> {
  const branch = (await currentBranch(repository)) ?? 'HEAD';
  const { receipt: review } =
    (await store.reviews()).findLast(
      ({ receipt, changeName }) => changeName === branch || receipt.headName.replace(/ \(\w+\)$/, '') === branch,
    ) ?? {};
  if (!review)
    throw new CannotRun(`${branch} has had no review: run counterproof review, or name findings by their ids`);
  const findings = openFindingsOf(review, await store.marks());
  if (findings.length > 0) return { review, findings };
  const minor = review.findings.some((finding) => !isSerious(finding)) ? ': name a minor one by its id' : '';
  throw new CannotRun(`no finding blocks review ${review.id}${minor}`);
}
