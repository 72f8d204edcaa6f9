import { isUnderWay } from '../domain/task.ts';
import type { TaskView } from '../domain/task-view.ts';
import { clip, count, oneLine, splitLines } from '../util/text.ts';
import { renderTable } from './table.ts';
import type { Screen } from './terminal-text.ts';
import { inert, painter, wrap } from './terminal-text.ts';
import { dollars, place, short } from './wording.ts';

const cost = ({ usage }: TaskView) =>
  usage.costUsd === null ? count(usage.inputTokens + usage.outputTokens, 'token') : dollars(usage.costUsd);

export function renderTasks(tasks: TaskView[]): string {
  if (tasks.length === 0) return 'No tasks yet. Start one with counterproof run.\n';
  const rows = tasks.map((task) => [
    ...[task.id, task.state, task.rounds, cost(task)],
    ...[clip(task.title, 40), clip(oneLine(task.waitsFor ?? ''), 70)],
  ]);
  return `${renderTable([['Task', 'State', 'Rounds', 'Cost', 'Title', 'Waits for'], ...rows])}\n`;
}

function nextSteps({ id, state, waitsFor, target }: TaskView): string[] {
  const returning = `return ${id} --note TEXT`;
  if (state === 'awaiting_human') return [`diff ${id}`, `${target ? 'approve' : 'cancel'} ${id}`, returning];
  if (state === 'stopped') return [`resume ${id}`, returning, `cancel ${id}`];
  return isUnderWay(state) ? [`${waitsFor?.startsWith('resume') ? 'resume' : 'status'} ${id}`] : [];
}

/** The state comes last, where the cursor ends up. */
export function renderTask(task: TaskView, { color, columns }: Screen): string {
  const paint = painter(color);
  const prose = (text: string, indent = 2) =>
    wrap(text, Math.max(40, Math.min(columns, 110) - indent)).map((line) => ' '.repeat(indent) + line);
  const list = (title: string, lines: string[]) => (lines.length > 0 ? [paint('bold', title), ...lines] : []);
  const { state, options, usage } = task;
  const facts = {
    Branch: `${task.branch} at ${short(task.head)}${task.target ? `, for ${task.target}` : ''}`,
    Worktree: task.worktree,
    Kept: task.kept,
    Rounds: `${task.rounds} of ${options.maxRounds}`,
    Cost: `${cost(task)} in ${count(usage.modelCalls, 'call')}`,
    Review: task.reviewId && `counterproof show ${task.reviewId}`,
    Opened: task.pullRequest,
  };
  const blocks = [
    [paint('bold', inert(`Task ${task.id}: ${task.title}`)), ...(task.summary ? prose(task.summary) : [])],
    list(
      'Notes',
      task.notes.flatMap((note) => prose(note)),
    ),
    list(
      'Findings',
      task.findings.flatMap((one) => prose(`${one.severity} ${one.title} (${place(one)}; key ${one.key})`)),
    ),
    list(
      'Disputed, for you to settle',
      task.disputes.flatMap(({ finding, reason, verification }) => [
        ...prose(`${finding.severity} ${finding.title} (${place(finding)}; key ${finding.key})`),
        ...prose(`Implementer: ${reason}`, 4),
        ...prose(`Verifier (${verification.outcome}): ${verification.reason}`, 4),
      ]),
    ),
    list(
      'Take care',
      task.cautions.flatMap((caution) => prose(caution)),
    ),
    list(
      'Output',
      splitLines(task.log ?? '')
        .slice(-40)
        .map((line) => `  ${inert(line)}`),
    ),
    [
      paint(['bold', state === 'stopped' ? 'yellow' : 'green'], state) +
        inert(task.waitsFor ? `, waiting for ${oneLine(task.waitsFor)}` : ''),
      ...Object.entries(facts).flatMap(([name, value]) =>
        value ? paint('dim', inert(`${name.padEnd(9)} ${value}`)) : [],
      ),
      ...nextSteps(task).map((command, index) => `${(index === 0 ? 'Next' : '').padEnd(9)} counterproof ${command}`),
    ],
  ];
  return `${blocks
    .filter((block) => block.length > 0)
    .map((block) => block.join('\n'))
    .join('\n\n')}\n`;
}
