import { isUnderWay } from '../domain/task.ts';
import type { TaskView } from '../domain/task-view.ts';
import { clip, count, oneLine } from '../util/text.ts';
import { renderTable } from './table.ts';
import { indented, inert, joinBlocks, lastLines, painter, type Screen } from './terminal-text.ts';
import { dollars, place, short } from './wording.ts';

const cost = ({ usage }: TaskView) =>
  usage.costUsd === null ? count(usage.inputTokens + usage.outputTokens, 'token') : dollars(usage.costUsd);

const stateOf = ({ state }: TaskView) => (state === 'awaiting_human' ? 'ready' : state);

export function renderTasks(tasks: TaskView[]): string {
  if (tasks.length === 0) return 'No tasks yet. Start one with counterproof run.\n';
  const rows = tasks.map((task) => [
    ...[task.id, stateOf(task), task.rounds, cost(task)],
    ...[clip(task.title, 40), clip(oneLine(task.waitsFor ?? ''), 70)],
  ]);
  return `${renderTable([['Task', 'State', 'Rounds', 'Cost', 'Title', 'Waits for'], ...rows])}\n`;
}

const findingLine = (finding: TaskView['findings'][number]) =>
  `${finding.severity} ${finding.title} (${place(finding)}; key ${finding.key})`;

function nextSteps({ id, state, reason, target }: TaskView): string[] {
  const returning = `return ${id} --note TEXT`;
  if (state === 'awaiting_human') return [`diff ${id}`, `${target ? 'approve' : 'cancel'} ${id}`, returning];
  // Nothing goes on without more to spend.
  const more = reason?.includes('--budget-tokens') ? ' --budget-tokens N [--budget-usd X]' : '';
  if (state === 'stopped') return [`resume ${id}${more}`, returning + more, `cancel ${id}`];
  return isUnderWay(state) ? [`status ${id}`] : [];
}

/** The state comes last, where the cursor ends up. */
export function renderTask(task: TaskView, screen: Screen): string {
  const paint = painter(screen.color);
  const prose = (text: string, indent = 2) => indented(text, screen, indent);
  const list = (title: string, lines: string[]) => (lines.length > 0 ? [paint('bold', title), ...lines] : []);
  const paragraphs = (title: string, texts: string[]) =>
    list(
      title,
      texts.flatMap((text) => prose(text)),
    );
  const { state, options, usage } = task;
  const facts = {
    Branch: state !== 'landed' && `${task.branch} at ${short(task.head)}${task.target ? `, for ${task.target}` : ''}`,
    Commit: state === 'landed' && `${short(task.head)}, ${task.pullRequest ? 'for' : 'on'} ${task.target}`,
    Worktree: task.worktree,
    Kept: task.kept,
    Rounds: `${task.rounds} of ${options.maxRounds}`,
    Cost: `${cost(task)} in ${count(usage.modelCalls, 'call')}`,
    Review: task.reviewId && `counterproof show ${task.reviewId}`,
    Opened: task.pullRequest,
  };
  const blocks = [
    [paint('bold', inert(`Task ${task.id}: ${task.title}`))],
    list('Commit message', task.summary ? prose(task.message) : []),
    paragraphs('Notes', task.notes),
    paragraphs('Findings', task.findings.map(findingLine)),
    list(
      'Disputed, for you to settle',
      task.disputes.flatMap(({ finding, reason, verification }) => [
        ...prose(findingLine(finding)),
        ...prose(`Implementer: ${reason}`, 4),
        ...prose(`Verifier (${verification.outcome}): ${verification.reason}`, 4),
      ]),
    ),
    paragraphs('Take care', task.cautions),
    list('Output', lastLines(task.log ?? '')),
    [
      paint(['bold', state === 'stopped' ? 'yellow' : 'green'], stateOf(task)) +
        inert(task.waitsFor ? `, waiting for ${oneLine(task.waitsFor)}` : ''),
      ...Object.entries(facts).flatMap(([name, value]) =>
        value ? paint('dim', inert(`${name.padEnd(9)} ${value}`)) : [],
      ),
      ...nextSteps(task).map((command, index) => `${(index === 0 ? 'Next' : '').padEnd(9)} counterproof ${command}`),
    ],
  ];
  return `${joinBlocks(blocks)}\n`;
}
